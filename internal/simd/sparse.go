package simd

// SparseDepth is the number of terms in the sums of a SparseProduct.
const SparseDepth = 64

// A SparseProduct continues the sums of a matrix product by SparseDepth terms, and spends no time on those in which A is zero.
// For each row i, and each of SparseCols() columns j,
//
//	C[i][j] = Start[i][j] + Σ_k A[i][k] * B[k][j] + Addend[i][j]
//
// in that order. So it has the bits of a [Product] whose B may hold anything, but for the sign of a sum that underflows to
// zero. An Addend of +0 takes that sign away. C may be the same as Start or Addend, and must overlap nothing else.
//
// A term needs a load for each multiply-add, so this is the faster product where over a quarter of A is zero.
type SparseProduct struct {
	C, Start, A Matrix
	// B is (SparseDepth, SparseCols()). It should lie on whole cache lines.
	B    []float32
	Rows int
	// Addend has no values in all but the last stretch of a sum. Only with one do ReLU and Activation apply, as in a Product.
	Addend     Matrix
	ReLU       bool
	Activation []float32
	// Ahead is where the next B will be copied from. In each of its first SparseDepth rows, two runs of SparseCols()/2 values
	// that start AheadGap apart are prefetched.
	Ahead    Matrix
	AheadGap int
}

// A Matrix has rows that start Stride values apart. With a stride of 0, one row stands for all.
type Matrix struct {
	Values []float32
	Stride int
}

// SparseCols returns the number of columns in a SparseProduct, or 0 where the processor has no kernel for it.
func SparseCols() int { return sparseCols() }

// Run computes the product.
func (p *SparseProduct) Run() {
	if p.Rows <= 0 {
		return
	}
	cols := SparseCols()
	p.C.check(p.Rows, cols)
	p.Start.check(p.Rows, cols)
	p.A.check(p.Rows, SparseDepth)
	_ = p.B[SparseDepth*cols-1]
	if p.Addend.Values != nil {
		p.Addend.check(p.Rows, cols)
	}
	if p.Activation != nil {
		Matrix{p.Activation, p.C.Stride}.check(p.Rows, cols)
	}
	p.run()
}

func (m Matrix) check(rows, cols int) {
	checkStrides(m.Stride)
	_ = m.Values[(rows-1)*m.Stride+cols-1]
}
