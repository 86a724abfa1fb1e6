package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

func TestInCone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	eachForm(t, InCone, inConeGo, func(t *testing.T, f func(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share, least float32)) {
		const guard = 0xdeadbeef
		axis := [3]float32{0.6, -0.48, 0.64}
		for trial := range 200 {
			words := 1 + trial%3
			n := words * ConeWord
			values, vertices := kerneltest.Random(t, rng, n), kerneltest.Random(t, rng, 3*n)
			values[(trial+1)%n], values[trial%n] = 0.5, 2 // on the floor, and the largest, in every place in turn
			least := float32(trial%4) / 4
			values[(trial+2)%n] = 0.75
			want, got := make([]uint64, words), slices.Repeat([]uint64{guard}, words+2)
			for i, v := range values {
				var dot float64
				for k, a := range axis {
					dot += float64(a) * float64(vertices[k*n+i])
				}
				if v >= max(0.5, least) && math.Abs(dot) > 0.375 {
					want[i/64] |= 1 << (i % 64)
				}
			}
			f(got[1:1+words], values, vertices, &axis, 0.375, 0.25, least)
			require.Equal(t, slices.Concat([]uint64{guard}, want, []uint64{guard}), got)

			clear(values)
			f(got[1:1+words], values, vertices, &axis, 0.375, 0.25, 0)
			require.Equal(t, make([]uint64, words), got[1:1+words], "zeros are never chosen")
		}
	})
	require.Panics(t, func() { InCone(make([]uint64, 1), make([]float32, 64), make([]float32, 191), &[3]float32{}, 0, 0, 0) })
}

func TestStrongestInCone(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	eachForm(t, strongestInCone, strongestInConeGo, func(t *testing.T, f func(values, vertices []float32, axis *[3]float32, cos, share, least float32) int) {
		axis, found := [3]float32{0.6, -0.48, 0.64}, 0
		for trial := range 600 {
			n := (1 + trial%3) * ConeWord
			values, vertices := kerneltest.Random(t, rng, n), kerneltest.Random(t, rng, 3*n)
			for i := range values {
				values[i] = float32(rng.IntN(40) - 30) // so that some tie
			}
			values[trial%n] = 9 + float32(trial%4)*9
			least, set := float32(trial%11), make([]uint64, n/ConeWord)
			inConeGo(set, values, vertices, &axis, 0.75, 0.25, least)
			want := n
			for i, v := range values {
				if set[i/64]>>(i%64)&1 == 1 && (want == n || v > values[want]) {
					want = i
				}
			}
			require.Equal(t, want, n-f(values, vertices, &axis, 0.75, 0.25, least), "trial %d", trial)
			found += min(n-want, 1)
		}
		require.InDelta(t, 450, found, 130, "both outcomes are tried")
	})
	require.Equal(t, -1, StrongestInCone(make([]float32, 64), make([]float32, 192), &[3]float32{}, -1, 0, 0), "zeros are never chosen")
	require.Panics(t, func() { StrongestInCone(make([]float32, 64), make([]float32, 191), &[3]float32{}, 0, 0, 0) })
}
