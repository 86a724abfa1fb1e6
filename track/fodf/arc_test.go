package fodf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestArcsHaveTheirStepAndKeepToTheMaximumAngle(t *testing.T) {
	for _, frame := range []Frame{VoxelFrame, WorldFrame} {
		sh, stop, seeds := crossing(obliqueGrid(2, -3, 4), Tournier07, frame, 8, 40)
		g := must(NewGetter(must(NewField(sh, stop, Tournier07, frame)), Options{Algorithm: ParallelTransport, Threshold: bundles.Threshold, StepMM: 1.5, MaxAngleDeg: 15}))
		lines, sharpest := propagate(t, g, track.PropagatorOptions{Threads: 1}, seeds), 0.0
		require.Equal(t, lines, propagate(t, g, track.PropagatorOptions{Threads: 3, Chunk: 7, Lanes: 5}, seeds))
		_, points := densityOf(lines, sh)
		assert.Greater(t, points, 40*len(lines), "they follow the bundles")
		for _, l := range lines {
			for c, i := curve.Of(l.points), 2; i < len(c); i++ {
				require.InDelta(t, 1.5, curve.Distance(c[i-1], c[i]), 1e-3)
				sharpest = max(sharpest, math.Acos(min(r3.Cos(r3.Sub(c[i], c[i-1]), r3.Sub(c[i-1], c[i-2])), 1))*180/math.Pi)
			}
		}
		assert.InDelta(t, 14.3, sharpest, 0.8)
	}
}

// The reference draws from the posterior by weighing independent curvatures, with exact circles and harmonics.
func TestFirstArcsAreDrawnInProportionToTheirSupport(t *testing.T) {
	const stepMM, angle, draws = 1.0, 30 * math.Pi / 180, 20000
	fibre := [3]float64{0, 0, 1}
	coefficients := Tournier07.At(8, fibre)
	sh, stop := uniformField(volume.Identity(), coefficients)
	sphere := must(NewSphere([]volume.World{{1, 0, 0}, {0, 1, 0}, fibre}))
	g := must(NewGetter(must(NewField(sh, stop, Tournier07, "")), Options{Algorithm: ParallelTransport, StepMM: stepMM, MaxAngleDeg: 30, Cutoff: 0.5, Sphere: sphere}))
	var want, weights, got float64
	random := rand.New(rand.NewPCG(1, 2))
	for range draws {
		turn, weight := 2*math.Atan(math.Sqrt(random.Float64())*math.Tan(angle/2)), 0.0
		for _, steps := range []float64{1, 2} {
			if a := floats.Dot(coefficients, Tournier07.At(8, [3]float64{math.Sin(steps * turn), 0, math.Cos(steps * turn)})); a >= 0.5 {
				weight += a
			} else {
				break
			}
		}
		want, weights = want+weight*stepMM*math.Sin(turn/2), weights+weight
	}
	var sum r3.Vec
	for _, l := range propagate(t, g, track.PropagatorOptions{}, slices.Repeat([]volume.World{{4, 4, 4}}, draws/5)) {
		next := l.points[slices.Index(l.points, volume.World{4, 4, 4})+1]
		got, sum = got+math.Hypot(next[0]-4, next[1]-4)/(draws/5), r3.Add(sum, r3.Vec{X: next[0] - 4, Y: next[1] - 4})
	}
	assert.InEpsilon(t, want/weights, got, 0.04, "the mean distance aside")
	assert.Less(t, r3.Norm(sum)/(draws/5), 0.005, "no side is favoured")
}
