package env_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
)

func TestAnOpenEpisodeMayGrazeTheEdgeAtFirstAndAResumedWalkMayNot(t *testing.T) {
	rules := env.Exploring(env.Default().Geometry)
	w := newWalker(t, rules, tube())
	assert.Equal(t, env.Running, w.move(0, 4, 2).Cause[0])
	assert.Equal(t, env.Running, w.move(0, -4, 2).Cause[0])
	assert.Equal(t, env.LeftTube, w.move(0, 4, 2).Cause[0])

	for fresh, want := range map[bool]env.Cause{true: env.Running, false: env.LeftTube} {
		g := G.NewGraph()
		input := func(backing any, shape ...int) *G.Node {
			return graph.Input(g, "input", tensor.New(tensor.WithShape(shape...), tensor.WithBacking(backing)))
		}
		batch, err := w.env.Nodes(g)
		require.NoError(t, err)
		places := env.Places{
			Voxels: input([]int32{5, 6, 20}, 1, 3), Fresh: input([]bool{fresh}, 1), Resumed: input([]bool{true, true}, 2), Reversed: input([]bool{false}, 1),
		}
		_, err = batch.WalkFrom(places)
		require.EqualError(t, err, "the resumed lanes are bool of shape (2), want bool of shape (1)")
		places.Resumed = input([]bool{true}, 1)
		walk, err := batch.WalkFrom(places)
		require.NoError(t, err)
		walked, err := walk.Step(input([]float32{0.5, 1, 0.75}, 1, 3))
		require.NoError(t, err)
		program, err := graph.Compile(g, graph.Keep(walked.Cause))
		require.NoError(t, err)
		defer program.Close()
		require.NoError(t, program.RunAll())
		assert.EqualValues(t, want, walked.Cause.Value().(*tensor.Dense).Int32s()[0])
	}
}
