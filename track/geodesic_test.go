package track

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

var byGeodesic = Tracker{Method: ByGeodesic}

// carve returns a valid case with no walls, whose mask is where inside holds.
func carve(shape volume.Shape, start, end volume.Voxel, inside func(p volume.Point) bool) *volume.Case {
	zeros := func() []float32 { return make([]float32, shape.Len()) }
	c := &volume.Case{
		Shape: shape, Affine: volume.Identity(), Start: start, End: end, Peaks: []volume.Voxel{start},
		Image: zeros(), Wall: zeros(), GeodesicStart: zeros(), GeodesicEnd: zeros(),
	}
	for i := range shape.Len() {
		c.Seg = append(c.Seg, inside(shape.Voxel(i).Point()))
	}
	return c
}

// arch is half a ring of radius 15 around (6, 2, 22), and 5 voxels in radius itself.
func arch() *volume.Case {
	return carve(volume.Shape{13, 25, 45}, volume.Voxel{6, 2, 7}, volume.Voxel{6, 2, 37}, func(p volume.Point) bool { return offArch(p) < 5 })
}

func offArch(p volume.Point) float64 { return math.Hypot(math.Hypot(p[1]-2, p[2]-22)-15, p[0]-6) }

func TestGeodesicKeepsToTheMiddleOfABendSmoothly(t *testing.T) {
	paths, err := byGeodesic.Evaluate(t.Context(), arch())
	require.NoError(t, err)
	points := paths[0].Points
	assert.InEpsilon(t, 15*math.Pi, paths[0].Metrics.LengthMM, 0.03)
	assert.Equal(t, []volume.Point{{6, 2, 7}, {6, 2, 37}}, []volume.Point{points[0], points[len(points)-1]})
	for i := 1; i < len(points)-1; i++ {
		assert.Less(t, offArch(points[i]), 0.7, i)
		in, out := floats.SubTo(make([]float64, 3), points[i][:], points[i-1][:]), floats.SubTo(make([]float64, 3), points[i+1][:], points[i][:])
		assert.Greater(t, floats.Dot(in, out)/floats.Norm(in, 2)/floats.Norm(out, 2), math.Cos(12*math.Pi/180), "the grid's own turns are 45°")
	}
	slices.Reverse(paths[1].Points)
	assert.Equal(t, points, paths[1].Points)
	assert.True(t, paths[1].Reversed && paths[1].Verdict == Sure && paths[1].Stop == env.Goal)
}

func TestGeodesicStaysCentralBeyondAWallThatItMustCross(t *testing.T) {
	c := arch()
	for i := range c.Wall {
		if v := c.Shape.Voxel(i); v[1] <= 3 && v[2] > 22 {
			c.Wall[i] = 1
		}
	}
	c.End = volume.Voxel{6, 0, 41} // on the boundary too, where a voxel costs the most
	path, err := byGeodesic.Follow(t.Context(), c)
	require.NoError(t, err)
	for _, p := range path.Points {
		if p[2] < 30 {
			assert.Less(t, offArch(p), 0.7, p)
		}
	}
}

// fused returns a phantom whose mask takes in the walls, so that touching loops merge.
func fused(t *testing.T) *volume.Case {
	c, err := phantom.Generate(phantom.Options{Size: 48, Seed: 3})
	require.NoError(t, err)
	for i := range c.Seg {
		p := c.Shape.Voxel(i).Point()
		c.Seg[i] = slices.ContainsFunc(c.Centerline, func(q volume.Point) bool {
			z, y, x := p[0]-q[0], p[1]-q[1], p[2]-q[2]
			return z*z+y*y+x*x < 6*6
		})
	}
	return c
}

func TestGeodesicFindsTheWallsInAFusedMaskAndNothingInTheAnswer(t *testing.T) {
	c := fused(t)
	path, err := byGeodesic.Follow(t.Context(), c)
	require.NoError(t, err)
	assert.True(t, path.Metrics.Success)
	assert.Less(t, *path.Metrics.CurveDistanceMM, 1.0)

	bare := carve(c.Shape, c.Start, c.End, func(p volume.Point) bool { return c.Seg[c.Shape.Index(p.Voxel())] })
	bare.Wall, bare.Affine = slices.Clone(c.Wall), c.Affine
	same, err := byGeodesic.Follow(t.Context(), bare)
	require.NoError(t, err)
	assert.Equal(t, path.Points, same.Points)

	clear(c.Wall)
	blind, err := byGeodesic.Follow(t.Context(), c)
	require.NoError(t, err)
	assert.False(t, blind.Metrics.Success, "the mask alone leads to a shortcut")
	assert.Equal(t, []Verdict{Sure, Doubtful}, []Verdict{path.Verdict, blind.Verdict})
}

func TestGeodesicNeverLeavesARaggedMask(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		c := carve(volume.Shape{9, 9, 9}, volume.Voxel{}, volume.Voxel{8, 8, 8}, func(p volume.Point) bool {
			return random.Float64() < 0.4 || p[0] == p[1] && p[1] == p[2]
		})
		for i := range c.Wall {
			c.Wall[i] = 3*random.Float32() - 1
		}
		path, err := byGeodesic.Follow(t.Context(), c)
		require.NoError(t, err)
		require.Equal(t, c.End.Point(), path.Points[len(path.Points)-1])
		require.InDelta(t, 1, path.Metrics.InsideFraction, 1e-12)
	}
}

func TestSphereDiceIsTheEnvironments(t *testing.T) {
	c, geometry := rod(), env.Default().Geometry
	e, err := env.New([]*volume.Case{c}, env.Tracking(geometry), env.Options{Lanes: 1})
	require.NoError(t, err)
	defer e.Close()
	runner, err := env.NewRunner(e)
	require.NoError(t, err)
	_, err = runner.Reset(env.Start{Voxel: c.Start})
	require.NoError(t, err)
	for moves := 1; moves < 8; moves++ {
		result, err := runner.Step([]float32{float32(0.5 + 1.5/geometry.MaxStepVox), 0.5, 0.5})
		require.NoError(t, err)
		assert.InDelta(t, result.Dice[0], walker.Dice(c, line(c.Start.Point(), volume.Point{1, 0, 0}, 1+3*moves), geometry.PathRadiusVox), 1e-6)
	}
}

func TestRandomIsSeededAndObeysTheRules(t *testing.T) {
	c := arch()
	paths, err := Tracker{Method: ByRandom, Seed: 1}.Evaluate(t.Context(), c)
	require.NoError(t, err)
	for i, from := range []volume.Voxel{c.Start, c.End} {
		p := paths[i]
		assert.Equal(t, from.Point(), p.Points[0])
		assert.NotEqual(t, env.Running, p.Stop)
		assert.Positive(t, p.Metrics.Dice)
		for k := 1; k < len(p.Steps); k++ {
			assert.LessOrEqual(t, floats.Distance(p.Steps[k][:], p.Steps[k-1][:], math.Inf(1)), 4.0)
		}
	}
	for seed, same := range map[uint64]bool{1: true, 2: false} {
		alone, err := Tracker{Method: ByRandom, Seed: seed}.Follow(t.Context(), c)
		require.NoError(t, err)
		assert.Equal(t, same, slices.Equal(paths[0].Points, alone.Points))
	}
}

func TestBaselinesRefuseBadInputAndStopWhenCancelled(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range []Method{ByGeodesic, ByRandom} {
		_, err := Tracker{Method: method}.Follow(t.Context(), nil)
		assert.ErrorContains(t, err, "nil")
		bare := rod()
		bare.Seg = nil
		_, err = Tracker{Method: method}.Follow(t.Context(), bare)
		assert.ErrorContains(t, err, "seg", method)
		_, err = Tracker{Method: method}.Follow(cancelled, rod())
		assert.ErrorIs(t, err, context.Canceled)
	}
	_, err := Tracker{Method: "astar"}.Evaluate(t.Context(), rod())
	assert.ErrorContains(t, err, `no method "astar"`)
}
