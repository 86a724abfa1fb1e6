package track

import (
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
	"github.com/clew/clew/volume/phantom"
)

// valueTheTube makes rodPolicy's blank critic add up the tube in the two slabs that it steers by.
func valueTheTube(policy *agent.Policy) {
	for _, n := range policy.Network.Nodes(G.NewGraph()).Parameters {
		if n.Name() == "critic.0.weight" {
			copy(n.Value().(*tensor.Dense).Float32s(), []float32{1, 1})
		}
	}
}

func TestExploringStopsAtTheTubesEnd(t *testing.T) {
	// The image shows the rod going on beyond its mask, and the policy follows that. Two of its four views see along it.
	c, tracker := rod(), once(rodPolicy(t))
	slice := c.Shape[1] * c.Shape[2]
	c.Image = append(c.Image[:33*slice], slices.Repeat(c.Image[32*slice:33*slice], 3)...)
	path, err := tracker.Explore(t.Context(), c, c.Start)
	require.NoError(t, err)
	assert.Equal(t, env.LeftTube, path.Stop)
	assert.Equal(t, line(c.Start.Point(), volume.Point{2, 0, 0}, 15), path.Steps, "the step to z = 32 covers only 8 more voxels of the mask")

	// With no mask, it goes on faintly from z = 33. That comes into the patch at z = 30.
	valueTheTube(tracker.Policy)
	c.Shape[0], c.Image, c.Wall = 60, append(c.Image[:33*slice], slices.Repeat(c.Image[32*slice:33*slice], 27)...), make([]float32, 60*slice)
	for i := range c.Image[33*slice:] {
		c.Image[33*slice+i] *= 0.2
	}
	bare := &volume.Case{Shape: c.Shape, Affine: c.Affine, Image: c.Image, Wall: c.Wall}
	path, err = tracker.Explore(t.Context(), bare, c.Start)
	require.NoError(t, err)
	assert.Equal(t, env.DeadEnd, path.Stop)
	assert.Equal(t, Unchecked, path.Doubts[len(path.Doubts)-1].Reason)
	assert.Equal(t, line(c.Start.Point(), volume.Point{2, 0, 0}, 15), path.Steps)

	_, err = tracker.Explore(t.Context(), rod(), volume.Voxel{0, 0, 0})
	assert.ErrorContains(t, err, "outside the tube")
	_, err = tracker.Follow(t.Context(), bare)
	assert.ErrorContains(t, err, "gdt_start")
	_, err = Tracker{Method: ByGeodesic}.Explore(t.Context(), rod(), c.Start)
	assert.ErrorContains(t, err, "needs a mask and both ends")
}

func TestExploringAndASeedTakeTheSameSteps(t *testing.T) {
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	fused, err := phantom.Generate(phantom.Options{Kind: phantom.Fused, Size: 48, Seed: 1})
	require.NoError(t, err)
	bare := &volume.Case{Shape: fused.Shape, Affine: fused.Affine, Image: fused.Image, Wall: fused.Wall, Preparation: fused.Preparation}
	for _, c := range []*volume.Case{fused, bare} {
		for _, from := range []volume.Voxel{fused.Start, fused.Centerline[len(fused.Centerline)/3].Voxel()} {
			path, err := once(policy).Explore(t.Context(), c, from)
			require.NoError(t, err)
			require.Greater(t, len(path.Steps), 10)

			lines := policyLines(t, policy, c, PropagatorOptions{Lanes: 1}, c.Affine.ToWorld(from.Point()))
			require.Len(t, lines, 1)
			var steps []volume.Point
			for _, w := range lines[0].Points {
				steps = append(steps, c.Affine.ToVoxel(volume.World{float64(w[0]), float64(w[1]), float64(w[2])}).Voxel().Point())
			}
			assert.Equal(t, path.Steps, steps[slices.Index(steps, from.Point()):])
			assert.Equal(t, path.Stop, lines[0].Stops[1])
		}
	}
}

// rodFetches are those of a walk along the rod, whose 9 steps fit in one burst: the counts after the set-up, after the
// burst and after the indexing, and then the stops and the points.
const rodFetches = 5

func TestTrackingFetchesOnceABurstAndNotAtEachStep(t *testing.T) {
	device := &fetchCounter{Device: graph.NewCPU(1)}
	defer device.Close()
	path, err := Tracker{Policy: rodPolicy(t), Rollouts: 1, Device: device}.Follow(t.Context(), rod())
	require.NoError(t, err)
	require.Len(t, path.Steps, 10)
	assert.Equal(t, rodFetches, device.fetches+device.waits)

	slow := rodPolicy(t)
	slow.Geometry.MaxStepVox, device.fetches, device.waits = 1, 0, 0
	path, err = Tracker{Policy: slow, Rollouts: 1, Device: device}.Follow(t.Context(), rod())
	require.NoError(t, err)
	require.Len(t, path.Steps, 28)
	assert.Equal(t, rodFetches+1, device.fetches+device.waits)
}

func TestTracingRefusesWhatIsNoScan(t *testing.T) {
	bare := func() *volume.Case {
		c := rod()
		return &volume.Case{Shape: c.Shape, Affine: c.Affine, Image: c.Image, Wall: c.Wall}
	}
	_, err := Tracker{}.Explore(t.Context(), bare(), rod().Start)
	require.NoError(t, err)
	_, err = Tracker{}.Explore(t.Context(), bare(), volume.Voxel{-1, 0, 0})
	assert.ErrorContains(t, err, "is outside")
	short := bare()
	short.Wall = short.Wall[1:]
	for _, c := range []*volume.Case{nil, short} {
		_, err = Tracker{}.Explore(t.Context(), c, rod().Start)
		assert.Error(t, err)
	}
}
