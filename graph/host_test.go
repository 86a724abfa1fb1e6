package graph_test

import (
	"context"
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

// checkStateAfterAFailedCall demands that the host sees what the runs before an error wrote, and can write it again.
func checkStateAfterAFailedCall(t *testing.T, on graph.Option) {
	lost := errors.New("the line is dead")
	for name, call := range map[string]func(*graph.Program) error{
		"Run":     func(p *graph.Program) error { return p.Run(t.Context(), 2) },
		"Profile": func(p *graph.Program) error { return errorOf(p.Profile(t.Context(), 2)) },
	} {
		g, value := G.NewGraph(), vector(1)
		s := state(g, value)
		assign(s, onHost(s, func(data []float32) error {
			if data[0] == 2 {
				return lost
			}
			return addOne(data)
		}))
		p := compile(t, g, on)
		require.ErrorIs(t, call(p), lost, name)
		assert.Equal(t, []float64{2}, elements(value), name)

		graph.DataOf(value).([]float32)[0] = 10
		require.NoError(t, call(p), name)
		assert.Equal(t, []float64{12}, elements(value), name)
	}

	g, value := G.NewGraph(), vector(2)
	s := state(g, value)
	mapped(graph.Log, assign(s, mapped(graph.Sub, s, number(1))))
	require.ErrorContains(t, compile(t, g, on, graph.CheckFinite()).Run(t.Context(), 5), "gave -Inf")
	assert.Equal(t, []float64{0}, elements(value))
}

func TestAFailedCallLeavesItsStateWithTheHost(t *testing.T) { checkStateAfterAFailedCall(t, nil) }

func checkContextBetweenStepsOnTheHost(t *testing.T, on graph.Option) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	g, calls := G.NewGraph(), 0
	onHost(graph.Input(g, "x", vector(1)), func([]float32) error { calls++; cancel(); return nil })
	assert.ErrorIs(t, compile(t, g, on).Run(ctx, 100), context.Canceled)
	assert.Equal(t, 1, calls)
}

func TestTheContextIsCheckedBetweenStepsOnTheHost(t *testing.T) {
	checkContextBetweenStepsOnTheHost(t, nil)
}
