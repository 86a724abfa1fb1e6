package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/clew/clew/graph"
)

// launchesOf describes each launch of a program as its steps × its group's rows.
func launchesOf(p *graph.Program) (launches []string) {
	steps := 0
	for _, s := range p.Explain().Steps {
		if steps++; s.Launches > 0 {
			launches, steps = append(launches, ""), 1
		}
		launches[len(launches)-1] = fmt.Sprint(steps, "×", s.GroupRows)
	}
	return launches
}

func TestGroups(t *testing.T) {
	const rows = 1500 // too many for a group of one row
	sumOfRow := func(x *G.Node) *G.Node { return reshape(reduce(graph.Add, x, 1), rows, 1) }
	for name, c := range map[string]struct {
		build    func(x *G.Node) *G.Node // x: a state of (rows, 4)
		launches []string
	}{
		"formulas and sums of rows": {func(x *G.Node) *G.Node {
			y := mapped(graph.Abs, x)
			return mapped(graph.Div, y, sumOfRow(y))
		}, []string{"3×1500"}},
		"columns that are cut and joined": {func(x *G.Node) *G.Node {
			y := mapped(graph.Neg, x)
			return concat(1, sumOfRow(y), slice(y, 1, 1, 3))
		}, []string{"4×1500"}},
		"a write after a read of the row": {func(x *G.Node) *G.Node {
			return assign(x, mapped(graph.Sub, x, sumOfRow(x)))
		}, []string{"2×1500"}},
		"a read of another row": {func(x *G.Node) *G.Node {
			y := mapped(graph.Neg, x)
			return mapped(graph.Add, y, slice(y, 0, 7, 8))
		}, []string{"1×0", "1×0"}},
		"a write after a read of another row": {func(x *G.Node) *G.Node {
			y := sumOfRow(mapped(graph.Add, x, slice(x, 0, 7, 8)))
			return assign(x, y)
		}, []string{"2×1500", "1×0"}},
		"a view whose rows are the array's columns": {func(x *G.Node) *G.Node {
			return mapped(graph.Abs, reshape(slice(reshape(mapped(graph.Neg, x), 4, rows), 0, 1, 2), rows, 1))
		}, []string{"1×0", "1×0"}},
		"a sum over a small batch": {func(x *G.Node) *G.Node {
			y := mapped(graph.Abs, slice(x, 0, 0, 100))
			return mapped(graph.Div, y, reshape(reduce(graph.Max, y), 1, 1))
		}, []string{"3×1"}},
		"a sum after much work on the rows": {func(x *G.Node) *G.Node {
			y := mapped(graph.Abs, slice(x, 0, 0, 1000))
			y = mapped(graph.Div, y, reshape(reduce(graph.Max, y, 1), 1000, 1))
			for range 8 {
				y = mapped(graph.Neg, y)
			}
			return mapped(graph.Div, y, reshape(reduce(graph.Max, y), 1, 1))
		}, []string{"3×1000", "2×1"}},
	} {
		values := func(options ...graph.Option) (*graph.Program, []float64) {
			g := G.NewGraph()
			result := c.build(state(g, valueOf(f32, random(1, -4, 4, rows, 4))))
			p := run(t, g, options...)
			require.NoError(t, p.RunAll())
			return p, elements(result.Value())
		}
		_, want := values(graph.NoFusion())
		p, got := values()
		assert.Equal(t, c.launches, launchesOf(p), name)
		assert.Equal(t, -1, firstDifference(want, got, true), name)
	}
}

// These shapes make groups of many rows, which threads and blocks take out of step.
func TestRandomBatchesMatchAFunctionalEvaluation(t *testing.T) {
	const runs = 2
	device := testDevice
	if device == nil {
		device = graph.NewCPU(3)
		defer device.Close()
	}
	batched := 0
	rapid.Check(t, func(t *rapid.T) {
		g, r := drawGraph(t, [][]int{{17, 17, 17}, {24, 12, 16}, {6, 6, 6}})
		last := []int{len(r.terms) - 1}
		p, err := graph.Compile(g, graph.On(device), graph.AllowCopies())
		require.NoError(t, err)
		for _, s := range p.Explain().Steps {
			batched += int(truth(s.GroupRows > 1))
		}
		require.Equal(t, -1, firstDifference(r.expect(last, runs), r.observe(p, last, runs), false))
	})
	assert.Greater(t, batched, 50)
}
