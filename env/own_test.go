package env_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

var registerOwn = sync.OnceValue(func() error {
	return env.RegisterChannel("marked", env.Channel{Reads: []string{"ramp", "path"}, Value: func(_ ops.Window, p ...expr.X) expr.X { return p[0].Mul(p[1]) }})
})

func withRamp() *volume.Case {
	c := tube()
	c.Name, c.Arrays = "ramped", map[string][]float32{"ramp": make([]float32, c.Shape.Len())}
	for i := range c.Arrays["ramp"] {
		c.Arrays["ramp"][i] = float32(c.Shape.Voxel(i)[2])
	}
	return c
}

// observed returns what one lane sees after a step from a start.
func observed(t *testing.T, rules env.Rules, scaling env.Scaling, start env.Start, action ...float32) (array, vector []float32) {
	device := cpu(t, 1)
	e, err := env.New([]*volume.Case{withRamp()}, rules, env.Options{Lanes: 1, Device: device})
	require.NoError(t, err)
	defer e.Close()
	require.NoError(t, e.Reset(start))
	s, scaled := expr.In(G.NewGraph()), e.Scaled(scaling)
	o := scaled.Observe(s, scaled.Step(s, func(env.Record) expr.X {
		return s.Input("action", tensor.New(tensor.WithShape(1, 3), tensor.WithBacking(action)))
	}).Final)
	require.NoError(t, s.Err())
	program, err := graph.Compile(s.Graph, graph.On(device), graph.Only(o.Array.Node, o.Vector.Node))
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())
	return slices.Clone(graph.DataOf(o.Array.Node.Value()).([]float32)), slices.Clone(graph.DataOf(o.Vector.Node.Value()).([]float32))
}

func TestChannelsComeFromACasesArrayOrFromNodes(t *testing.T) {
	require.NoError(t, registerOwn())
	rules := env.Default()
	rules.PatchVox, rules.Vector = [3]int{1, 1, 9}, []string{"goal"}
	rules.Channels = []string{"ramp", "marked", "path", "coarse_ramp"}
	at := volume.Voxel{5, 6, 20}
	got, _ := observed(t, env.Tracking(rules.Geometry), env.Scaling{Mean: []float32{0, 1, 0, 0}, Std: []float32{1, 2, 1, 1}}, env.Start{Voxel: at}, 0.5, 0.5, 0.75)
	assert.Equal(t, []float32{
		18, 19, 20, 21, 22, 23, 24, 25, 26,
		8.5, 9, 9.5, 10, 10.5, 11, 11.5, 12, -0.5,
		1, 1, 1, 1, 1, 1, 1, 1, 0, // 3 voxels beyond the move's end
		14.5, 16.5, 18.5, 20.5, 22.5, 24.5, 26.5, 28.5, 30.5,
	}, got)

	lacking := tube()
	lacking.Name = "plain"
	for _, channel := range []string{"ramp", "marked", "coarse_ramp"} {
		rules.Channels = []string{channel}
		_, err := env.New([]*volume.Case{withRamp(), lacking}, rules, env.Options{Lanes: 1})
		assert.ErrorContains(t, err, `case plain: it has no array "ramp"`)
	}
	spoilt := withRamp()
	spoilt.Arrays["ramp"][7] = float32(math.NaN())
	_, err := env.New([]*volume.Case{spoilt}, rules, env.Options{Lanes: 1})
	assert.ErrorContains(t, err, "ramp holds NaN")
	assert.ErrorContains(t, env.RegisterChannel("wall", env.Channel{}), `"wall"`)
}

func TestTheVectorIsAlongTheAxesOfTheActions(t *testing.T) {
	g := env.Default().Geometry
	g.Vector = []string{"last_move", "goal"}
	c := tube()
	for _, symmetry := range []int{0, 13, 30, 39} {
		start := env.Start{Voxel: volume.Voxel{c.End[0], c.End[1], 20}, Symmetry: symmetry}
		_, vector := observed(t, env.Tracking(g), env.Scaling{}, start, 0.625, 0.25, 0.75)
		require.InDeltaSlice(t, []float32{1.0 / 3, -2.0 / 3, 2.0 / 3}, vector[:3], 1e-6, "symmetry %d", symmetry)

		// Acting on the goal's direction leads straight toward it, and so leaves that as it was.
		_, toward := observed(t, env.Tracking(g), env.Scaling{}, start, 0.5, 0.5, 0.5)
		_, after := observed(t, env.Tracking(g), env.Scaling{}, start, 0.5+toward[3]/2, 0.5+toward[4]/2, 0.5+toward[5]/2)
		require.Equal(t, slices.Concat(toward[3:], toward[3:]), after, "symmetry %d", symmetry)
		require.Equal(t, float32(1), toward[3]*toward[3]+toward[4]*toward[4]+toward[5]*toward[5])
	}
	_, vector := observed(t, env.Exploring(g), env.Scaling{}, env.Start{Voxel: c.Start}, 0.5, 0.5, 0.75)
	assert.Equal(t, []float32{0, 0, 1, 0, 0, 0}, vector)
}

func TestATermSeesThePreviousMove(t *testing.T) {
	straight := env.Term{Name: "straight", Value: func(m env.Move) (*G.Node, error) {
		s := expr.In(m.Offset.Graph())
		return s.Wrap(m.Offset).Unit().Dot(s.Wrap(m.Previous).Unit()).Node, s.Err()
	}}
	c := tube()
	_, runner := newRunner(t, env.Tracking(env.Default().Geometry), env.Options{Lanes: 1, Terms: []env.Term{straight}}, c)
	for range 2 { // a reset forgets it
		_, err := runner.Reset(env.Start{Voxel: c.Start})
		require.NoError(t, err)
		for _, step := range []struct {
			action []float32
			cosine float64
		}{{[]float32{0.5, 0.5, 1}, 0}, {[]float32{0.5, 0.5, 0.75}, 1}, {[]float32{0.5, 0.625, 0.375}, -math.Sqrt2 / 2}} {
			result, err := runner.Step(step.action)
			require.NoError(t, err)
			assert.InDelta(t, step.cosine, result.Terms["straight"][0], 1e-6)
		}
	}
}
