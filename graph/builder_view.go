package graph

import (
	"fmt"
	"slices"
)

// Reshape returns v's elements, in C order, with another shape.
func (b *Builder) Reshape(v Value, shape ...int) Value {
	b.Check(product(shape) == v.Size() && !slices.ContainsFunc(shape, func(n int) bool { return n < 1 }),
		"cannot reshape %v to %v", v.shape, shape)
	if strides, ok := splitStrides(v.coalesced(), shape); ok {
		return Value{array: v.array, shape: slices.Clone(shape), strides: strides, offset: v.offset}
	}
	return viewOf(b.contiguous(v).array, shape)
}

// splitStrides finds the strides of a shape that only splits the axes of v.
func splitStrides(v Value, shape []int) (strides []int, ok bool) {
	strides = make([]int, len(shape))
	from, taken := len(v.shape)-1, 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		if shape[axis] == 1 {
			continue
		}
		strides[axis] = v.strides[from] * taken
		taken *= shape[axis]
		if v.shape[from]%taken != 0 {
			return nil, false
		}
		if taken == v.shape[from] {
			from, taken = from-1, 1
		}
	}
	return strides, true
}

// Transpose returns v with axis order[i] as its axis i.
//
// No data moves until a kernel needs the value contiguous. Transposes that undo each other cancel, also across
// elementwise functions, so an op can keep its own layout from one node to the next.
func (b *Builder) Transpose(v Value, order ...int) Value {
	valid := len(order) == len(v.shape)
	for i, axis := range slices.Sorted(slices.Values(order)) {
		valid = valid && axis == i
	}
	b.Check(valid, "%v is not an order of the axes of shape %v", order, v.shape)
	return v.transposed(order)
}

// Slice returns indices start to end-1 along one axis, which it keeps.
func (b *Builder) Slice(v Value, axis, start, end int) Value { return b.slice(v, axis, start, end, 1) }

func (b *Builder) slice(v Value, axis, start, end, step int) Value {
	b.checkAxis(v, axis)
	b.Check(0 <= start && start < end && end <= v.shape[axis],
		"cannot take %d:%d along axis %d of shape %v", start, end, axis, v.shape)
	s := Value{array: v.array, shape: v.Shape(), strides: slices.Clone(v.strides)}
	s.offset = v.offset + start*v.strides[axis]
	s.shape[axis] = ceilDiv(end-start, step)
	s.strides[axis] *= step
	if s.shape[axis] == 1 {
		s.strides[axis] = 0
	}
	return s
}

// Broadcast repeats v to fill a shape, by NumPy's rule: axes are matched from the last, and one of length 1 stretches.
func (b *Builder) Broadcast(v Value, shape ...int) Value {
	added := len(shape) - len(v.shape)
	fits := added >= 0 && !slices.ContainsFunc(shape, func(n int) bool { return n < 1 })
	for axis, size := range v.shape {
		fits = fits && (size == 1 || size == shape[added+axis])
	}
	b.Check(fits, "cannot broadcast shape %v to %v", v.shape, shape)
	strides := append(make([]int, added), v.strides...)
	return Value{array: v.array, shape: slices.Clone(shape), strides: strides, offset: v.offset}
}

func (b *Builder) checkAxis(v Value, axis int) {
	b.Check(0 <= axis && axis < len(v.shape), "shape %v has no axis %d", v.shape, axis)
}

// commonShape returns the shape that all the values broadcast to.
func (b *Builder) commonShape(values []Value) []int {
	var shape []int
	for _, v := range values {
		for len(shape) < len(v.shape) {
			shape = slices.Insert(shape, 0, 1)
		}
		own := shape[len(shape)-len(v.shape):]
		for axis, size := range v.shape {
			b.Check(size == 1 || own[axis] == 1 || size == own[axis], "shapes %v and %v do not broadcast", shape, v.shape)
			own[axis] = max(own[axis], size)
		}
	}
	return shape
}

// contiguous returns v in C order, copying it if it is not.
func (b *Builder) contiguous(v Value) Value {
	if v.Contiguous() {
		return v
	}
	reason := fmt.Sprintf("it needs a transposed, sliced or broadcast value of shape %v in C order", v.shape)
	if k, ok := asTranspose(v); ok {
		source := Value{array: v.array, shape: []int{v.Size()}, strides: []int{1}, offset: v.offset}
		return costing(b.call(k, v.Dtype(), v.shape, source), costLayoutCopy, reason)
	}
	return costing(b.emit(&step{fn: convert, in: []Value{v}}, nil, []Type{{v.Dtype(), v.shape}})[0], costLayoutCopy, reason)
}

// Concat joins values along an axis.
func (b *Builder) Concat(axis int, values ...Value) Value {
	b.Check(len(values) > 0, "nothing to concatenate")
	b.checkAxis(values[0], axis)
	dtype, shape := values[0].Dtype(), values[0].Shape()
	shape[axis] = -1
	length := 0
	for _, v := range values {
		length += b.Expect("a value to concatenate", v, dtype, shape...)[axis]
	}
	if len(values) == 1 {
		return values[0]
	}
	shape[axis] = length
	return b.call(concatKernel{outer: product(shape[:axis])}, dtype, shape, values...)
}

// embed is the gradient of slice: zeros of the given shape, holding v at indices start, start+step, ...
func (b *Builder) embed(v Value, shape []int, axis, start, step int) Value {
	k := embedKernel{outer: product(shape[:axis]), length: shape[axis], start: start, step: step}
	return b.call(k, v.Dtype(), shape, v)
}
