package plan

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/gemm"
	"github.com/clew/clew/internal/memory"
)

// Map applies an elementwise function to operands, which broadcast against each other.
func (b *Builder) Map(fn elementwise.Fn, operands ...Value) Value {
	b.Check(fn != elementwise.Convert && int(fn) < len(elementwise.Fns), "%d is not an elementwise function", fn)
	b.Check(len(operands) == elementwise.Fns[fn].Operands, "%v takes %d operands, not %d", fn, elementwise.Fns[fn].Operands, len(operands))
	alike := operands
	if fn == elementwise.Select {
		b.Check(operands[0].Dtype() == tensor.Bool, "the condition is %v, want bool", operands[0].Dtype())
		alike = operands[1:]
	}
	dtype := alike[0].Dtype()
	for _, v := range alike {
		b.Check(v.Dtype() == dtype, "%v of %v and %v: the dtypes differ", fn, dtype, v.Dtype())
	}
	b.Check(elementwise.LoopFor(fn, elementwise.KindOf(dtype), elementwise.KindOf(dtype)) != nil, "%v is not defined on %v", fn, dtype)
	if fn.Compares() {
		dtype = tensor.Bool
	}
	return b.elementwise(fn, dtype, operands)
}

// Cast converts v to another dtype.
func (b *Builder) Cast(v Value, dtype tensor.Dtype) Value {
	if v.Dtype() == dtype {
		return v
	}
	return b.elementwise(elementwise.Convert, dtype, []Value{v})
}

// Assign overwrites a version of state with v, which broadcasts to it, and returns the next version.
func (b *Builder) Assign(state, v Value) Value {
	b.Check(v.Dtype() == state.Dtype(), "cannot assign %v to a state of %v", v.Dtype(), state.Dtype())
	return b.emit(&Step{fn: elementwise.Convert, in: []Value{b.Broadcast(v, state.Shape...)}}, []Value{state}, nil)[0]
}

func (b *Builder) elementwise(fn elementwise.Fn, dtype tensor.Dtype, operands []Value) Value {
	shape := b.commonShape(operands)
	if !slices.ContainsFunc(operands, func(v Value) bool { return v.Array.Constant == nil || !v.Uniform() }) {
		return b.Broadcast(b.fold(fn, dtype, operands), shape...)
	}

	// Work in the memory order of a transposed operand, and leave the result in that order. Beside an operand in C order,
	// one that has been copied to that order does not count.
	in := make([]Value, len(operands))
	for i, v := range operands {
		in[i] = b.Broadcast(v, shape...)
	}
	var order []int
	for _, v := range in {
		if own, ok := v.memoryOrder(); ok && order == nil && !(b.transposed[v.Array] && slices.ContainsFunc(in, Value.Contiguous)) {
			order = own
		}
	}
	for i, v := range in {
		if order != nil {
			v = v.transposed(order)
		}
		if _, ok := asTranspose(v); ok {
			v = b.Contiguous(v)
		}
		in[i] = v
	}
	result := b.emit(&Step{fn: fn, in: in}, nil, []Type{{dtype, in[0].Shape}})[0]
	if order != nil {
		result = result.transposed(inverse(order))
	}
	return result
}

// fold computes a function of scalar constants now.
func (b *Builder) fold(fn elementwise.Fn, dtype tensor.Dtype, operands []Value) Value {
	b.Check(elementwise.KindOf(dtype) != elementwise.Unsupported, "dtype %v is not supported", dtype)
	var at elementwise.Pointers
	for i, v := range operands {
		at[i] = elementwise.AddressOf(v.Array.Constant[v.Offset*int(v.Dtype().Size()):])
	}
	result := memory.Zeros[byte](int(dtype.Size()))
	elementwise.LoopFor(fn, elementwise.KindOf(operands[len(operands)-1].Dtype()), elementwise.KindOf(dtype))(elementwise.AddressOf(result), at, 1)
	return b.constant(dtype, nil, result)
}

// Reduce folds v along the given axes, which it drops, with Add, Min, Max, And or Or. With no axes it folds
// them all. The order of folding depends on the shape alone.
func (b *Builder) Reduce(fn elementwise.Fn, v Value, axes ...int) Value {
	k := elementwise.KindOf(v.Dtype())
	b.Check(slices.Contains([]elementwise.Fn{elementwise.Add, elementwise.Min, elementwise.Max, elementwise.And, elementwise.Or}, fn) && elementwise.LoopFor(fn, k, k) != nil,
		"cannot reduce %v with %v", v.Dtype(), fn)
	for _, axis := range axes {
		b.CheckAxis(v, axis)
	}
	folded := func(axis int) bool { return len(axes) == 0 || slices.Contains(axes, axis) }

	// One launch for each run of neighbouring axes, from the last.
	for end := len(v.Shape); end > 0; end-- {
		if !folded(end - 1) {
			continue
		}
		start := end - 1
		for start > 0 && folded(start-1) {
			start--
		}
		kernel := Reduce{
			Fn: fn, Kind: k, ElementBytes: int(v.Dtype().Size()),
			Outer: Size(v.Shape[:start]), Length: Size(v.Shape[start:end]), Inner: Size(v.Shape[end:]),
		}
		shape := slices.Delete(v.CloneShape(), start, end)
		if kernel.Length == 1 {
			v = b.Reshape(v, shape...)
		} else {
			v = b.CallOne(kernel, v.Dtype(), shape, v)
		}
		end = start + 1
	}
	return v
}

// MatMul returns the product of two matrices, plus an optional bias that is added to every row.
// A transposed operand costs nothing.
func (b *Builder) MatMul(x, y Value, bias ...Value) Value {
	dtype := x.Dtype()
	b.Check(elementwise.KindOf(dtype).IsFloat(), "matrix products are not defined on %v", dtype)
	left := b.Expect("the left matrix", x, dtype, -1, -1)
	right := b.Expect("the right matrix", y, dtype, left[1], -1)
	b.Check(len(bias) <= 1, "a matrix product takes one bias, not %d", len(bias))
	for _, v := range bias {
		b.Expect("the bias", v, dtype, right[1])
	}

	spec := gemm.Spec{M: left[0], K: left[1], N: right[1]}
	x, spec.TransA = untransposed(x)
	y, spec.TransB = untransposed(y)
	call := Call{In: append([]Value{x, y}, bias...), Out: []Type{{dtype, []int{spec.M, spec.N}}}}
	if dtype == tensor.Float32 {
		call.Kernel = MatMul32{spec}
		call.Out = append(call.Out, Type{dtype, []int{max(spec.Workspace(), 1)}})
	} else {
		call.Kernel = MatMul64{spec}
	}
	return b.Call(call)[0]
}

func untransposed(matrix Value) (stored Value, wasTransposed bool) {
	if order, ok := matrix.memoryOrder(); ok {
		return matrix.transposed(order), true
	}
	return matrix, false
}
