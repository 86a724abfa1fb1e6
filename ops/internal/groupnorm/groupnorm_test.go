package groupnorm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
	"github.com/clew/clew/ops/internal/groupnorm"
)

// members visits the index and channel of each element of a group, counted over all samples.
func members(s groupnorm.Spec, group int, visit func(i, c int)) {
	width := s.Channels / s.Groups
	n, first := group/s.Groups, group%s.Groups*width
	for p := range s.Spatial {
		for c := first; c < first+width; c++ {
			visit((n*s.Spatial+p)*s.Channels+c, c)
		}
	}
}

func referenceForward(s groupnorm.Spec, x []float64, weight, bias []float32) (y, stats []float64) {
	y = make([]float64, len(x))
	count := float64(s.Spatial * s.Channels / s.Groups)
	for g := range s.N * s.Groups {
		var sum, squares float64
		members(s, g, func(i, _ int) { sum += x[i] })
		mean := sum / count
		members(s, g, func(i, _ int) { squares += (x[i] - mean) * (x[i] - mean) })
		invStd := 1 / math.Sqrt(squares/count+float64(s.Epsilon))
		members(s, g, func(i, c int) { y[i] = (x[i]-mean)*invStd*float64(weight[c]) + float64(bias[c]) })
		stats = append(stats, mean, invStd)
	}
	return y, stats
}

func referenceBackward(s groupnorm.Spec, x, stats []float64, dy, weight []float32) (dx, dweight, dbias []float64) {
	dx, dweight, dbias = make([]float64, len(x)), make([]float64, s.Channels), make([]float64, s.Channels)
	count := float64(s.Spatial * s.Channels / s.Groups)
	for g := range s.N * s.Groups {
		z := func(i int) float64 { return (x[i] - stats[2*g]) * stats[2*g+1] }
		dz := func(i, c int) float64 { return float64(dy[i]) * float64(weight[c]) }
		var level, slope float64
		members(s, g, func(i, c int) {
			dweight[c] += float64(dy[i]) * z(i)
			dbias[c] += float64(dy[i])
			level += dz(i, c) / count
			slope += dz(i, c) * z(i) / count
		})
		members(s, g, func(i, c int) { dx[i] = stats[2*g+1] * (dz(i, c) - level - slope*z(i)) })
	}
	return dx, dweight, dbias
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

func TestBothPassesMatchReference(t *testing.T) {
	checkShapes(t, [][4]int{
		{1, 1, 1, 1}, {0, 3, 4, 2}, {3, 1, 9, 1}, {2, 7, 3, 3}, {5, 301, 6, 2}, {3, 513, 16, 8}, {2, 67, 35, 5},
		{2, 64, 64, 32}, {2, 5, 301, 7}, {40, 1001, 1, 1},
	})
}

// TestAVX512HasTheBitsOfAVX2 leaves the comparison to kerneltest.Run.
func TestAVX512HasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	checkShapes(t, [][4]int{{3, 1, 9, 1}, {2, 7, 3, 3}, {2, 301, 6, 2}, {3, 65, 16, 8}, {2, 67, 35, 5}, {2, 5, 301, 7}})
}

// checkShapes takes N, Spatial, Channels and Groups.
func checkShapes(t *testing.T, shapes [][4]int) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		s := groupnorm.Spec{N: shape[0], Spatial: shape[1], Channels: shape[2], Groups: shape[3], Epsilon: 1e-2}
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) {
			poisoned := func(n int) []float32 { return kerneltest.Poisoned(t, n) }
			size := s.N * s.Spatial * s.Channels
			x, dy := kerneltest.Random(t, rng, size), kerneltest.Random(t, rng, size)
			weight, bias := kerneltest.Random(t, rng, s.Channels), kerneltest.Random(t, rng, s.Channels)
			y, stats := poisoned(size), poisoned(2*s.N*s.Groups)
			kerneltest.Run(t, s.Forward(y, stats, x, weight, bias), nil, y, stats)
			wantY, wantStats := referenceForward(s, widen(x), weight, bias)
			kerneltest.RequireClose(t, wantY, y, 1e-6, "y")
			kerneltest.RequireClose(t, wantStats, stats, 1e-6, "stats")

			dx, dweight, dbias := poisoned(size), poisoned(s.Channels), poisoned(s.Channels)
			workspace := poisoned(s.BackwardWorkspace())
			backward := s.Backward(dx, dweight, dbias, dy, x, stats, weight, workspace)
			kerneltest.Run(t, backward, workspace, dx, dweight, dbias)
			wantDx, wantDweight, wantDbias := referenceBackward(s, widen(x), wantStats, dy, weight)
			tolerance := 1e-6 * math.Sqrt(float64(s.N*s.Spatial))
			kerneltest.RequireClose(t, wantDx, dx, 2e-6, "dx")
			kerneltest.RequireClose(t, wantDweight, dweight, tolerance, "dweight")
			kerneltest.RequireClose(t, wantDbias, dbias, tolerance, "dbias")
		})
	}
}

func TestReferenceGradientMatchesDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	s := groupnorm.Spec{N: 2, Spatial: 3, Channels: 4, Groups: 2, Epsilon: 1e-3}
	x, dy := widen(kerneltest.Random(t, rng, 24)), kerneltest.Random(t, rng, 24)
	weight, bias := kerneltest.Random(t, rng, 4), kerneltest.Random(t, rng, 4)
	y, stats := referenceForward(s, x, weight, bias)
	dx, _, _ := referenceBackward(s, x, stats, dy, weight)
	const step = 1e-7
	for i := range x {
		x[i] += step
		moved, _ := referenceForward(s, x, weight, bias)
		x[i] -= step
		var slope float64
		for j := range y {
			slope += float64(dy[j]) * (moved[j] - y[j]) / step
		}
		require.InDelta(t, slope, dx[i], 1e-5)
	}
}

func TestLargeMeanDoesNotDrownTheSpread(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	s := groupnorm.Spec{N: 1, Spatial: 5003, Channels: 6, Groups: 2, Epsilon: 1e-5}
	x, weight := kerneltest.Random(t, rng, s.Spatial*s.Channels), kerneltest.Random(t, rng, s.Channels)
	for i := range x {
		x[i] += 1e6
	}
	y, stats := make([]float32, len(x)), make([]float32, 2*s.Groups)
	kerneltest.Run(t, s.Forward(y, stats, x, weight, weight), nil, y, stats)
	wantY, wantStats := referenceForward(s, widen(x), weight, weight)
	kerneltest.RequireClose(t, wantY, y, 1e-6, "y")
	require.InEpsilonSlice(t, wantStats, widen(stats), 1e-7)
}

func TestNaNSpoilsOnlyItsGroup(t *testing.T) {
	s := groupnorm.Spec{N: 2, Spatial: 5, Channels: 6, Groups: 3, Epsilon: 1e-5}
	x, y, stats, weight := make([]float32, 60), make([]float32, 60), make([]float32, 12), make([]float32, 6)
	x[9] = float32(math.NaN())
	kerneltest.Run(t, s.Forward(y, stats, x, weight, weight), nil, y, stats)
	for i, v := range y {
		require.Equal(t, i < 30 && i%6/2 == 1, math.IsNaN(float64(v)), "element %d", i)
	}
}

// BenchmarkLayers reports bytes, each tensor counted once, since memory is what bounds both passes.
func BenchmarkLayers(b *testing.B) {
	for _, shape := range [][2]int{{32 * 32 * 32, 16}, {16 * 16 * 16, 32}, {8 * 8 * 8, 64}} {
		s := groupnorm.Spec{N: 64, Spatial: shape[0], Channels: shape[1], Groups: shape[1] / 2, Epsilon: 1e-5}
		b.Run(fmt.Sprintf("%dx%d", s.Spatial, s.Channels), func(b *testing.B) {
			operand, size := kerneltest.Operand, s.N*s.Spatial*s.Channels
			x, y, dx := operand(size), operand(size), operand(size)
			stats, weight := operand(2*s.N*s.Groups), operand(s.Channels)
			b.Run("forward", func(b *testing.B) {
				kerneltest.Bench(b, s.Forward(y, stats, x, weight, weight), 2*4*size, "GB/s")
			})
			b.Run("backward", func(b *testing.B) {
				dweight, dbias := operand(s.Channels), operand(s.Channels)
				tasks := s.Backward(dx, dweight, dbias, y, x, stats, weight, operand(s.BackwardWorkspace()))
				kerneltest.Bench(b, tasks, 3*4*size, "GB/s")
			})
		})
	}
}
