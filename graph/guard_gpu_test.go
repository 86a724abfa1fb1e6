//go:build gpu

package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/gputest"
)

// One branch is a product, which stands alone, and the other a sum in a group.
func TestGPUOnlyTheChosenBranchRuns(t *testing.T) {
	const n = 8
	g, rows := G.NewGraph(), counting(n, n)
	x, clock := input(g, f32, rows), state(g, vector(0))
	squared := apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.MatMul(in[0], in[0]) }, x)
	sums := reshape(reduce(graph.Add, x, 1), n, 1)
	chosen := mapped(graph.Select, mapped(graph.Less, clock, number(1)), squared, sums)
	assign(clock, mapped(graph.Add, clock, number(1)))

	p := compile(t, g, graph.On(gputest.Device(t)))
	const always = 1 + 4 + 4*n*n // the condition, the clock and the result
	for _, want := range []struct {
		corner float64
		stored int
	}{{1120, always + 4*n*n}, {28, always + 4*n}} {
		before := cudasim.StoredBytes()
		require.NoError(t, p.RunAll())
		assert.Equal(t, want.corner, elements(chosen.Value())[0])
		if cudasim.Active() {
			assert.Equal(t, want.stored, cudasim.StoredBytes()-before)
		}
	}
}
