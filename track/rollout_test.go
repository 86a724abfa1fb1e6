package track

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

func TestAGroupMovesByTheMeanOfItsViews(t *testing.T) {
	// Symmetry 1 mirrors z, and 8 swaps y and x. In the case, the first pair wants (4, 2, 0) and (2, 0, -2), and
	// the second (0, 0.4, 0) and nothing.
	s := expr.In(G.NewGraph())
	wanted := []float32{-4, 2, 0, 2, -2, 0, 0, 0.4, 0, 0, 0, 0}
	actions := s.Input("moves", tensor.New(tensor.WithShape(4, 3), tensor.WithBacking(wanted))).Div(8).Add(0.5)
	moves := vote(s, actions, s.Input("symmetries", tensor.New(tensor.WithBacking([]int32{1, 8, 0, 8}))), 2, 4).Sub(0.5).Mul(8)
	require.NoError(t, s.Err())
	program, err := graph.Compile(s.Graph)
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())
	assert.InDeltaSlice(t, []float32{-3, 1, -1, 3, -1, 1, 0, 1, 0, 0, 0, 1}, graph.DataOf(moves.Node.Value()), 1e-6)
}

func TestTheBestRolloutWithNoGoalCoversMostWithoutStraying(t *testing.T) {
	c := rod()
	made := func(stop env.Cause, y int, wall float64, gains ...int) rollout {
		r := rollout{stop: stop, visits: []visit{{at: c.Start}}}
		for i, gain := range gains {
			last := r.visits[i]
			r.visits = append(r.visits, visit{at: volume.Voxel{3 + i, y, 6}, pathVoxels: last.pathVoxels + gain, wallSum: last.wallSum + wall})
		}
		return r
	}
	sound := made(env.DeadEnd, 5, 0, 50, 50, 50, 50, 50, 50)
	for fault, other := range map[string]rollout{
		"a shortcut":       made(env.DeadEnd, 5, 0, 50, 50, 50),
		"doubling back":    made(env.DeadEnd, 5, 0, 50, 50, 50, 5, 50, 50, 50, 50),
		"crossing walls":   made(env.DeadEnd, 5, 0.5, 50, 50, 50, 50, 50, 50),
		"leaving the mask": made(env.DeadEnd, 9, 0, 50, 50, 50, 50, 50, 50, 50),
	} {
		assert.Equal(t, sound, farthest(c, []rollout{other, sound}), fault)
		assert.Equal(t, sound, farthest(c, []rollout{sound, other}), fault)
	}
}

// valueTheTubeAhead makes a blank critic add up the image in the patch's highest slab.
func valueTheTubeAhead(policy *agent.Policy) {
	ones := map[string][2]int{"actor.0.weight": {0, 8}, "actor.3.weight": {48, 64}, "actor.5.weight": {0, 1}, "critic.0.weight": {0, 1}}
	for _, n := range policy.Network.Nodes(G.NewGraph()).Parameters {
		for i := ones[n.Name()][0]; i < ones[n.Name()][1]; i++ {
			n.Value().(*tensor.Dense).Float32s()[i] = 1
		}
	}
}

func TestExploringStopsAtTheTubesEnd(t *testing.T) {
	c, tracker := rod(), once(steadyPolicy(t, 1, 0, 0))
	want := line(volume.Point{8, 5, 6}, volume.Point{3, 0, 0}, 9)
	path, err := tracker.Explore(t.Context(), c, volume.Voxel{8, 5, 6})
	require.NoError(t, err)
	assert.Equal(t, env.LeftTube, path.Stop)
	assert.Equal(t, want, path.Steps)

	valueTheTubeAhead(tracker.Policy)
	c.Shape[0], c.Image, c.Wall = 60, append(c.Image, make([]float32, 24*11*60)...), make([]float32, 60*11*60)
	bare := &volume.Case{Shape: c.Shape, Affine: c.Affine, Image: c.Image, Wall: c.Wall}
	path, err = tracker.Explore(t.Context(), bare, volume.Voxel{8, 5, 6})
	require.NoError(t, err)
	assert.Equal(t, env.DeadEnd, path.Stop)
	assert.Equal(t, Unchecked, path.Doubts[len(path.Doubts)-1].Reason)
	assert.Equal(t, want, path.Steps)

	_, err = tracker.Follow(t.Context(), bare)
	assert.ErrorContains(t, err, "gdt_start")
	_, err = Tracker{Method: ByGeodesic}.Explore(t.Context(), rod(), c.Start)
	assert.ErrorContains(t, err, "needs a mask and both ends")
}
