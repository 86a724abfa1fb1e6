package graph

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/plan"
)

// A Builder records what ops lower to. Its methods check their arguments; a failed check ends the lowering,
// and Apply or Compile returns it as an error.
type Builder struct{ inner *plan.Builder }

// Check fails the lowering with the given message unless ok.
func (b *Builder) Check(ok bool, format string, args ...any) { b.inner.Check(ok, format, args...) }

// Expect checks that v, called name in the error, has the dtype and shape. An axis of -1 may have any length.
// It returns v's shape.
func (b *Builder) Expect(name string, v Value, dtype tensor.Dtype, shape ...int) []int {
	return b.inner.Expect(name, v.view, dtype, shape...)
}

// Const returns a tensor that no run changes. The program reads t's own memory, so do not change it either.
func (b *Builder) Const(t *tensor.Dense) Value { return Value{b.inner.Constant(t)} }

// Scalar returns x as a constant of the given dtype.
func (b *Builder) Scalar(dtype tensor.Dtype, x float64) Value { return Value{b.inner.Scalar(dtype, x)} }

// Reshape returns v's elements, in C order, with another shape.
func (b *Builder) Reshape(v Value, shape ...int) Value {
	return Value{b.inner.Reshape(v.view, shape...)}
}

// Transpose returns v with axis order[i] as its axis i.
//
// No data moves until a kernel needs the value contiguous. Transposes that undo each other cancel, also across
// elementwise functions, so an op can keep its own layout from one node to the next.
func (b *Builder) Transpose(v Value, order ...int) Value {
	return Value{b.inner.Transpose(v.view, order...)}
}

// Slice returns indices start to end-1 along one axis, which it keeps.
func (b *Builder) Slice(v Value, axis, start, end int) Value {
	return Value{b.inner.Slice(v.view, axis, start, end)}
}

// Broadcast repeats v to fill a shape, by NumPy's rule: axes are matched from the last, and one of length 1 stretches.
func (b *Builder) Broadcast(v Value, shape ...int) Value {
	return Value{b.inner.Broadcast(v.view, shape...)}
}

// Concat joins values along an axis.
func (b *Builder) Concat(axis int, values ...Value) Value {
	return Value{b.inner.Concat(axis, viewsOf(values)...)}
}

// Map applies an elementwise function to operands, which broadcast against each other.
// The compiler fuses chains of them into one launch.
func (b *Builder) Map(fn Fn, operands ...Value) Value {
	return Value{b.inner.Map(elementwise.Fn(fn), viewsOf(operands)...)}
}

// Cast converts v to another dtype. Floats become integers by rounding toward zero and saturating, with NaN
// as 0. Anything but 0 is true, and true is 1.
func (b *Builder) Cast(v Value, dtype tensor.Dtype) Value { return Value{b.inner.Cast(v.view, dtype)} }

// Reduce folds v along the given axes, which it drops, with Add, Min, Max, And or Or. With no axes it folds
// them all. The order of folding depends on the shape alone.
func (b *Builder) Reduce(fn Fn, v Value, axes ...int) Value {
	return Value{b.inner.Reduce(elementwise.Fn(fn), v.view, axes...)}
}

// MatMul returns the product of two matrices, plus an optional bias that is added to every row.
// A transposed operand costs nothing.
func (b *Builder) MatMul(x, y Value, bias ...Value) Value {
	return Value{b.inner.MatMul(x.view, y.view, viewsOf(bias)...)}
}

// Assign overwrites a version of state with v, which broadcasts to it, and returns the next version.
func (b *Builder) Assign(state, v Value) Value { return Value{b.inner.Assign(state.view, v.view)} }

// Call launches a kernel. It returns the next version of each of c.State, followed by each of c.Out.
func (b *Builder) Call(c Call) []Value {
	b.Check(c.Kernel != nil, "a call has no kernel")
	out := mapped(c.Out, func(t Type) plan.Type { return plan.Type(t) })
	return valuesOf(b.inner.Call(plan.Call{Kernel: wrapped(c.Kernel), In: viewsOf(c.In), State: viewsOf(c.State), Out: out}))
}

// OnHost returns v as change leaves it. In the middle of every run that needs the result, the program waits for v and
// calls change with a copy of it on the host. Use it for what no kernel can do, such as talking to another process.
// No Select skips it. change must neither keep the buffer nor use the device. Its error ends the call, and state then
// holds whatever had been written before.
//
// Explain lists its transfers and its wait, with the given purpose, such as "to be added over 2 ranks". Strict
// forbids it.
func (b *Builder) OnHost(v Value, purpose string, change func(Buffer) error) Value {
	b.Check(change != nil, "OnHost has no function")
	return Value{b.inner.OnHost(v.view, purpose, func(data []byte) error { return change(Buffer{data}) })}
}
