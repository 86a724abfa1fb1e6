package plan

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Size returns the number of elements of a shape.
func Size(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

func stridesOf(shape []int) []int {
	strides := make([]int, len(shape))
	next := 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		if shape[axis] > 1 {
			strides[axis] = next
		}
		next *= shape[axis]
	}
	return strides
}

// inverse returns the order of axes that undoes the given one.
func inverse(order []int) []int {
	back := make([]int, len(order))
	for to, from := range order {
		back[from] = to
	}
	return back
}

// An Array is one version of a block of memory. It is computed by a step, or comes from outside the program.
type Array struct {
	id    int
	Dtype tensor.Dtype
	Size  int // in elements

	Producer *Step
	Input    *G.Node // the input whose memory this is, in the input's own array and in every later version
	Constant []byte
	Writer   *Step // the write that ends this version
}

// Bytes returns the size of the array's memory.
func (a *Array) Bytes() int { return a.Size * int(a.Dtype.Size()) }

// Memory identifies the array's memory, as the key of a map. The versions of a state have the same.
func (a *Array) Memory() any {
	if a.Input != nil {
		return a.Input
	}
	return a
}

// InArena reports whether the program has to find memory for the array.
func (a *Array) InArena() bool { return a.Input == nil && a.Constant == nil }

// A Value is a tensor while a graph is being compiled: a dtype, a shape, and a view of memory that will
// exist when the program runs. Reshaping, transposing, slicing and broadcasting change only the view.
type Value struct {
	Array   *Array
	Shape   []int
	Strides []int // in elements; 0 along an axis that is broadcast or of length 1
	Offset  int
}

// Dtype returns the type of the value's elements.
func (v Value) Dtype() tensor.Dtype { return v.Array.Dtype }

// CloneShape returns a copy of the shape, which the caller may change.
func (v Value) CloneShape() []int { return slices.Clone(v.Shape) }

// Size returns the number of elements.
func (v Value) Size() int { return Size(v.Shape) }

// Contiguous reports whether the elements lie in memory in C order, so that a kernel can read them with no copy.
func (v Value) Contiguous() bool { return slices.Equal(v.Strides, stridesOf(v.Shape)) }

// Whole reports whether element i of the value is element i of its array, and the array has no others.
func (v Value) Whole() bool { return v.Contiguous() && v.Size() == v.Array.Size }

// Overlaps reports whether two contiguous values share an element.
func (v Value) Overlaps(w Value) bool {
	return v.Array == w.Array && v.Offset < w.Offset+w.Size() && w.Offset < v.Offset+v.Size()
}

// Uniform reports whether every element is the same one.
func (v Value) Uniform() bool {
	return !slices.ContainsFunc(v.Strides, func(s int) bool { return s != 0 })
}

// ViewOf returns all of an array, in C order.
func ViewOf(a *Array, shape []int) Value {
	return Value{Array: a, Shape: slices.Clone(shape), Strides: stridesOf(shape)}
}

func (v Value) transposed(order []int) Value {
	t := Value{Array: v.Array, Offset: v.Offset}
	for _, axis := range order {
		t.Shape = append(t.Shape, v.Shape[axis])
		t.Strides = append(t.Strides, v.Strides[axis])
	}
	return t
}

// isZeros reports whether v repeats a constant whose bits are all 0.
func (v Value) isZeros() bool {
	return v.Array.Constant != nil && v.Array.Size == 1 && !slices.ContainsFunc(v.Array.Constant, func(b byte) bool { return b != 0 })
}

// memoryOrder returns the order of axes in which a value that is not contiguous would be, if there is one.
func (v Value) memoryOrder() (order []int, ok bool) {
	if v.Contiguous() {
		return nil, false
	}
	for axis := range v.Shape {
		order = append(order, axis)
	}
	slices.SortStableFunc(order, func(a, b int) int { return v.Strides[b] - v.Strides[a] })
	return order, v.transposed(order).Contiguous()
}

// Coalesced returns the same elements in the same order, with as few axes as possible.
func (v Value) Coalesced() Value {
	c := Value{Array: v.Array, Offset: v.Offset}
	for axis, size := range v.Shape {
		last := len(c.Shape) - 1
		switch {
		case size == 1:
		case last >= 0 && c.Strides[last] == v.Strides[axis]*size:
			c.Shape[last] *= size
			c.Strides[last] = v.Strides[axis]
		default:
			c.Shape = append(c.Shape, size)
			c.Strides = append(c.Strides, v.Strides[axis])
		}
	}
	return c
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
