package ops

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// Map applies an elementwise function. Unlike Gorgonia's own, it takes integers and bools, and broadcasts by
// NumPy's rule over any number of axes. Where Min or Max has a tie, the first operand gets the gradient.
// Trigamma, ReLUGrad and GELUGrad have no gradient, and graph.Grad through them is an error.
func Map(fn graph.Fn, operands ...*G.Node) (*G.Node, error) {
	return apply(graph.Op{
		Name:  fn.String(),
		Lower: func(b *builder, in []value) value { return b.Map(fn, in...) },
		Grad: func(i int, in []*G.Node, out, grad *G.Node) (*G.Node, error) {
			return gradientOp(fn.String()+"Grad", func(b *builder, v []value) value {
				return sumTo(b, backward(b, fn, i, v[2:], v[0], v[1]), v[2+i].Shape())
			}, append([]*G.Node{out, grad}, in...)...)
		},
	}, numbered("operand", operands)...)
}

// ReLU returns max(x, 0).
func ReLU(x *G.Node) (*G.Node, error) { return Map(graph.ReLU, x) }

// GELU returns x times the normal distribution function at x.
func GELU(x *G.Node) (*G.Node, error) { return Map(graph.GELU, x) }

// Select returns yes where the condition holds and no elsewhere. All three broadcast.
// What the other operand holds, NaN included, has no effect.
func Select(condition, yes, no *G.Node) (*G.Node, error) {
	return Map(graph.Select, condition, yes, no)
}

// Cast converts x to another dtype. Floats become integers by rounding toward zero and saturating, with NaN
// as 0. Anything but 0 is true, and true is 1.
func Cast(x *G.Node, dtype tensor.Dtype) (*G.Node, error) {
	if dtype.Type == nil {
		return nil, errors.New("Cast: no dtype was given")
	}
	return apply(graph.Op{
		Name:  "Cast",
		Lower: func(b *builder, in []value) value { return b.Cast(in[0], dtype) },
		Grad:  func(_ int, in []*G.Node, _, grad *G.Node) (*G.Node, error) { return Cast(grad, in[0].Dtype()) },
	}, input{"x", x})
}

// algebra writes elementwise formulas in one dtype.
type algebra struct {
	*builder
	dtype tensor.Dtype
}

func (a algebra) number(x float64) value { return a.Scalar(a.dtype, x) }
func (a algebra) add(x, y value) value   { return a.Map(graph.Add, x, y) }
func (a algebra) sub(x, y value) value   { return a.Map(graph.Sub, x, y) }
func (a algebra) mul(x, y value) value   { return a.Map(graph.Mul, x, y) }
func (a algebra) div(x, y value) value   { return a.Map(graph.Div, x, y) }

// backward returns the gradient of operand i, in the shape of the output y, given y's gradient.
func backward(b *builder, fn graph.Fn, i int, x []value, y, dy value) value {
	a := algebra{b, y.Dtype()}
	zero, one := a.number(0), a.number(1)
	pick := func(first, second value) value { return []value{first, second}[i] }
	gate := func(condition value, open bool) value {
		if open {
			return b.Map(graph.Select, condition, dy, zero)
		}
		return b.Map(graph.Select, condition, zero, dy)
	}

	switch fn {
	case graph.Sign, graph.Floor, graph.Ceil, graph.Round:
		return b.Broadcast(zero, y.Shape()...)
	case graph.Neg:
		return b.Map(graph.Neg, dy)
	case graph.Abs:
		return a.mul(dy, b.Map(graph.Sign, x[0]))
	case graph.Sqrt:
		return a.div(dy, a.add(y, y))
	case graph.Exp:
		return a.mul(dy, y)
	case graph.Expm1:
		return a.mul(dy, a.add(y, one))
	case graph.Log:
		return a.div(dy, x[0])
	case graph.Log1p:
		return a.div(dy, a.add(x[0], one))
	case graph.Sin:
		return a.mul(dy, b.Map(graph.Cos, x[0]))
	case graph.Cos:
		return b.Map(graph.Neg, a.mul(dy, b.Map(graph.Sin, x[0])))
	case graph.Tanh:
		return a.mul(dy, a.sub(one, a.mul(y, y)))
	case graph.Sigmoid:
		return a.mul(dy, a.mul(y, a.sub(one, y)))
	case graph.Softplus:
		return a.mul(dy, b.Map(graph.Sigmoid, x[0]))
	case graph.ReLU:
		return b.Map(graph.ReLUGrad, y, dy)
	case graph.GELU:
		return b.Map(graph.GELUGrad, x[0], dy)
	case graph.LogGamma:
		return a.mul(dy, b.Map(graph.Digamma, x[0]))
	case graph.Digamma:
		return a.mul(dy, b.Map(graph.Trigamma, x[0]))
	case graph.Add:
		return dy
	case graph.Sub:
		return pick(dy, b.Map(graph.Neg, dy))
	case graph.Mul:
		return a.mul(dy, x[1-i])
	case graph.Div:
		return a.div(pick(dy, b.Map(graph.Neg, a.mul(dy, y))), x[1])
	case graph.Pow:
		// x⁰ and 0ʸ are flat, where the formulas would give 0·∞.
		slope := pick(a.mul(x[1], b.Map(graph.Pow, x[0], a.sub(x[1], one))), a.mul(y, b.Map(graph.Log, x[0])))
		return a.mul(dy, b.Map(graph.Select, b.Map(graph.Equal, x[1-i], zero), zero, slope))
	case graph.Min:
		return gate(b.Map(graph.LessEqual, x[0], x[1]), i == 0)
	case graph.Max:
		return gate(b.Map(graph.LessEqual, x[1], x[0]), i == 0)
	case graph.Select:
		return gate(x[0], i == 1)
	}
	b.Check(false, "%v has no gradient", fn)
	return value{}
}

// sumTo undoes a broadcast from shape, by summing.
func sumTo(b *builder, v value, shape []int) value {
	full := v.Shape()
	padded := append(slices.Repeat([]int{1}, len(full)-len(shape)), shape...)
	var axes []int
	for axis, size := range full {
		if size != padded[axis] {
			axes = append(axes, axis)
		}
	}
	if len(axes) > 0 {
		v = b.Reduce(graph.Add, v, axes...)
	}
	return b.Reshape(v, shape...)
}
