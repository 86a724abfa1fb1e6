package ops

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/work"
)

// Short names for what every op's definition uses.
type (
	builder = graph.Builder
	value   = graph.Value
)

var (
	f32 = tensor.Float32
	i32 = tensor.Int32
)

// An input is a node that a caller gave, with what an error calls it.
type input struct {
	name string
	node *G.Node
}

func numbered(name string, nodes []*G.Node) []input {
	inputs := make([]input, len(nodes))
	for i, n := range nodes {
		inputs[i] = input{fmt.Sprint(name, " ", i), n}
	}
	return inputs
}

// withOptional appends the last input unless its node is nil.
func withOptional(inputs []input, last input) []input {
	if last.node == nil {
		return inputs
	}
	return append(inputs, last)
}

// nodesOf returns the nodes of an op's inputs, or an error that names the first missing one.
func nodesOf(op string, inputs []input) ([]*G.Node, error) {
	nodes := make([]*G.Node, len(inputs))
	for i, in := range inputs {
		if in.node == nil || in.node.Graph() == nil && in.node.Value() == nil {
			return nil, fmt.Errorf("%s: no node was given for %s", op, in.name)
		}
		nodes[i] = in.node
	}
	return nodes, nil
}

func apply(op graph.Op, inputs ...input) (*G.Node, error) {
	nodes, err := nodesOf(op.Name, inputs)
	if err != nil {
		return nil, err
	}
	return graph.Apply(op, nodes...)
}

// constantOp applies an op that has no gradient.
func constantOp(name string, lower func(b *builder, in []value) value, inputs ...input) (*G.Node, error) {
	return apply(graph.Op{Name: name, Lower: lower}, inputs...)
}

// gradientOp applies the op that computes a gradient, which has none of its own.
func gradientOp(name string, lower func(b *builder, in []value) value, nodes ...*G.Node) (*G.Node, error) {
	return graph.Apply(graph.Op{Name: name, Lower: lower}, nodes...)
}

// launch calls a kernel that has one output.
func launch(b *builder, k graph.Kernel, out graph.Type, in ...value) value {
	return b.Call(graph.Call{Kernel: k, In: in, Out: []graph.Type{out}})[0]
}

func of(dtype tensor.Dtype, shape ...int) graph.Type { return graph.Type{Dtype: dtype, Shape: shape} }

func workspace(floats int) graph.Type { return of(f32, max(floats, 1)) }

func floats(b graph.Buffer) []float32 { return graph.Data[float32](b) }
func ints(b graph.Buffer) []int32     { return graph.Data[int32](b) }

// optionalFloats returns buffer i, or nil if there are not that many.
func optionalFloats(buffers []graph.Buffer, i int) []float32 {
	if i >= len(buffers) {
		return nil
	}
	return floats(buffers[i])
}

// forEach is a kernel's single loop over n items, each of which takes about the given time.
func forEach(n, nanos int, item func(i int)) []graph.Task {
	return []graph.Task{{Items: n, Cost: nanos, Run: func(_ []float32, lo, hi int) {
		for i := lo; i < hi; i++ {
			item(i)
		}
	}}}
}

func fromWork(tasks []work.Task) []graph.Task {
	converted := make([]graph.Task, len(tasks))
	for i, t := range tasks {
		converted[i] = graph.Task(t)
	}
	return converted
}
