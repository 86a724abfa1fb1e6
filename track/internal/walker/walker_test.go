package walker

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/volume"
)

func input(s *expr.Scope, backing any, shape ...int) expr.X {
	return s.Input("input", tensor.New(tensor.WithShape(shape...), tensor.WithBacking(backing)))
}

func compile(t *testing.T, s *expr.Scope, keep ...*G.Node) *graph.Program {
	require.NoError(t, s.Err())
	program, err := graph.Compile(s.Graph, graph.Keep(keep...))
	require.NoError(t, err)
	t.Cleanup(func() { program.Close() })
	return program
}

func TestALaneMovesByTheMeanOfItsViews(t *testing.T) {
	// Symmetry 1 mirrors z, and 8 swaps y and x. In the case, the first lane's views want (4, 2, 0) and (2, 0, -2), and
	// the second's (0, 0.4, 0) and nothing.
	s := expr.In(G.NewGraph())
	actions := input(s, []float32{-4, 2, 0, 0, 0.4, 0, 2, -2, 0, 0, 0, 0}, 4, 3).Div(8).Add(0.5)
	moves := vote(s, actions, input(s, []int32{1, 0, 8, 8}, 4), 2, 4)
	require.NoError(t, compile(t, s, moves.Node).RunAll())
	assert.InDeltaSlice(t, []float32{3, 1, -1, 0, 1, 0}, graph.DataOf(moves.Node.Value()), 1e-6)
}

func TestTheBestAttemptWithNoGoalCoversMostWithoutStraying(t *testing.T) {
	// The mask is x < 30, and the plane x = 20 is a wall.
	c := &volume.Case{Shape: volume.Shape{40, 9, 40}}
	for i := range c.Shape.Len() {
		x := c.Shape.Voxel(i)[2]
		c.Seg, c.Wall = append(c.Seg, x < 30), append(c.Wall, map[int]float32{20: 0.5}[x])
	}
	along := func(x float64, zs ...float64) (a Attempt) {
		for _, z := range zs {
			a.Steps = append(a.Steps, volume.Point{z, 4, x})
		}
		return a
	}
	w, sound := &Walker{c: c, rules: env.Exploring(env.Default().Geometry)}, along(10, 4, 7, 10, 13, 16, 19, 22)
	for fault, other := range map[string]Attempt{
		"a shortcut":       along(10, 4, 7, 10, 13),
		"doubling back":    along(10, 4, 7, 10, 13, 12, 16, 19, 22, 25),
		"crossing walls":   along(20, 4, 7, 10, 13, 16, 19, 22),
		"leaving the mask": along(35, 4, 7, 10, 13, 16, 19, 22, 25),
	} {
		assert.Equal(t, sound, w.Farthest([]Attempt{other, sound}), fault)
		assert.Equal(t, sound, w.Farthest([]Attempt{sound, other}), fault)
	}
}

func TestADeadEndIsWhereTheValueHasLongBeenLow(t *testing.T) {
	// Both lanes cross a wall at every step. The first is a first attempt.
	for name, c := range map[string]struct {
		values []float32 // of both lanes, by step
		critic bool
		want   [2][]env.Cause
	}{
		// Each value of 0 adds 0.83.
		"falling":           {[]float32{10, 0, 0, 0, 0}, true, [2][]env.Cause{{0, env.DeadEnd, env.DeadEnd, env.DeadEnd, env.DeadEnd}, {0, 0, 0, 0, env.DeadEnd}}},
		"expecting nothing": {[]float32{-1, -9}, true, [2][]env.Cause{{env.HitWall, env.HitWall}, {env.HitWall, env.HitWall}}},
		"no critic":         {[]float32{10, 0}, false, [2][]env.Cause{{env.HitWall, env.HitWall}, {env.HitWall, env.HitWall}}},
	} {
		s := expr.In(G.NewGraph())
		values, steps := make([]float32, 2), make([]int32, 2)
		stepsNode, value := input(s, steps, 2), input(s, values, 2).Node
		if !c.critic {
			value = nil
		}
		l := engine.Lanes{Points: input(s, make([]float32, 6), 2, 3).Node, Steps: stepsNode.Node, Fresh: stepsNode.Equal(0).Node, Branch: input(s, []int32{0, 1}, 2).Node}
		walked := &env.WalkStep{Cause: stepsNode.Mul(0).Add(int(env.HitWall)).Node, Stalled: stepsNode.Mul(0).Node}
		a := (&Walker{c: &volume.Case{Seg: []bool{true}}}).stopBefore(s, l, walked, value)
		program := compile(t, s, a.Stop)
		var got [2][]env.Cause
		for step, v := range c.values {
			values[0], values[1], steps[0], steps[1] = v, v, int32(step), int32(step)
			require.NoError(t, program.RunAll())
			for lane, stop := range graph.DataOf(a.Stop.Value()).([]int32) {
				got[lane] = append(got[lane], env.Cause(stop))
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}
