package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// counters has a state that is written twice, one that is written once, and a result that needs neither write.
type counters struct {
	twice, once                  G.Value
	first, second, other, result *G.Node
}

func newCounters() counters {
	g, c := G.NewGraph(), counters{twice: vector(0), once: vector(0)}
	a, b := state(g, c.twice), state(g, c.once)
	c.first = bump(a)
	c.second = assign(c.first, mapped(graph.Add, c.first, number(10)))
	c.other, c.result = bump(b), mapped(graph.Add, b, number(100))
	return c
}

func TestEveryWriteRunsUnlessItIsDropped(t *testing.T) {
	type options = []graph.Option
	for name, c := range map[string]struct {
		options     func(c counters) options
		twice, once float64 // after two runs
	}{
		"nothing listed":   {func(counters) options { return options{graph.Only()} }, 22, 2},
		"a result listed":  {func(c counters) options { return options{graph.Only(c.result)} }, 22, 2},
		"a write listed":   {func(c counters) options { return options{graph.Only(c.other)} }, 22, 2},
		"one dropped":      {func(c counters) options { return options{graph.Only(c.result), graph.Drop(c.other)} }, 22, 0},
		"a chain dropped":  {func(c counters) options { return options{graph.Only(c.result), graph.Drop(c.second)} }, 0, 2},
		"half of a chain":  {func(c counters) options { return options{graph.Only(c.first), graph.Drop(c.second)} }, 2, 2},
		"dropped, no Only": {func(c counters) options { return options{graph.Drop(c.second), graph.Drop(c.other)} }, 0, 0},
	} {
		n := newCounters()
		assert.NoError(t, run(t, n.result.Graph(), c.options(n)...).RunAll())
		assert.Equal(t, []float64{c.twice, c.once}, append(elements(n.twice), elements(n.once)...), name)
	}
}

func TestOneGraphGivesAProgramForEachOfTwoWrites(t *testing.T) {
	g, value := G.NewGraph(), vector(5)
	s := state(g, value)
	step, reset := bump(s), assign(s, number(0))
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.Only(step))), "leave one out with Drop")
	run(t, g, graph.Drop(reset))
	assert.Equal(t, []float64{6}, elements(value))
	run(t, g, graph.Drop(step))
	assert.Equal(t, []float64{0}, elements(value))
}

func TestAWrongDropIsRefused(t *testing.T) {
	c := newCounters()
	g := c.result.Graph()
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.Drop(c.first))), "another write depends on it")
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.Only(c.other), graph.Drop(c.other))), "depends on it")
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.Drop(c.result))), "writes no state")
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.Drop(nil))), "is nil or belongs to another graph")
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.Drop(newCounters().other))), "is nil or belongs to another graph")
}
