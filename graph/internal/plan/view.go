package plan

import (
	"fmt"
	"slices"

	"github.com/clew/clew/graph/internal/elementwise"
)

// Reshape returns v's elements, in C order, with another shape.
func (b *Builder) Reshape(v Value, shape ...int) Value {
	b.Check(Size(shape) == v.Size() && !slices.ContainsFunc(shape, func(n int) bool { return n < 1 }),
		"cannot reshape %v to %v", v.Shape, shape)
	if strides, ok := splitStrides(v.Coalesced(), shape); ok {
		return Value{Array: v.Array, Shape: slices.Clone(shape), Strides: strides, Offset: v.Offset}
	}
	return ViewOf(b.Contiguous(v).Array, shape)
}

// splitStrides finds the strides of a shape that only splits the axes of v.
func splitStrides(v Value, shape []int) (strides []int, ok bool) {
	strides = make([]int, len(shape))
	from, taken := len(v.Shape)-1, 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		if shape[axis] == 1 {
			continue
		}
		strides[axis] = v.Strides[from] * taken
		taken *= shape[axis]
		if v.Shape[from]%taken != 0 {
			return nil, false
		}
		if taken == v.Shape[from] {
			from, taken = from-1, 1
		}
	}
	return strides, true
}

// Transpose returns v with axis order[i] as its axis i.
func (b *Builder) Transpose(v Value, order ...int) Value {
	valid := len(order) == len(v.Shape)
	for i, axis := range slices.Sorted(slices.Values(order)) {
		valid = valid && axis == i
	}
	b.Check(valid, "%v is not an order of the axes of shape %v", order, v.Shape)
	return v.transposed(order)
}

// Slice returns indices start to end-1 along one axis, which it keeps.
func (b *Builder) Slice(v Value, axis, start, end int) Value {
	return b.SliceBy(v, axis, start, end, 1)
}

// SliceBy is Slice with a step.
func (b *Builder) SliceBy(v Value, axis, start, end, step int) Value {
	b.CheckAxis(v, axis)
	b.Check(0 <= start && start < end && end <= v.Shape[axis],
		"cannot take %d:%d along axis %d of shape %v", start, end, axis, v.Shape)
	s := Value{Array: v.Array, Shape: v.CloneShape(), Strides: slices.Clone(v.Strides)}
	s.Offset = v.Offset + start*v.Strides[axis]
	s.Shape[axis] = ceilDiv(end-start, step)
	s.Strides[axis] *= step
	if s.Shape[axis] == 1 {
		s.Strides[axis] = 0
	}
	return s
}

// Broadcast repeats v to fill a shape, by NumPy's rule: axes are matched from the last, and one of length 1 stretches.
func (b *Builder) Broadcast(v Value, shape ...int) Value {
	added := len(shape) - len(v.Shape)
	fits := added >= 0 && !slices.ContainsFunc(shape, func(n int) bool { return n < 1 })
	for axis, size := range v.Shape {
		fits = fits && (size == 1 || size == shape[added+axis])
	}
	b.Check(fits, "cannot broadcast shape %v to %v", v.Shape, shape)
	strides := append(make([]int, added), v.Strides...)
	return Value{Array: v.Array, Shape: slices.Clone(shape), Strides: strides, Offset: v.Offset}
}

// CheckAxis fails the lowering unless v has the axis.
func (b *Builder) CheckAxis(v Value, axis int) {
	b.Check(0 <= axis && axis < len(v.Shape), "shape %v has no axis %d", v.Shape, axis)
}

// commonShape returns the shape that all the values broadcast to.
func (b *Builder) commonShape(values []Value) []int {
	var shape []int
	for _, v := range values {
		for len(shape) < len(v.Shape) {
			shape = slices.Insert(shape, 0, 1)
		}
		own := shape[len(shape)-len(v.Shape):]
		for axis, size := range v.Shape {
			b.Check(size == 1 || own[axis] == 1 || size == own[axis], "shapes %v and %v do not broadcast", shape, v.Shape)
			own[axis] = max(own[axis], size)
		}
	}
	return shape
}

// Contiguous returns v in C order, copying it if it is not.
func (b *Builder) Contiguous(v Value) Value {
	if v.Contiguous() {
		return v
	}
	reason := fmt.Sprintf("it needs a transposed, sliced or broadcast value of shape %v in C order", v.Shape)
	if k, ok := asTranspose(v); ok {
		b.transposed[v.Array] = true
		source := Value{Array: v.Array, Shape: []int{v.Size()}, Strides: []int{1}, Offset: v.Offset}
		return Costing(b.CallOne(k, v.Dtype(), v.Shape, source), LayoutCopy, reason)
	}
	return Costing(b.emit(&Step{fn: elementwise.Convert, in: []Value{v}}, nil, []Type{{v.Dtype(), v.Shape}})[0], LayoutCopy, reason)
}

// Concat joins values along an axis.
func (b *Builder) Concat(axis int, values ...Value) Value {
	b.Check(len(values) > 0, "nothing to concatenate")
	b.CheckAxis(values[0], axis)
	dtype, shape := values[0].Dtype(), values[0].CloneShape()
	shape[axis] = -1
	length := 0
	for _, v := range values {
		length += b.Expect("a value to concatenate", v, dtype, shape...)[axis]
	}
	if len(values) == 1 {
		return values[0]
	}
	shape[axis] = length
	// One value among zeros, as in the gradient of a slice, needs no copy of those.
	notZeros := func(v Value) bool { return !v.isZeros() }
	if i := slices.IndexFunc(values, notZeros); i >= 0 && !slices.ContainsFunc(values[i+1:], notZeros) {
		start := 0
		for _, v := range values[:i] {
			start += v.Shape[axis]
		}
		return b.Embed(values[i], shape, axis, start, 1)
	}
	return b.CallOne(Concat{Outer: Size(shape[:axis])}, dtype, shape, values...)
}

// Embed is the gradient of slice: zeros of the given shape, holding v at indices start, start+step, ...
func (b *Builder) Embed(v Value, shape []int, axis, start, step int) Value {
	k := Embed{Outer: Size(shape[:axis]), Length: shape[axis], Start: start, Step: step}
	return b.CallOne(k, v.Dtype(), shape, v)
}
