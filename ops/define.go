package ops

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/work"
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

// constantOp applies an op that has no gradient.
func constantOp(name string, lower func(b *builder, in []value) value, inputs ...*G.Node) (*G.Node, error) {
	return graph.Apply(graph.Op{Name: name, Lower: lower}, inputs...)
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

// withOptional appends the last node unless it is nil.
func withOptional(nodes []*G.Node, last *G.Node) []*G.Node {
	if last == nil {
		return nodes
	}
	return append(nodes, last)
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
