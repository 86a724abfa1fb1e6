package expr

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// Gorgonia has these ops too, but drops axes of length 1, which makes a batch of one a special case, and takes
// few dtypes besides floats.

// Shape returns the shape of x, or nil after an error.
func (x X) Shape() []int {
	if x.Node == nil {
		return nil
	}
	return slices.Clone(x.Node.Shape())
}

type lowering = func(b *graph.Builder, v graph.Value) graph.Value

// linear applies an op of one input whose gradient, if it has one, depends on the output's gradient alone.
func (x X) linear(name string, forward, backward lowering) X {
	opOf := func(name string, lower lowering) graph.Op {
		return graph.Op{Name: name, Lower: func(b *graph.Builder, in []graph.Value) graph.Value { return lower(b, in[0]) }}
	}
	op := opOf(name, forward)
	if backward != nil {
		op.Grad = func(_ int, _ []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return graph.Apply(opOf(name+"Grad", backward), grad)
		}
	}
	return x.scope.Of(graph.Apply(op, x.Node))
}

// Reshape gives x another shape.
func (x X) Reshape(shape ...int) X {
	return x.linear("Reshape",
		func(b *graph.Builder, v graph.Value) graph.Value { return b.Reshape(v, shape...) },
		func(b *graph.Builder, v graph.Value) graph.Value { return b.Reshape(v, x.Shape()...) })
}

// Expand adds n axes of length 1 at the end, so that x broadcasts along them.
func (x X) Expand(n int) X { return x.Reshape(append(x.Shape(), slices.Repeat([]int{1}, n)...)...) }

// Broadcast repeats x to fill a shape. It has no gradient.
func (x X) Broadcast(shape ...int) X {
	return x.linear("Broadcast", func(b *graph.Builder, v graph.Value) graph.Value { return b.Broadcast(v, shape...) }, nil)
}

// Slice returns the part of x from start up to end along one axis.
func (x X) Slice(axis, start, end int) X {
	if shape := x.Shape(); axis >= 0 && axis < len(shape) && start == 0 && end == shape[axis] {
		return x
	}
	return x.linear("Slice",
		func(b *graph.Builder, v graph.Value) graph.Value { return b.Slice(v, axis, start, end) },
		func(b *graph.Builder, v graph.Value) graph.Value {
			parts := []graph.Value{v}
			zeros := func(n int) graph.Value {
				shape := x.Shape()
				shape[axis] = n
				return b.Broadcast(b.Scalar(v.Dtype(), 0), shape...)
			}
			if start > 0 {
				parts = slices.Insert(parts, 0, zeros(start))
			}
			if rest := x.Shape()[axis] - end; rest > 0 {
				parts = append(parts, zeros(rest))
			}
			return b.Concat(axis, parts...)
		})
}

// Concat joins parts along one axis.
func (s *Scope) Concat(axis int, parts ...X) X {
	if len(parts) == 1 {
		return s.Wrap(parts[0].Node)
	}
	return s.Of(graph.Apply(graph.Op{
		Name:  "Concat",
		Lower: func(b *graph.Builder, in []graph.Value) graph.Value { return b.Concat(axis, in...) },
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			start, own := 0, In(s.Graph)
			for _, before := range in[:i] {
				start += before.Shape()[axis]
			}
			return own.Wrap(grad).Slice(axis, start, start+in[i].Shape()[axis]).Node, own.Err()
		},
	}, Nodes(parts...)...))
}

// Columns returns x[:, start:end] of a matrix.
func (x X) Columns(start, end int) X { return x.Slice(1, start, end) }

// Column returns x[:, i] of a matrix.
func (x X) Column(i int) X {
	if x.Node == nil {
		return x
	}
	return x.Columns(i, i+1).Reshape(x.Shape()[0])
}

// Stack returns vectors of one length as the columns of a matrix. It has no gradient.
func (s *Scope) Stack(columns ...X) X {
	return s.Of(graph.Apply(graph.Op{Name: "Stack", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
		parts := make([]graph.Value, len(in))
		for i, v := range in {
			parts[i] = b.Reshape(v, v.Size(), 1)
		}
		return b.Concat(1, parts...)
	}}, Nodes(columns...)...))
}

// Fold reduces one axis with Min, Max, And or Or. It has no gradient.
func (x X) Fold(fn graph.Fn, axis int) X {
	return x.linear("Fold"+fn.String(), func(b *graph.Builder, v graph.Value) graph.Value { return b.Reduce(fn, v, axis) }, nil)
}

// Sum adds along one axis.
func (x X) Sum(axis int) X {
	return x.linear("Sum",
		func(b *graph.Builder, v graph.Value) graph.Value { return b.Reduce(graph.Add, v, axis) },
		func(b *graph.Builder, v graph.Value) graph.Value {
			return b.Broadcast(b.Reshape(v, slices.Insert(v.Shape(), axis, 1)...), x.Shape()...)
		})
}

// Total adds all the elements.
func (x X) Total() X { return x.Reshape(x.size()).Sum(0) }

// Mean averages all the elements.
func (x X) Mean() X { return x.Total().Div(x.size()) }

func (x X) size() int { return max(tensor.Shape(x.Shape()).TotalSize(), 1) }
