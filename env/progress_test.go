package env_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// hairpin returns a slab of mask that holds two lanes along x, at y = 4 and y = 12, with a wall at y = 8 between them
// up to x = 33. The centreline goes out along one and back along the other, so the two ends lie 8 voxels apart.
func hairpin() *volume.Case {
	c := &volume.Case{
		Name: "hairpin", Shape: volume.Shape{9, 17, 44}, Affine: volume.Affine{{0: 2}, {1: 2}, {2: 2}, {3: 1}},
		Start: volume.Voxel{4, 4, 2}, End: volume.Voxel{4, 12, 2}, Peaks: []volume.Voxel{{4, 7, 20}},
		Centerline: []volume.Point{{4, 4, 2}, {4, 4, 38}, {4, 12, 38}, {4, 12, 2}},
	}
	for i := range c.Shape.Len() {
		v := c.Shape.Voxel(i)
		from := func(end volume.Voxel) float32 {
			return float32(2 * math.Hypot(math.Hypot(float64(v[0]-end[0]), float64(v[1]-end[1])), float64(v[2]-end[2])))
		}
		wall := float32(0)
		if v[1]%8 == 0 && v[2] <= 33 || v[0]%8 == 0 {
			wall = 1
		}
		c.Image, c.Wall, c.Seg = append(c.Image, 0), append(c.Wall, wall), append(c.Seg, true)
		c.GeodesicStart, c.GeodesicEnd = append(c.GeodesicStart, from(c.Start)), append(c.GeodesicEnd, from(c.End))
	}
	return c
}

func rulesWith(p env.Progress) env.DefaultRules {
	r := env.Default()
	r.Progress = p
	return r
}

func TestOnlyTheGeodesicPaysForTheShortcut(t *testing.T) {
	for progress, want := range map[env.Progress]env.Cause{env.Geodesic: env.Goal, env.Centerline: env.Jump, env.Coverage: env.HitWall} {
		assert.Equal(t, want, newWalker(t, rulesWith(progress), hairpin()).repeat(0, 3, 0).Cause[0], progress)
	}
}

func TestTheLongWayRoundReachesTheGoal(t *testing.T) {
	for progress, want := range map[env.Progress]map[string]float32{
		env.Centerline: {"progress": 3 * 2 / 2.5, "coverage": 58.0 / 70, "peaks": 0},
		env.Coverage:   {"progress": 0, "coverage": 4 * 58.0 / 70, "peaks": 0}, // a disc of radius 3 has 29 voxels
	} {
		w := newWalker(t, rulesWith(progress), hairpin())
		for range 18 {
			result := w.move(0, 0, 2)
			for term, value := range want {
				require.InDelta(t, value, result.Terms[term][0], 1e-5, "%s under %s", term, progress)
			}
		}
		w.move(0, 4, 0)
		w.move(0, 4, 0)
		assert.Equal(t, env.Goal, w.repeat(0, 0, -3).Cause[0], progress)
	}
}

func TestTheCenterlineMayRunEitherWayAndKeepsToTheLumen(t *testing.T) {
	c := hairpin()
	slices.Reverse(c.Centerline)
	assert.InDelta(t, 3, newWalker(t, rulesWith(env.Centerline), c).move(0, 0, 3).Terms["progress"][0], 1e-6)
	assert.Equal(t, env.Running, newWalker(t, rulesWith(env.Centerline), c).move(4, 0, 1).Cause[0])
	for _, wall := range c.Wall {
		c.Lumen = append(c.Lumen, wall == 0)
	}
	assert.Equal(t, env.Jump, newWalker(t, rulesWith(env.Centerline), c).move(4, 0, 1).Cause[0])

	c.Centerline[1][2] = 380
	_, err := env.New([]*volume.Case{c}, rulesWith(env.Centerline), env.Options{Lanes: 1})
	assert.ErrorContains(t, err, "case hairpin: centerline row 1, [4 12 380], is outside the volume")
	assert.ErrorContains(t, rulesWith("arc").Validate(), `progress is "arc": use one of geodesic, centerline, coverage`)
}

func TestCoverageStallsOnSmallGainsAndTakesEitherEndFromTheMiddle(t *testing.T) {
	w := newWalker(t, rulesWith(env.Coverage), hairpin())
	stalled := w.repeat(0, 0, 1)
	assert.Equal(t, env.Stalled, stalled.Cause[0])
	assert.EqualValues(t, 8, stalled.Steps[0])

	rules := rulesWith(env.Coverage)
	rules.TailVox = 0
	w = newWalker(t, rules, hairpin())
	w.restart(volume.Voxel{4, 4, 20})
	assert.Equal(t, env.Goal, w.repeat(0, 0, -3).Cause[0])
}

func TestStartsAndTailsKeepToOneLoop(t *testing.T) {
	for _, progress := range []env.Progress{env.Centerline, env.Coverage} {
		rules := rulesWith(progress)
		rules.PathRadiusVox, rules.PatchVox, rules.Channels = 0, [3]int{17, 17, 17}, []string{"path", "wall"}
		rules.EndStartShare = 0
		_, r := newRunner(t, rules, env.Options{Lanes: 64}, hairpin())
		first, err := r.Reset()
		require.NoError(t, err)
		for lane, seen := range slices.Collect(slices.Chunk(first.Observation, 2*17*17*17)) {
			path, wall := seen[:len(seen)/2], seen[len(seen)/2:]
			for i := range path {
				require.Zero(t, path[i]*wall[i], "%s, lane %d: the path lies in a wall", progress, lane)
			}
		}
		assert.GreaterOrEqual(t, slices.Max(first.PathVoxels), int32(7), progress)
	}
}

func TestACohortMixesSourcesOfProgress(t *testing.T) {
	fused, plain := hairpin(), tube()
	fused.Centerline = nil
	for i := range fused.Seg {
		z := fused.Shape.Voxel(i)[0]
		fused.Seg[i] = 2 <= z && z <= 6
	}
	require.True(t, fused.LooksFused())
	require.False(t, plain.LooksFused())

	_, r := newRunner(t, rulesWith(env.Centerline), env.Options{Lanes: 3}, hairpin(), fused, plain)
	_, err := r.Reset(env.Start{Voxel: fused.Start}, env.Start{Case: 1, Voxel: fused.Start}, env.Start{Case: 2, Voxel: plain.Start})
	require.NoError(t, err)
	result, err := r.Step(slices.Repeat([]float32{0.5, 0.5, 0.875}, 3))
	require.NoError(t, err)
	assert.Equal(t, []float32{3, 0, 3}, result.Terms["progress"])
	assert.Equal(t, []float32{1, 4, 1}, result.Terms["coverage"])
}

func TestNoLoopEarnsAnythingUnderAnyProgress(t *testing.T) {
	for _, progress := range []env.Progress{env.Centerline, env.Coverage} {
		rules := rulesWith(progress)
		rules.StallSteps, rules.SpareSteps = 1000, 1000
		w := newWalker(t, rules, hairpin())
		rapid.Check(t, func(t *rapid.T) {
			moves := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 4).Draw(t, "moves")
			w.restart(volume.Voxel{4, 4, 15})
			for lap := range 3 {
				for _, sign := range []int{1, -1} {
					for _, x := range moves {
						result := w.move(0, 0, sign*x)
						require.Equal(t, env.Running, result.Cause[0])
						require.True(t, lap == 0 || result.Reward[0] < 0, "lap %d earned %v", lap, result.Reward[0])
					}
				}
			}
		})
	}
}
