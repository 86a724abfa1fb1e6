package cluster

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks"
)

// Sum returns each node's value added over the ranks, with the same bits on every rank. The nodes are all float32
// or all float64, and share one all-reduce on the host, which a program's Explain lists as transfers and a wait.
// In a group of one it returns the nodes themselves, and costs nothing.
//
// To average gradients, scale each rank's loss by its share of the batch, and sum them. No gradient flows back through
// an all-reduce.
func (g *Group) Sum(nodes ...*G.Node) ([]*G.Node, error) {
	if g.Size() == 1 || len(nodes) == 0 {
		return nodes, nil
	}
	all, err := graph.Apply(graph.Op{Name: "AllReduce", Lower: g.lowerSum}, nodes...)
	if err != nil {
		return nil, err
	}
	sums, end := make([]*G.Node, len(nodes)), 0
	for i, n := range nodes {
		shape, start := slices.Clone(n.Shape()), end
		size := max(shape.TotalSize(), 1)
		end += size
		sums[i], err = graph.Apply(graph.Op{Name: "Summed", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			return b.Reshape(b.Slice(in[0], 0, start, start+size), shape...)
		}}, all)
		if err != nil {
			return nil, err
		}
	}
	return sums, nil
}

func (g *Group) lowerSum(b *graph.Builder, in []graph.Value) graph.Value {
	dtype, flat := in[0].Dtype(), make([]graph.Value, len(in))
	b.Check(dtype == tensor.Float32 || dtype == tensor.Float64, "the nodes are %v, want float32 or float64", dtype)
	for i, v := range in {
		b.Check(v.Dtype() == dtype, "node %d is %v, but the first is %v", i, v.Dtype(), dtype)
		flat[i] = b.Reshape(v, v.Size())
	}
	return b.OnHost(b.Concat(0, flat...), fmt.Sprintf("to be added over %d ranks", g.Size()), func(data graph.Buffer) error {
		if dtype == tensor.Float32 {
			return ranks.Sum((*ranks.Group)(g), graph.Data[float32](data))
		}
		return ranks.Sum((*ranks.Group)(g), graph.Data[float64](data))
	})
}
