package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
)

func TestRanksSumNodesInOneExchange(t *testing.T) {
	rankstest.Run(t, 2, func(r *ranks.Group) {
		group, g, x := (*Group)(r), G.NewGraph(), float32(r.Rank())
		assert.Equal(t, group.Rank(), group.RankOnHost())
		matrix := graph.Input(g, "matrix", tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{1, 2, 3, 4, 5, x})))
		scalar := graph.Input(g, "scalar", G.NewF32(10+x))
		sums, err := group.Sum(scalar, G.Must(G.Transpose(matrix)))
		require.NoError(t, err)
		program, err := graph.Compile(g)
		require.NoError(t, err)
		defer program.Close()
		assert.Equal(t, []int{1, 1}, []int{program.Report().HostSyncs, program.Report().HostTransfers})

		for _, machine := range []G.VM{program, G.NewTapeMachine(g)} {
			require.NoError(t, machine.RunAll())
			assert.Equal(t, float32(21), graph.DataOf(sums[0].Value()))
			assert.Equal(t, []any{tensor.Shape{3, 2}, []float32{2, 8, 4, 10, 6, 1}}, []any{sums[1].Shape(), graph.DataOf(sums[1].Value())})
		}

		_, err = group.Sum(scalar, graph.Input(g, "wide", G.NewF64(1)))
		assert.EqualError(t, err, "AllReduce: node 1 is float64, but the first is float32")
		_, err = group.Sum(graph.Input(g, "count", G.NewI32(1)))
		assert.ErrorContains(t, err, "want float32 or float64")
	})
}
