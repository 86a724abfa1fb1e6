package fodf

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestTheDefaultCutoffStopsWhereTheFibreDoesOnAnyScale(t *testing.T) {
	for _, algorithm := range []Algorithm{Deterministic, Probabilistic, ParallelTransport} {
		for _, scale := range []float32{1e-3, 1, 400} {
			sh, stop := uniformField(volume.Identity(), Tournier07.At(8, [3]float64{1, 0, 0}))
			for i := range sh.Data {
				if sh.Data[i] *= scale; sh.Shape.Voxel(i % sh.Shape.Len())[2] > 4 {
					sh.Data[i] /= 100
				}
			}
			farthest := func(cutoff float64) (x float64) {
				g := must(NewGetter(must(NewField(sh, stop, Tournier07, "")), Options{Algorithm: algorithm, Cutoff: cutoff}))
				if cutoff == 0 {
					assert.InEpsilon(t, 0.1*scale, g.Options().Cutoff, 1e-3, "the fODF integrates to the scale")
				}
				for _, l := range propagate(t, g, track.PropagatorOptions{}, append(slices.Repeat([]volume.World{{2, 4, 4}}, 5), volume.World{7, 4, 4})) {
					for _, p := range l.points {
						x = max(x, p[0])
					}
				}
				return x
			}
			assert.InDelta(t, 4.7, farthest(0), 0.3, "%s: no point lies where the fibre has gone", algorithm)
			assert.Greater(t, farthest(NoCutoff), 8.0, algorithm)
		}
	}
}

func TestAStoppingMapWithItsAxesInAnotherOrderGivesTheSameBits(t *testing.T) {
	sh, stop, seeds := crossing(obliqueGrid(2, 3, 4), Tournier07, WorldFrame, 6, 50)
	turned, corner := stop.Affine, stop.Affine.ToWorld(volume.Point{float64(stop.Shape[0] + 1), -2, 0})
	for row := range 3 {
		turned[row] = [4]float64{-stop.Affine[row][2], stop.Affine[row][0], stop.Affine[row][1], float64(float32(corner[row]))}
	}
	var results [][]line
	for _, m := range []*volume.Volume{stop, regridded(stop, volume.Shape{stop.Shape[1] + 5, stop.Shape[2], stop.Shape[0] + 3}, turned)} {
		results = append(results, propagate(t, must(NewGetter(must(NewField(sh, m, "", "")), Options{Threshold: bundles.Threshold})), track.PropagatorOptions{}, seeds))
	}
	require.Equal(t, results[0], results[1])
}

func TestAStoppingMapOnAFinerGridKeepsItsDetail(t *testing.T) {
	sh, _ := uniformField(volume.Affine{{4}, {1: 4}, {2: 4}, {3: 1}}, Tournier07.At(4, [3]float64{1, 0, 0}))
	// Its z runs against x, from 27.3 to 3.3 mm, and it is 0 in one slice of 0.5 mm, at 21.3.
	stop := &volume.Volume{Shape: volume.Shape{49, 3, 3}, Affine: volume.Affine{{0, 0, -0.5, 27.3}, {5, 0, 0, 11}, {0, 5, 0, 11}, {3: 1}}}
	stop.Data = slices.Repeat([]float32{1}, stop.Shape.Len())
	clear(stop.Data[12*9:][:9])
	sphere := must(NewSphere([]volume.World{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}))
	lines := propagate(t, must(NewGetter(must(NewField(sh, stop, Tournier07, "")), Options{Threshold: 0.5, StepMM: 0.25, Sphere: sphere})),
		track.PropagatorOptions{}, []volume.World{{10, 16, 16}})
	require.Len(t, lines, 1)
	assert.Equal(t, [2]env.Cause{env.LeftMask, env.LeftMask}, lines[0].stops)
	assert.Equal(t, []float64{3.25, 21}, []float64{lines[0].points[0][0], lines[0].points[len(lines[0].points)-1][0]})
}
