package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

type adamWFunc = func(w, m, v, g []float32, s *AdamWStep)

var testStep = AdamWStep{
	GradScale: 0.5, Beta1: 0.9, Beta2: 0.999, Decay: 0.99, StepSize: 0.01, InvSqrtBias2: 3, Epsilon: 1e-3,
}

func TestAdamWMatchesFloat64(t *testing.T) {
	eachForm(t, AdamW, adamWGo, func(t *testing.T, f adamWFunc) {
		rng, s := rand.New(rand.NewPCG(1, 2)), testStep
		for n := range 40 {
			random := func() []float32 { return kerneltest.Random(t, rng, n) }
			w, m, v, g := random(), random(), random(), random()
			Abs(v, v)
			wantW, wantM, wantV := make([]float64, n), make([]float64, n), make([]float64, n)
			for i := range n {
				grad := float64(g[i]) * float64(s.GradScale)
				wantM[i] = float64(s.Beta1)*float64(m[i]) + (1-float64(s.Beta1))*grad
				wantV[i] = float64(s.Beta2)*float64(v[i]) + (1-float64(s.Beta2))*grad*grad
				root := math.Sqrt(wantV[i])*float64(s.InvSqrtBias2) + float64(s.Epsilon)
				wantW[i] = float64(w[i])*float64(s.Decay) - float64(s.StepSize)*wantM[i]/root
			}
			singleW, singleM, singleV := slices.Clone(w), slices.Clone(m), slices.Clone(v)
			for i := range n {
				f(singleW[i:i+1], singleM[i:], singleV[i:], g[i:], &s)
			}

			f(w, m, v, g, &s)
			kerneltest.RequireClose(t, wantW, w, 2e-7, "w")
			kerneltest.RequireClose(t, wantM, m, 2e-7, "m")
			kerneltest.RequireClose(t, wantV, v, 2e-7, "v")
			kerneltest.RequireSameBits(t, slices.Concat(w, m, v), slices.Concat(singleW, singleM, singleV), "singly")
		}
	})
}

func TestAdamWFlushesTinyMomentsButNotNaN(t *testing.T) {
	eachForm(t, AdamW, adamWGo, func(t *testing.T, f adamWFunc) {
		w, m, v := []float32{1, 1, 1}, []float32{-1e-30, -1e-29, 0}, []float32{1e-30, 1e-29, 0}
		f(w, m, v, []float32{0, 0, float32(math.NaN())}, &testStep)
		require.Equal(t, []float32{testStep.Decay, 0, 0}, []float32{w[0], m[0], v[0]})
		require.Negative(t, m[1])
		require.Positive(t, v[1])
		for _, spoiled := range []float32{w[2], m[2], v[2]} {
			require.True(t, math.IsNaN(float64(spoiled)))
		}
	})
}

func TestAdamWKeepsItsArgumentsOnTheStack(t *testing.T) {
	require.Zero(t, testing.AllocsPerRun(2, func() {
		var w, m, v, g [11]float32
		s := testStep
		AdamW(w[:], m[:], v[:], g[:], &s)
	}))
}

func BenchmarkAdamW(b *testing.B) {
	const n = 1 << 17
	w, m, v, g := kerneltest.Operand(n), make([]float32, n), make([]float32, n), kerneltest.Operand(n)
	benchCall(b, n, "Gvalue/s", func() { AdamW(w, m, v, g, &testStep) })
}
