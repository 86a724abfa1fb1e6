package graph

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/plan"
)

// A Value is a tensor while a graph is being compiled: a dtype, a shape, and a view of memory that will
// exist when the program runs. Reshaping, transposing, slicing and broadcasting change only the view.
type Value struct{ view plan.Value }

// Dtype returns the type of the value's elements.
func (v Value) Dtype() tensor.Dtype { return v.view.Dtype() }

// Shape returns the value's shape, which is empty for a scalar.
func (v Value) Shape() []int { return v.view.CloneShape() }

// Size returns the number of elements.
func (v Value) Size() int { return v.view.Size() }

// Contiguous reports whether the elements lie in memory in C order, so that a kernel can read them with no copy.
func (v Value) Contiguous() bool { return v.view.Contiguous() }

func valuesOf(views []plan.Value) []Value {
	return mapped(views, func(v plan.Value) Value { return Value{v} })
}

func viewsOf(values []Value) []plan.Value {
	return mapped(values, func(v Value) plan.Value { return v.view })
}

func mapped[From, To any](all []From, f func(From) To) []To {
	result := make([]To, len(all))
	for i, x := range all {
		result[i] = f(x)
	}
	return result
}
