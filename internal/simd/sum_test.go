package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

func TestSums(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for power, forms := range map[float64][2]func([]float32) float64{1: {Sum, sumGo}, 2: {SumSquares, sumSquaresGo}} {
		eachForm(t, forms[0], forms[1], func(t *testing.T, f func([]float32) float64) {
			for n := range 100 {
				a := kerneltest.Random(t, rng, n)
				var want float64
				for _, v := range a {
					want += math.Pow(float64(v), power)
				}
				require.InDelta(t, want, f(a), 1e-13)
			}
			a := make([]float32, 35)
			a[3], a[33] = 0x1p127, 0x1p127
			require.Equal(t, 2*math.Pow(0x1p127, power), f(a), "beyond the range of float32")
			a[5] = float32(math.NaN())
			require.True(t, math.IsNaN(f(a)))
			require.Zero(t, testing.AllocsPerRun(2, func() { f(a) }))
		})
	}
}
