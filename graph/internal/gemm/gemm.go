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

// Tasks returns the tasks that set c to the product. The bias is nil, or N long and added to every row.
func (s Spec) Tasks(c, a, b, bias, workspace []float32) []work.Task {
	if s.M == 0 || s.N == 0 {
		return nil
	}
	if s.TransA && s.K > 0 {
		return []work.Task{s.transposeA(workspace, a), s.multiply(c, workspace, b, bias)}
	}
	return []work.Task{s.multiply(c, a, b, bias)}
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
func (s Spec) blockSize() (rows, cols int) {
	down, panels := ceilDiv(s.M, maxBlockRows), min(simd.Panels(s.N), maxBlockPanels)
	// Where A and C outweigh B, two halves let threads keep to the rows of a batch that they have in their caches.
	if !s.TransA && s.M >= 2*minBlockRows && s.M*(s.K+s.N) >= s.K*s.N {
		down += down % 2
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

// multiply takes a as (M,K).
func (s Spec) multiply(c, a, b, bias []float32) work.Task {
	blockRows, blockCols := s.blockSize()
	across := ceilDiv(s.N, blockCols)
	aRows, cRows, depths := simd.Strided(blockRows, s.K), simd.Strided(blockRows, s.N), simd.PackedSteps(simd.Strided(blockDepth, 1))

	block := func(panels []float32, row, col int) {
		cols := min(blockCols, s.N-col)
		p := simd.Product{ARows: aRows.Slice(0, min(blockRows, s.M-row)), CRows: cRows}
		// An empty product still takes one turn, to write the bias.
		for k := 0; k < max(s.K, 1); k += blockDepth {
			depth := min(blockDepth, s.K-k)
			s.packB(panels, b, k, depth, col, cols)
			p.A, p.Depth, p.Accumulate = a[row*s.K+k:], depths.Slice(0, depth), k > 0
			last := k+depth == s.K
			p.BStride, p.ReLU = depth*simd.PanelWidth, s.ReLU && last
			for j := 0; j < cols; j += p.Cols {
				p.C, p.B, p.Cols = c[row*s.N+col+j:], panels[j*depth:], min(simd.ProductCols(), cols-j)
				p.Bias = nil
				switch {
				case s.ReLUGrad && last:
					p.Activation = bias[row*s.N+col+j:]
				case !s.ReLUGrad && bias != nil && k == 0:
					p.Bias = bias[col+j:]
				}
				p.Run()
			}
		}
	}
	return work.Task{
		Items:   ceilDiv(s.M, blockRows) * across,
		Cost:    simd.ProductNanos(blockRows, s.K, blockCols),
		Scratch: min(blockDepth, s.K) * blockCols,
		Run: func(scratch []float32, lo, hi int) {
			for i := lo; i < hi; i++ {
				block(scratch, i/across*blockRows, i%across*blockCols)
			}
		},
	}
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
