package gemm

import (
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

const (
	// blockDepth makes a panel 16 KB, half of a first-level cache.
	blockDepth = 256
	// maxBlockRows and maxBlockPanels keep a block's share of A, B and C in the second cache.
	maxBlockRows   = 256
	maxBlockPanels = 4
	// minBlockRows is the fewest rows that are worth packing B for once more.
	minBlockRows = 32
	// minSparseRows is the fewest rows that repay a sparse product for its look at B.
	minSparseRows = 16
	// wantedBlocks is how many blocks a small product is cut into, so that threads can share it evenly.
	wantedBlocks = 8
	// transposeRows is the number of rows of A that one item transposes.
	transposeRows = 32
)

// A Spec describes C(M,N) = op(A)(M,K) op(B)(K,N). All matrices are dense and row-major.
type Spec struct {
	M, N, K int
	// TransA says that A is stored as (K,M), and TransB that B is stored as (N,K).
	TransA, TransB bool
	// ReLU applies that function to C, after any bias.
	ReLU bool
	// ReLUGrad takes the bias for a ReLU's output, (M,N), and sets C to 0 where that is not positive.
	ReLUGrad bool
}

// Workspace returns the number of float32 values that Tasks needs.
func (s Spec) Workspace() int {
	if s.TransA {
		return s.M * s.K
	}
	return 0
}

// Tasks returns the tasks that set c to the product. The bias is nil, or N long and added to every row. The
// number of threads shapes the blocks, and has no effect on the result.
func (s Spec) Tasks(c, a, b, bias, workspace []float32, threads int) []work.Task {
	if s.M == 0 || s.N == 0 {
		return nil
	}
	if s.TransA && s.K > 0 {
		return []work.Task{s.transposeA(workspace, a), s.multiply(c, workspace, b, bias, threads)}
	}
	return []work.Task{s.multiply(c, a, b, bias, threads)}
}

// transposeA sets dst (M,K) from a (K,M). Read in place, each step in depth would touch another cache line.
func (s Spec) transposeA(dst, a []float32) work.Task {
	return work.Task{
		Items: ceilDiv(s.M, transposeRows),
		Cost:  transposeRows * s.K / 4,
		Run: func(_ []float32, lo, hi int) {
			first, end := lo*transposeRows, min(hi*transposeRows, s.M)
			simd.Transpose(dst[first*s.K:], a[first:], s.K, end-first, s.K, s.M)
		},
	}
}

// blockSize returns the rows and columns of a block of C. It narrows blocks, to what one product takes, before it lowers
// them, because only the latter repeats the packing of B.
func (s Spec) blockSize(threads int) (rows, cols int) {
	down, panels := ceilDiv(s.M, maxBlockRows), min(simd.Panels(s.N), maxBlockPanels)
	// Where A and C outweigh B, two halves let threads keep to the rows of a batch that they have in their caches.
	if !s.TransA && s.M >= 2*minBlockRows && s.M*(s.K+s.N) >= s.K*s.N {
		down += down % 2
	}
	// Blocks that may skip zeros are wide, so there are few. They serve if the threads can share them about evenly.
	if wide := s.N / sparseCols; simd.SparseCols() > 0 && wide > 0 && s.K >= simd.SparseDepth {
		for down := down; s.M/down >= minBlockRows; down++ {
			if down*wide%threads == 0 || down*wide >= 4*threads {
				return ceilDiv(s.M, down), sparseCols
			}
		}
	}
	tooFew := func() bool { return down*ceilDiv(simd.Panels(s.N), panels) < wantedBlocks }
	for tooFew() && panels > simd.Panels(simd.ProductCols()) {
		panels /= 2
	}
	for tooFew() && s.M/(2*down) >= minBlockRows {
		down *= 2
	}
	return ceilDiv(s.M, down), panels * simd.PanelWidth
}

// A product is a Spec with its memory, in which a is (M,K).
type product struct {
	Spec
	c, a, b, bias []float32
	aRows, cRows  simd.Offsets
	depths        simd.Steps
}

// A stretch is the terms from k on, of a block of C. Its sums start from zero, and are then added to the bias or to C.
type stretch struct{ row, rows, col, cols, k, depth int }

func (s Spec) multiply(c, a, b, bias []float32, threads int) work.Task {
	rows, cols := s.blockSize(threads)
	across := ceilDiv(s.N, cols)
	p := &product{s, c, a, b, bias, simd.Strided(rows, s.K), simd.Strided(rows, s.N), simd.PackedSteps(simd.Strided(blockDepth, 1))}
	return work.Task{
		Items:   ceilDiv(s.M, rows) * across,
		Cost:    simd.ProductNanos(rows, s.K, cols),
		Scratch: max(min(blockDepth, s.K)*cols, sparseScratch(rows)),
		Run: func(scratch []float32, lo, hi int) {
			for i := lo; i < hi; i++ {
				at := stretch{row: i / across * rows, col: i % across * cols}
				at.rows, at.cols = min(rows, s.M-at.row), min(cols, s.N-at.col)
				// An empty product still takes one turn, to write the bias.
				for ; at.k < max(s.K, 1); at.k += blockDepth {
					if at.depth = min(blockDepth, s.K-at.k); p.worthSkipping(at) {
						p.skipZeros(scratch, at)
					} else {
						p.runDense(scratch, at)
					}
				}
			}
		},
	}
}

func (p *product) runDense(panels []float32, at stretch) {
	p.packB(panels, p.b, at.k, at.depth, at.col, at.cols)
	d := simd.Product{
		A: p.a[at.row*p.K+at.k:], ARows: p.aRows.Slice(0, at.rows), CRows: p.cRows,
		Depth: p.depths.Slice(0, at.depth), BStride: at.depth * simd.PanelWidth, Accumulate: at.k > 0,
	}
	for j := 0; j < at.cols; j += d.Cols {
		d.C, d.B, d.Cols = p.c[at.row*p.N+at.col+j:], panels[j*at.depth:], min(simd.ProductCols(), at.cols-j)
		d.Bias, d.ReLU, d.Activation = p.finish(at, at.col+j)
		d.Run()
	}
}

// finish returns what is done to a stretch's sums, from a column on. The first stretch always has a bias, because
// adding +0 gives an underflow the same sign in both kinds of product.
func (p *product) finish(at stretch, col int) (bias []float32, relu bool, activation []float32) {
	if at.k == 0 {
		if bias = zeros[:]; p.bias != nil && !p.ReLUGrad {
			bias = p.bias[col:]
		}
	}
	last := at.k+at.depth == p.K
	if p.ReLUGrad && last {
		activation = p.bias[at.row*p.N+col:]
	}
	return bias, p.ReLU && last, activation
}

// packB packs the part of op(B) that starts at (k, col) into panels.
func (s Spec) packB(panels, b []float32, k, depth, col, cols int) {
	switch {
	case depth == 0:
	case s.TransB:
		simd.PackTransposed(panels, b[col*s.K+k:], depth, cols, s.K)
	default:
		simd.Pack(panels, b[k*s.N+col:], depth, cols, s.N)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
