package gemm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/kerneltest"
)

// rowByRow multiplies one row at a time, which never skips zeros.
func rowByRow(s Spec, a, b, bias []float32) []float32 {
	c, one := make([]float32, s.M*s.N), s
	one.M = 1
	for i := range s.M {
		own := bias
		if s.ReLUGrad {
			own = bias[i*s.N:]
		}
		task := one.multiply(c[i*s.N:], a[i*s.K:], b, own, 1)
		task.Run(make([]float32, task.Scratch), 0, task.Items)
	}
	return c
}

func checkSkipping(t *testing.T, s Spec, threads int, change func(a, b []float32)) {
	t.Run(fmt.Sprintf("%+v on %d", s, threads), func(t *testing.T) {
		rng := rand.New(rand.NewPCG(uint64(s.M), uint64(s.K)))
		a, b := kerneltest.Thin(rng, kerneltest.Random(t, rng, s.M*s.K), 0.6), kerneltest.Random(t, rng, s.K*s.N)
		change(a, b)
		var bias []float32
		switch {
		case s.ReLUGrad:
			bias = kerneltest.Random(t, rng, s.M*s.N)
		case s.ReLU:
			bias = kerneltest.Random(t, rng, s.N)
		}
		rows, cols := s.blockSize(threads)
		first := stretch{rows: rows, cols: cols, depth: min(s.K, blockDepth)}
		assert.Equal(t, simd.SparseCols() > 0, (&product{Spec: s, a: a}).worthSkipping(first), "zeros are skipped")

		c := kerneltest.Poisoned(t, s.M*s.N)
		kerneltest.Run(t, s.Tasks(c, a, b, bias, nil, threads), nil, c)
		kerneltest.RequireSameBits(t, rowByRow(s, a, b, bias), c, "c")
	})
}

func unchanged(_, _ []float32) {}

func TestSkippingZerosKeepsTheBits(t *testing.T) {
	for i, shape := range [][3]int{{32, 128, 64}, {67, 256, 320}, {70, 147, 531}, {300, 128, 128}} {
		for form := range 6 {
			s := Spec{M: shape[0], N: shape[1], K: shape[2], TransB: form%2 == 1, ReLU: form/2 == 1, ReLUGrad: form/2 == 2}
			checkSkipping(t, s, 1+i%3%2, unchanged)
		}
	}
}

func TestAVX512SkipsZerosWithTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	checkSkipping(t, Spec{M: 32, N: 128, K: 128, ReLUGrad: true}, 1, unchanged)
}

func TestSkippingZerosKeepsWhatIsNotFinite(t *testing.T) {
	s := Spec{M: 32, N: 128, K: 320}
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		checkSkipping(t, s, 1, func(_, b []float32) { b[63*s.N+127], b[256*s.N] = float32(v), float32(v) })
		checkSkipping(t, s, 1, func(a, _ []float32) { a[63], a[31*s.K+256] = float32(v), float32(v) })
	}
}

func TestSkippingZerosKeepsTheSignOfAnUnderflow(t *testing.T) {
	s := Spec{M: 32, N: 128, K: 64}
	checkSkipping(t, s, 1, func(a, b []float32) {
		clear(a)
		a[0] = 1e-30
		simd.Fill(b[:s.N], -1e-30)
	})
}

func TestFewZerosAreNotSkipped(t *testing.T) {
	s, rng := Spec{M: 64, N: 128, K: 256}, rand.New(rand.NewPCG(1, 2))
	p := product{Spec: s, a: kerneltest.Thin(rng, kerneltest.Random(t, rng, s.M*s.K), 0.1)}
	assert.False(t, p.worthSkipping(stretch{rows: s.M, cols: s.N, depth: s.K}))
}
