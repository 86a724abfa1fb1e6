package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

// randomSparseProduct returns a product with gaps between its rows, and any share of zeros in A.
func randomSparseProduct(t *testing.T, rng *rand.Rand, rows int) SparseProduct {
	if SparseCols() == 0 {
		t.Skip("this build has no sparse product")
	}
	matrix := func(cols int, mayRepeat bool) Matrix {
		stride := cols + rng.IntN(5)
		if mayRepeat && rng.IntN(2) == 0 {
			stride = 0
		}
		return Matrix{kerneltest.Random(t, rng, (rows-1)*stride+cols), stride}
	}
	p := SparseProduct{
		C: matrix(SparseCols(), false), Start: matrix(SparseCols(), true), A: matrix(SparseDepth, false),
		B: kerneltest.Random(t, rng, SparseDepth*SparseCols()), Rows: rows,
	}
	kerneltest.Thin(rng, p.A.Values, float32(rng.IntN(6))/5)
	if rng.IntN(3) > 0 {
		p.Addend, p.ReLU = matrix(SparseCols(), true), rng.IntN(3) == 0
		if rng.IntN(3) == 0 {
			p.Activation = kerneltest.Random(t, rng, len(p.C.Values))
		}
	}
	return p
}

func (p SparseProduct) reference() []float64 {
	want, cols := make([]float64, len(p.C.Values)), SparseCols()
	for at, v := range p.C.Values {
		i, j := at/p.C.Stride, at%p.C.Stride
		if want[at] = float64(v); j >= cols {
			continue
		}
		sum := float64(p.Start.Values[i*p.Start.Stride+j])
		for k := range SparseDepth {
			sum += float64(p.A.Values[i*p.A.Stride+k]) * float64(p.B[k*cols+j])
		}
		if p.Addend.Values != nil {
			sum += float64(p.Addend.Values[i*p.Addend.Stride+j])
		}
		if p.ReLU && sum < 0 || p.Activation != nil && p.Activation[at] <= 0 {
			sum = 0
		}
		want[at] = sum
	}
	return want
}

func TestSparseProductMatchesReference(t *testing.T) {
	check := func() bool {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 100 {
			p := randomSparseProduct(t, rng, 1+rng.IntN(9))
			want := p.reference()
			p.Run()
			kerneltest.RequireClose(t, want, p.C.Values, 1e-5, "c")
		}
		return true
	}
	check()
	kerneltest.WithoutAVX512(check)
}

func TestSparseProductRefusesShortOperands(t *testing.T) {
	whole := randomSparseProduct(t, rand.New(rand.NewPCG(3, 4)), 3)
	whole.Addend, whole.Activation = whole.C, make([]float32, len(whole.C.Values))
	require.NotPanics(t, whole.Run)
	var p SparseProduct
	for i, operand := range []*[]float32{&p.C.Values, &p.Start.Values, &p.A.Values, &p.B, &p.Addend.Values, &p.Activation} {
		p = whole
		*operand = (*operand)[:len(*operand)-1]
		require.Panics(t, p.Run, "operand %d", i)
	}
}
