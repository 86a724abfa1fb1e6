package lanes

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// The other kernels are tested together, against a plain tracker, in package track.

func checkPrefixSums(t *testing.T, options ...graph.Option) {
	for _, n := range []int{1, 7, tileValues - 1, tileValues, tileValues + 1, (blockThreads+1)*tileValues + 3} {
		values, want := make([]int32, n), make([]int64, n+1)
		for i := range values {
			values[i] = rand.Int32N(math.MaxInt32) // the sums pass 32 bits
			want[i+1] = want[i] + int64(values[i])
		}
		g := G.NewGraph()
		sums, err := apply("PrefixSum", func(b *graph.Builder, in []graph.Value) graph.Value { return prefixSum(b, in[0]) },
			graph.Input(g, "values", tensor.New(tensor.WithShape(n), tensor.WithBacking(values))))
		require.NoError(t, err)
		program, err := graph.Compile(g, options...)
		require.NoError(t, err)
		require.NoError(t, program.RunAll())
		require.Equal(t, want, graph.DataOf(sums.Value()), "%d values", n)
		require.NoError(t, program.Close())
	}
}

func TestPrefixSums(t *testing.T) { checkPrefixSums(t) }
