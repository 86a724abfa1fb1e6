package gemm

import "github.com/clew/clew/internal/simd"

// sparseCols is the width of a block that suits a sparse product in every form.
const sparseCols = 128

// zeros starts sums, and is the bias of a product that has none.
var zeros [sparseCols]float32

// sparseScratch returns the scratch that skipZeros needs for a block: a tile of B, and the unfinished sums.
func sparseScratch(rows int) int { return (simd.SparseDepth + rows) * sparseCols }

// worthSkipping reports whether a stretch of A has zeros enough for skipZeros, as the output of a ReLU and its gradient do.
// A sample decides, which is safe because either product gives the same bits.
func (p *product) worthSkipping(at stretch) bool {
	const sampleRows, sampleCols, fewestZeros = 4, 32, 42
	if simd.SparseCols() == 0 || at.cols != sparseCols || at.rows < minSparseRows || at.depth == 0 || at.depth%simd.SparseDepth != 0 {
		return false
	}
	count := 0
	for i := range sampleRows {
		row, k := at.row+i*at.rows/sampleRows, at.k+i*(at.depth-sampleCols)/(sampleRows-1)
		for _, v := range p.a[row*p.K+k:][:sampleCols] {
			if v == 0 {
				count++
			}
		}
	}
	return count >= fewestZeros
}

// skipZeros does what runDense does. Each tile of B fills the first cache, so the sums pass from one to the next through
// the scratch.
func (p *product) skipZeros(scratch []float32, at stretch) {
	width := simd.SparseCols()
	tile, sums := scratch[:simd.SparseDepth*width], simd.Matrix{Values: scratch[simd.SparseDepth*width:], Stride: width}
	for col := at.col; col < at.col+at.cols; col += width {
		s := simd.SparseProduct{C: sums, Start: simd.Matrix{Values: zeros[:]}, B: tile, Rows: at.rows}
		for k := at.k; k < at.k+at.depth; k += simd.SparseDepth {
			p.packTile(tile, k, col, width)
			s.Ahead, s.AheadGap = p.tileAfter(k, col, width)
			s.A = simd.Matrix{Values: p.a[at.row*p.K+k:], Stride: p.K}
			if k+simd.SparseDepth == at.k+at.depth {
				s.C = simd.Matrix{Values: p.c[at.row*p.N+col:], Stride: p.N}
				if s.Addend.Values, s.ReLU, s.Activation = p.finish(at, col); at.k > 0 {
					s.Addend = s.C
				}
			}
			s.Run()
			s.Start = sums
		}
	}
}

// packTile copies the part of op(B) that starts at (k, col).
func (p *product) packTile(tile []float32, k, col, width int) {
	if p.TransB {
		simd.Transpose(tile, p.b[col*p.K+k:], width, simd.SparseDepth, width, p.K)
		return
	}
	box := simd.Box{Size: [3]int{simd.SparseDepth, 1, width}, DstStride: [2]int{width}, SrcStride: [2]int{p.N}}
	simd.CopyBox(tile, p.b[k*p.N+col:], &box, 1, 0)
}

// tileAfter returns where the tile that follows the one at (k, col) lies in B, in the form that a product prefetches.
func (p *product) tileAfter(k, col, width int) (rows simd.Matrix, gap int) {
	if k += simd.SparseDepth; k == p.K {
		k, col = 0, (col+width)%p.N
	}
	if !p.TransB {
		return simd.Matrix{Values: p.b[k*p.N+col:], Stride: p.N}, width / 2
	}
	if gap = width / 2; width > simd.SparseDepth {
		gap *= p.K
	}
	return simd.Matrix{Values: p.b[col*p.K+k:], Stride: p.K}, gap
}
