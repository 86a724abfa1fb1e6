package score

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

// flat returns the points (y, x), (y, x), ... in the plane z = 3.
func flat(yx ...float64) (points []volume.Point) {
	for pair := range slices.Chunk(yx, 2) {
		points = append(points, volume.Point{3, pair[0], pair[1]})
	}
	return points
}

func fill(c *volume.Case, y0, y1, x0, x1 int) {
	for z := 2; z <= 4; z++ {
		for y := y0; y <= y1; y++ {
			for x := x0; x <= x1; x++ {
				c.Seg[c.Shape.Index(volume.Voxel{z, y, x})] = true
			}
		}
	}
}

// hairpin is a tube 3 voxels wide that runs out along y = 5 and back along y = 10, with a wall 2 voxels thick
// between. Its centreline is 40 + 5 + 40 voxels long.
func hairpin() *volume.Case {
	c := &volume.Case{Shape: volume.Shape{7, 16, 50}, Affine: volume.Identity()}
	c.Seg = make([]bool, c.Shape.Len())
	c.Centerline = flat(5, 5, 5, 45, 10, 45, 10, 5)
	fill(c, 4, 6, 4, 46)
	fill(c, 9, 11, 4, 46)
	fill(c, 4, 11, 44, 46)
	return c
}

func reversed(points []volume.Point) []volume.Point {
	points = slices.Clone(points)
	slices.Reverse(points)
	return points
}

func arrive(c *volume.Case, path []volume.Point) Metrics {
	return Measure(c, Episode{Path: path, ReachedGoal: true})
}

func TestTheCenterlineItselfIsPerfect(t *testing.T) {
	c := hairpin()
	for _, e := range []Episode{{c.Centerline, false, true, 0.75}, {reversed(c.Centerline), true, true, 0.75}} {
		m := Measure(c, e)
		assert.InDelta(t, 0, *m.CurveDistanceMM, 1e-9)
		m.CurveDistanceMM = new(0.0)
		text, err := json.Marshal(m)
		require.NoError(t, err)
		assert.JSONEq(t, `{"reached_goal": true, "success": true, "length_mm": 85, "dice": 0.75, "inside_fraction": 1,
			"tracked_fraction": 1, "max_length_mm": 85, "precision": 1, "recall": 1, "curve_distance_mm": 0}`, string(text))
	}
	assert.Equal(t, hairpin(), c)
	assert.False(t, Measure(c, Episode{Path: c.Centerline}).Success, "the goal was not reached")
}

func TestShortcutIsAnError(t *testing.T) {
	fused := hairpin()
	fill(fused, 4, 11, 4, 46)
	path := flat(5, 5, 5, 15, 10, 15, 10, 5)
	for c, inside := range map[*volume.Case]float64{hairpin(): 23.5 / 25, fused: 1} {
		for _, e := range []Episode{{path, false, true, 0}, {reversed(path), true, true, 0}} {
			m := Measure(c, e)
			assert.False(t, m.Success)
			assert.InDelta(t, inside, m.InsideFraction, 1e-9)
			assert.InDelta(t, 10.0/85, *m.TrackedFraction, 1e-9)
			assert.InDelta(t, 10, *m.MaxLengthMM, 1e-9)
		}
	}
}

// The hairpin's radius is 2 voxels, from its centreline to the centres of those outside.
func TestJumpOfThreeRadiiIsTheLimit(t *testing.T) {
	c := hairpin()
	fill(c, 4, 11, 40, 46)
	// Crossing 2.5 voxels or more before the bend, which is then never nearest, skips 10 of arc length.
	assert.True(t, arrive(c, flat(5, 5, 5, 44, 10, 44, 10, 5)).Success)
	assert.False(t, arrive(c, flat(5, 5, 5, 42.5, 10, 42.5, 10, 5)).Success)
}

func TestStrayingOverAThirdOfARadiusIsAnError(t *testing.T) {
	c := hairpin()
	// The mask's face is at y = 3.5.
	detour := func(y float64) []volume.Point { return flat(5, 5, 5, 20, y, 20, 5, 20, 5, 45, 10, 45, 10, 5) }
	assert.True(t, arrive(c, detour(2.84)).Success)

	m := arrive(c, detour(2.83))
	assert.False(t, m.Success)
	assert.InDelta(t, 15.0/85, *m.TrackedFraction, 1e-9)
	assert.InDelta(t, 70, *m.MaxLengthMM, 1e-9)
	m = Measure(c, Episode{Path: reversed(detour(2.83)), Reversed: true})
	assert.InDelta(t, 70.0/85, *m.TrackedFraction, 1e-9)

	// Past an edge of the mask the distance is Euclidean: 0.47·√2 < 2/3 < 0.48·√2.
	assert.True(t, arrive(c, []volume.Point{{1.03, 3.03, 20}}).Success)
	assert.False(t, arrive(c, []volume.Point{{1.02, 3.02, 20}}).Success)
}

func TestAGapInTheMaskIsNoErrorOfAPathThatKeepsToTheCenterline(t *testing.T) {
	c := hairpin()
	for i := range c.Seg {
		if v := c.Shape.Voxel(i); v[1] < 8 && 15 < v[2] && v[2] < 25 {
			c.Seg[i] = false
		}
	}
	through := func(y float64) []volume.Point { return flat(5, 5, y, 20, 5, 45, 10, 45, 10, 5) }
	assert.True(t, arrive(c, through(4.1)).Success)
	assert.False(t, arrive(c, through(3.9)).Success)
}

func TestTolerancesFollowTheTubeAndNotTheVoxels(t *testing.T) {
	for _, voxelMM := range []float64{0.5, 1, 2} {
		// A rod of radius 12 mm along x, so a path may stray 4 mm from it.
		n := int(40 / voxelMM)
		c := &volume.Case{Shape: volume.Shape{n + 1, n + 1, n + 1}, Affine: volume.Affine{{voxelMM}, {1: voxelMM}, {2: voxelMM}, {3: 1}}}
		for i := range c.Shape.Len() {
			w := c.Affine.ToWorld(c.Shape.Voxel(i).Point())
			c.Seg = append(c.Seg, math.Hypot(w[1]-20, w[2]-20) < 12)
		}
		along := func(offMM float64) []volume.Point {
			return []volume.Point{c.Affine.ToVoxel(volume.World{0, 20 + offMM, 20}), c.Affine.ToVoxel(volume.World{40, 20 + offMM, 20})}
		}
		c.Centerline = along(0)
		assert.True(t, arrive(c, along(13.5)).Success, voxelMM)
		assert.False(t, arrive(c, along(16.5)).Success, voxelMM)
	}
}

func TestDoublingBackOrBeingMuchTooLongIsNoSuccess(t *testing.T) {
	c := hairpin()
	backBy := func(vox float64) []volume.Point { return flat(5, 5, 5, 25, 5, 25-vox, 5, 45, 10, 45, 10, 5) }
	assert.True(t, arrive(c, backBy(4)).Success)
	assert.False(t, arrive(c, backBy(4.5)).Success)

	var zigzag []volume.Point
	for x := 5; x < 45; x++ {
		zigzag = append(zigzag, flat(float64(4+x%2*2), float64(x))...)
	}
	m := arrive(c, append(zigzag, c.Centerline[1:]...))
	assert.InDelta(t, 1, *m.TrackedFraction, 1e-9)
	assert.False(t, m.Success, "it is %.0f mm long, of 85", m.LengthMM)
}

func TestGoingBackEarnsNothing(t *testing.T) {
	c := hairpin()
	m := arrive(c, flat(5, 5, 5, 25, 5, 10, 5, 20))
	assert.InDelta(t, 45, m.LengthMM, 1e-9)
	assert.InDelta(t, 20.0/85, *m.TrackedFraction, 1e-9)
	assert.InDelta(t, 20, *m.MaxLengthMM, 1e-9)
	assert.Zero(t, *arrive(c, flat(5, 25, 5, 5)).TrackedFraction)
}

func TestAnisotropicVoxels(t *testing.T) {
	c := hairpin()
	c.Affine = volume.Affine{{0, -6, 0, 7}, {0.5, 0, 0, -3}, {0, 0, 2, 1}, {0, 0, 0, 1}} // x is 0.5 mm, y is 6 mm
	m := arrive(c, c.Centerline)
	assert.True(t, m.Success)
	assert.InDelta(t, 20+30+20, m.LengthMM, 1e-9)

	// The first leg, one voxel or 6 mm to the outside. The bend is 6 to 36 mm from it, and the last leg 36 mm.
	m = arrive(c, flat(4, 5, 4, 45))
	assert.InDelta(t, 20.0/70, *m.TrackedFraction, 1e-9)
	assert.InDelta(t, 1, *m.Precision, 1e-9)
	assert.InDelta(t, (20+4.0)/70, *m.Recall, 1.5/70)
	assert.InDelta(t, (6+(20*6+30*21+20*36)/70.0)/2, *m.CurveDistanceMM, 1e-9)

	// Two voxels to the outside is 12 mm.
	assert.Zero(t, *arrive(c, flat(3, 5, 3, 45)).Precision)
}

func TestWithoutACenterline(t *testing.T) {
	c := hairpin()
	path := c.Centerline
	c.Centerline = nil
	text, err := json.Marshal(arrive(c, path))
	require.NoError(t, err)
	var keys map[string]any
	require.NoError(t, json.Unmarshal(text, &keys))
	assert.ElementsMatch(t, []string{"reached_goal", "length_mm", "dice", "inside_fraction"}, slices.Collect(maps.Keys(keys)))

	assert.False(t, arrive(c, path).Success || arrive(c, path).Judged())
	assert.Less(t, arrive(c, flat(5, 15, 10, 15)).InsideFraction, 1.0, "both points are inside, but the line between is not")
	// Whichever way a tie were rounded, one of these faces would fall outside.
	for _, y := range []float64{3.5, 6.5, 8.5, 11.5} {
		assert.Equal(t, 1.0, arrive(c, flat(y, 5, y, 40)).InsideFraction, y)
	}
	assert.Zero(t, arrive(c, flat(3.49, 5, 3.49, 40)).InsideFraction)
}

func TestDiagonalThroughCornersStaysInside(t *testing.T) {
	c := &volume.Case{Shape: volume.Shape{1, 3, 3}, Affine: volume.Identity()}
	c.Seg = []bool{false, false, true, false, true, false, true, false, false}
	path := []volume.Point{{0, 0, 2}, {0, 0.5, 1.5}, {0, 2, 0}}
	assert.Equal(t, 1.0, arrive(c, path).InsideFraction)
	assert.Equal(t, 1.0, arrive(c, reversed(path)).InsideFraction)
}

func TestDegenerateInputGivesFiniteMetrics(t *testing.T) {
	broken := hairpin()
	broken.Seg, broken.Affine[0][0] = nil, math.NaN()
	for _, c := range []*volume.Case{hairpin(), broken, {}} {
		for _, path := range [][]volume.Point{nil, flat(0, 0), flat(0, 0, 0, 0), flat(5, 5, math.NaN(), 6), flat(5, 5, 5, -1e8), flat(5, 5, 5, 1e300)} {
			m := Measure(c, Episode{Path: path, ReachedGoal: true, Dice: math.NaN()})
			assert.False(t, m.Success, path)
			_, err := json.Marshal(m)
			assert.NoError(t, err, path)
		}
	}
}

func TestNoCaseGivesNoMeasurements(t *testing.T) {
	e := Episode{Path: []volume.Point{{0, 0, 0}, {0, 0, 1}}, ReachedGoal: true, Dice: 0.5}
	assert.Equal(t, Metrics{ReachedGoal: true, Dice: 0.5}, Measure(nil, e))
	assert.Empty(t, Progress(nil, e))
}
