package track

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

// rod returns a tube of 3 × 3 voxels that runs along z, at y = 5 and x = 6, from z = 2 to z = 32.
func rod() *volume.Case {
	shape := volume.Shape{36, 11, 60}
	c := &volume.Case{
		Name: "rod", Shape: shape, Affine: volume.Identity(), Seg: make([]bool, shape.Len()),
		Start: volume.Voxel{2, 5, 6}, End: volume.Voxel{32, 5, 6}, Peaks: []volume.Voxel{{10, 5, 6}},
		Centerline: []volume.Point{{2, 5, 6}, {32, 5, 6}},
	}
	for i := range c.Seg {
		p := shape.Voxel(i).Point()
		image, fromStart, fromEnd := 0.0, math.Inf(-1), math.Inf(-1)
		if c.Seg[i] = math.Hypot(p[1]-5, p[2]-6) < 1.5 && p[0] >= 2 && p[0] <= 32; c.Seg[i] {
			image, fromStart, fromEnd = 1, p[0]-2, 32-p[0]
		}
		c.Image, c.Wall = append(c.Image, float32(image)), append(c.Wall, 0)
		c.GeodesicStart, c.GeodesicEnd = append(c.GeodesicStart, float32(fromStart)), append(c.GeodesicEnd, float32(fromEnd))
	}
	return c
}

// handPolicy returns a policy whose weights are all 0, and those weights by name.
func handPolicy(t *testing.T) (*agent.Policy, map[string][]float32) {
	geometry := env.Geometry{MaxStepVox: 4, PathRadiusVox: 2, PatchVox: [3]int{8, 8, 8}, MaskBricks: 1000, Channels: env.Default().Channels}
	network, err := agent.NewNetwork("small", geometry, 0)
	require.NoError(t, err)
	weights := map[string][]float32{}
	for _, n := range network.Nodes(G.NewGraph()).Parameters {
		weights[n.Name()] = n.Value().(*tensor.Dense).Float32s()
		clear(weights[n.Name()])
	}
	return &agent.Policy{Network: network, Geometry: geometry}, weights
}

// steadyPolicy moves 3 voxels along each axis whose sign is not 0, whatever it sees.
func steadyPolicy(t *testing.T, z, y, x float32) *agent.Policy {
	policy, weights := handPolicy(t)
	copy(weights["actor.7.bias"], []float32{20 * z, 20 * y, 20 * x})
	return policy
}

// rodPolicy moves 3 voxels along z, toward the side of its patch with more tube that its path has not covered.
func rodPolicy(t *testing.T) *agent.Policy {
	policy, weights := handPolicy(t)
	for i := range 8 { // the first filter is image - path
		weights["actor.0.weight"][i], weights["actor.0.weight"][16+i] = 1, -1
	}
	for i := range 16 { // the first two units add up its lowest and highest slabs
		weights["actor.3.weight"][i], weights["actor.3.weight"][1024+48+i] = 1, 1
	}
	weights["actor.5.weight"][0], weights["actor.5.weight"][128+1] = 1, 1
	weights["actor.7.weight"][0], weights["actor.7.weight"][1] = -20, 20
	return policy
}

func once(policy *agent.Policy) Tracker { return Tracker{Policy: policy, Rollouts: 1} }

func line(from volume.Point, step volume.Point, count int) (points []volume.Point) {
	for i := range count {
		k := float64(i)
		points = append(points, volume.Point{from[0] + k*step[0], from[1] + k*step[1], from[2] + k*step[2]})
	}
	return points
}

func TestARodIsTrackedFromBothEnds(t *testing.T) {
	c, policy := rod(), rodPolicy(t)
	paths, err := once(policy).Evaluate(t.Context(), c)
	require.NoError(t, err)
	require.Len(t, paths, 2)
	assert.Equal(t, line(c.Start.Point(), volume.Point{3, 0, 0}, 10), paths[0].Steps)
	assert.Equal(t, line(c.End.Point(), volume.Point{-3, 0, 0}, 10), paths[1].Steps)
	for i, p := range paths {
		assert.Equal(t, i == 1, p.Reversed)
		assert.Equal(t, env.Goal, p.Stop)
		assert.True(t, p.Metrics.Success)
		assert.InDelta(t, 30, p.Metrics.LengthMM, 1e-9, "the path goes on to the goal")
		assert.Equal(t, Sure, p.Verdict)
		assert.Equal(t, 1.0, p.Metrics.InsideFraction)
	}

	device := graph.NewCPU(1)
	defer device.Close()
	alone, err := Tracker{Policy: policy, Rollouts: 1, Device: device}.Follow(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, paths[0], alone)
}

func TestTrackingTakesNothingFromTheAnswer(t *testing.T) {
	policy, c := rodPolicy(t), rod()
	want, err := once(policy).Evaluate(t.Context(), c)
	require.NoError(t, err)

	c.GeodesicStart, c.GeodesicEnd = c.GeodesicEnd, slices.Repeat([]float32{1}, c.Shape.Len())
	c.Peaks, c.Centerline = []volume.Voxel{{30, 4, 5}, {0, 0, 0}, {5, 5, 6}}, []volume.Point{{0, 0, 50}, {9, 9, 40}}
	got, err := once(policy).Evaluate(t.Context(), c)
	require.NoError(t, err)
	for i := range want {
		assert.Equal(t, want[i].Steps, got[i].Steps)
		assert.Equal(t, want[i].Points, got[i].Points)
		assert.Equal(t, want[i].Doubts, got[i].Doubts)
		assert.Equal(t, want[i].Stop, got[i].Stop)
		assert.Equal(t, want[i].Metrics.Dice, got[i].Metrics.Dice)
	}
}

func TestAPathThatStopsShortSaysWhy(t *testing.T) {
	c, cramped := rod(), steadyPolicy(t, 1, 0, 0)
	cramped.Geometry.MaskBricks = 2
	start := c.Start.Point()
	for _, want := range []struct {
		policy *agent.Policy
		stop   env.Cause
		points []volume.Point
	}{
		{steadyPolicy(t, 0, 0, 0), env.ZeroMove, []volume.Point{start}},
		{steadyPolicy(t, 0, 1, 0), env.LeftVolume, line(start, volume.Point{0, 3, 0}, 2)},
		{steadyPolicy(t, 0, 0, 1), env.Stalled, line(start, volume.Point{0, 0, 3}, 10)},
		{cramped, env.MaskFull, line(start, volume.Point{3, 0, 0}, 3)},
	} {
		got, err := once(want.policy).Follow(t.Context(), c)
		require.NoError(t, err)
		assert.Equal(t, want.stop, got.Stop)
		assert.Equal(t, want.points, got.Steps, want.stop)
		assert.False(t, got.Metrics.ReachedGoal || got.Metrics.Success, want.stop)
		assert.True(t, slices.ContainsFunc(got.Doubts, func(d Doubt) bool { return d.Reason == StoppedShort }), want.stop)
	}
}

func TestALaneThatEndsFirstIsLeftAlone(t *testing.T) {
	c := rod()
	paths, err := once(steadyPolicy(t, 1, 0, 0)).Evaluate(t.Context(), c)
	require.NoError(t, err)
	assert.Equal(t, []env.Cause{env.Goal, env.LeftVolume}, []env.Cause{paths[0].Stop, paths[1].Stop})
	assert.Equal(t, line(c.End.Point(), volume.Point{3, 0, 0}, 2), paths[1].Steps)
}

func TestWorldCoordinatesFollowAnObliqueAffine(t *testing.T) {
	c := rod()
	c.Affine = volume.Affine{{1.2, 0, 1.6, 10}, {0, -2, 0, 20}, {-1.6, 0, 1.2, 30}, {0, 0, 0, 1}}
	path, err := once(rodPolicy(t)).Follow(t.Context(), c)
	require.NoError(t, err)
	world := path.World(c.Affine)
	require.Len(t, world, 31)
	assert.InDeltaSlice(t, []float64{20.4, 10, 22.8}, world[0][:], 1e-9)
	assert.InDeltaSlice(t, []float64{68.4, 10, 58.8}, world[30][:], 1e-9)
	assert.InDelta(t, 60, path.Metrics.LengthMM, 1e-9)
}

func TestBadArgumentsAndCancellationAreErrors(t *testing.T) {
	policy, outside := rodPolicy(t), rod()
	_, err := Tracker{Method: ByPolicy}.Follow(t.Context(), rod())
	assert.ErrorContains(t, err, "no network")
	_, err = once(policy).Follow(t.Context(), nil)
	assert.ErrorContains(t, err, "nil")
	outside.Start[2] = 40
	_, err = once(policy).Evaluate(t.Context(), outside)
	assert.ErrorContains(t, err, "case rod: start_coord (z,y,x) [2 5 40] is outside the tube")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = once(policy).Follow(ctx, rod())
	assert.ErrorIs(t, err, context.Canceled)
}
