package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

func TestANodeThatWasNotKeptSaysSo(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	inner := G.Must(G.Neg(x))
	G.WithName("inner")(inner)
	y := G.Must(G.Square(inner))
	unused := G.Must(G.Cube(x))
	differentiate(t, y, x)
	p := run(t, x.Graph(), graph.Only(y))

	const message = `the value of node "inner" was not kept: give the node to graph.Keep`
	v := inner.Value()
	assert.Equal(t, message, fmt.Sprintf("%.3f", v))
	assert.EqualError(t, graph.DataOf(v).(error), message)
	assert.Equal(t, []any{tensor.Shape{2}, 2, f32}, []any{v.Shape(), v.Size(), v.Dtype()})
	assert.IsType(t, v, unused.Value())
	gradient, err := x.Grad()
	require.NoError(t, err)
	assert.IsType(t, v, gradient)
	assert.NotPanics(t, func() { x.Graph().Clone() })

	require.NoError(t, G.Let(x, v))
	assert.EqualError(t, p.RunAll(), `input "x": `+message)
}

func TestAnOutdatedValueDoesNotStay(t *testing.T) {
	g, value := G.NewGraph(), vector(1, 2)
	x := graph.Input(g, "x", value)
	inner, other := G.Must(G.Cube(x)), G.Must(G.Abs(x))
	y := G.Must(G.Neg(inner))
	var read G.Value
	G.Read(inner, &read)
	keeping, passing := compile(t, g), compile(t, g, graph.Only(y))
	onTape := func() error { g.UnbindAllNonInputs(); return runOnTape(g, G.TraceExec()) }
	for _, earlier := range []func() error{keeping.RunAll, onTape, keeping.RunAll} {
		read = nil
		require.NoError(t, G.Let(x, vector(1, 2)))
		require.NoError(t, earlier())
		require.Equal(t, []float64{1, 8}, elements(inner.Value()))
		require.Equal(t, []float64{1, 8}, elements(read))
		unneeded := elements(other.Value())

		require.NoError(t, G.Let(x, vector(3, 4)))
		require.NoError(t, passing.RunAll())
		assert.Equal(t, []float64{-27, -64}, elements(y.Value()))
		assert.IsType(t, &graph.NotKept{}, inner.Value())
		assert.IsType(t, &graph.NotKept{}, read)
		assert.Equal(t, unneeded, elements(other.Value()))
	}
}

func TestKeepingANodeFillsItsRead(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	inner := G.Must(G.Cube(x))
	var read G.Value
	G.Read(inner, &read)
	run(t, x.Graph(), graph.Only(G.Must(G.Neg(inner))), graph.Keep(inner))
	assert.Equal(t, []float64{1, 8}, elements(read))
}

func TestEveryNodeCanBeKept(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	inner := G.Must(G.Cube(x))
	differentiate(t, G.Must(G.Square(inner)), x)
	run(t, x.Graph(), graph.Keep(x.Graph().AllNodes()...))
	assert.Equal(t, []float64{2, 16}, gradientOf(t, inner))
}
