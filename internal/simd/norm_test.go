package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

func TestMomentsAreExactlyThoseOfTheDefinition(t *testing.T) {
	eachForm(t, Moments, momentsGo, func(t *testing.T, f func(sum, dot []float64, a, b []float32, center []float64)) {
		rng := rand.New(rand.NewPCG(1, 2))
		for n := range 23 {
			a, b := kerneltest.Random(t, rng, n), kerneltest.Random(t, rng, n)
			// The last element of each is a guard.
			var sum, dot, center, wantSum, wantDot []float64
			for i := range n + 1 {
				sum, dot, center = append(sum, rng.Float64()), append(dot, rng.Float64()), append(center, rng.Float64())
				wantSum, wantDot = append(wantSum, sum[i]), append(wantDot, dot[i])
				if i < n {
					wantSum[i] += float64(a[i])
					wantDot[i] += float64(float64(a[i]) * (float64(b[i]) - center[i]))
				}
			}
			f(sum[:n], dot, a, b, center)
			require.Equal(t, wantSum, sum)
			require.Equal(t, wantDot, dot)
		}
	})
}

func TestNormalizeAndItsGradient(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for n := range 70 {
		random := func() []float32 { return kerneltest.Random(t, rng, n) }
		x, dy, gain, f := random(), random(), random(), Affine{random(), random(), random()}
		want, wantGrad := make([]float64, n), make([]float64, n)
		for i := range n {
			want[i] = (float64(x[i])-float64(f.Center[i]))*float64(f.Scale[i]) + float64(f.Shift[i])
			wantGrad[i] = want[i] + float64(dy[i])*float64(gain[i])
		}
		check := func(name string, want []float64, run func(dst []float32)) {
			got := kerneltest.Poisoned(t, n)
			run(got)
			kerneltest.RequireClose(t, want, got, 5e-7, name)
		}
		check("chosen", want, func(dst []float32) { Normalize(dst, x, &f) })
		check("twin", want, func(dst []float32) { normalizeGo(dst, x, f.Center, f.Scale, f.Shift) })
		check("chosen gradient", wantGrad, func(dst []float32) { NormalizeGrad(dst, dy, gain, x, &f) })
		check("twin gradient", wantGrad, func(dst []float32) {
			normalizeGradGo(dst, dy, gain, x, f.Center, f.Scale, f.Shift)
		})
	}
}
