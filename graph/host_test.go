package graph_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

func onHost(x *G.Node, change func([]float32) error) *G.Node {
	return named("Visit", func(b *graph.Builder, in []graph.Value) graph.Value {
		return b.OnHost(in[0], "to be seen", func(data graph.Buffer) error { return change(graph.Data[float32](data)) })
	}, x)
}

func addOne(data []float32) error {
	for i := range data {
		data[i]++
	}
	return nil
}

// visiting returns a graph in which every run turns each element s of a state into 3(2s + 1) + 1.
func visiting(value G.Value) *G.ExprGraph {
	g := G.NewGraph()
	s := state(g, value)
	assign(s, onHost(mapped(graph.Mul, onHost(mapped(graph.Add, s, s), addOne), number(3)), addOne))
	return g
}

func checkOnHost(t *testing.T, on graph.Option) {
	value := vector(0, 1)
	p := compile(t, visiting(value), on)
	require.NoError(t, p.Run(t.Context(), 2))
	assert.Equal(t, []float64{28, 64}, elements(value))
	_, err := p.Profile(t.Context(), 1)
	require.NoError(t, err)
	assert.Equal(t, []float64{172, 388}, elements(value))

	_, err = graph.Compile(visiting(value), on, graph.Strict(), graph.Resident())
	assert.Regexp(t, `a wait is forbidden by Strict: Visit.*in every run.* to be seen`, err)

	// The input is left as it was, also when it is a slice and the host step is all there is.
	g, whole := G.NewGraph(), vector(1, 2, 3)
	part := onHost(slice(graph.Input(g, "x", whole), 0, 1, 3), addOne)
	run(t, g, on)
	assert.Equal(t, [][]float64{{3, 4}, {1, 2, 3}}, [][]float64{elements(part.Value()), elements(whole)})

	g, lost := G.NewGraph(), errors.New("the line is dead")
	onHost(graph.Input(g, "x", whole), func([]float32) error { return lost })
	err = compile(t, g, on).RunAll()
	assert.ErrorIs(t, err, lost)
	assert.ErrorContains(t, err, "Visit")
}

func TestOnHostChangesAValueInEveryRun(t *testing.T) {
	checkOnHost(t, nil)
	r := compile(t, visiting(vector(0, 1))).Report()
	assert.Equal(t, []int{2, 2}, []int{r.HostSyncs, r.HostTransfers})
}

// Other processes wait for the step, whatever the condition is in this one.
func TestNoSelectSkipsAStepOnTheHost(t *testing.T) {
	g, calls := G.NewGraph(), 0
	x := graph.Input(g, "x", vector(1, 2))
	never := mapped(graph.Less, reduce(graph.Add, x), number(0))
	mapped(graph.Select, never, onHost(x, func([]float32) error { calls++; return nil }), x)
	run(t, g)
	assert.Equal(t, 1, calls)
}
