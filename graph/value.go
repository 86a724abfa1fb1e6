package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// An array is one version of a block of memory. It is computed by a step, or comes from outside the program.
type array struct {
	id    int
	dtype tensor.Dtype
	size  int // in elements

	producer *step
	input    *G.Node // the input whose memory this is, in the input's own array and in every later version
	constant []byte
	writer   *step // the write that ends this version
}

func (a *array) bytes() int { return a.size * int(a.dtype.Size()) }

// inArena reports whether the program has to find memory for the array.
func (a *array) inArena() bool { return a.input == nil && a.constant == nil }

// A Value is a tensor while a graph is being compiled: a dtype, a shape, and a view of memory that will
// exist when the program runs. Reshaping, transposing, slicing and broadcasting change only the view.
type Value struct {
	array   *array
	shape   []int
	strides []int // in elements; 0 along an axis that is broadcast or of length 1
	offset  int
}

// Dtype returns the type of the value's elements.
func (v Value) Dtype() tensor.Dtype { return v.array.dtype }

// Shape returns the value's shape, which is empty for a scalar.
func (v Value) Shape() []int { return slices.Clone(v.shape) }

// Size returns the number of elements.
func (v Value) Size() int { return product(v.shape) }

// Contiguous reports whether the elements lie in memory in C order, so that a kernel can read them with no copy.
func (v Value) Contiguous() bool { return slices.Equal(v.strides, stridesOf(v.shape)) }

// whole reports whether element i of the value is element i of its array, and the array has no others.
func (v Value) whole() bool { return v.Contiguous() && v.Size() == v.array.size }

// overlaps reports whether two contiguous values share an element.
func (v Value) overlaps(w Value) bool {
	return v.array == w.array && v.offset < w.offset+w.Size() && w.offset < v.offset+v.Size()
}

// uniform reports whether every element is the same one.
func (v Value) uniform() bool {
	return !slices.ContainsFunc(v.strides, func(s int) bool { return s != 0 })
}

func viewOf(a *array, shape []int) Value {
	return Value{array: a, shape: slices.Clone(shape), strides: stridesOf(shape)}
}

func (v Value) transposed(order []int) Value {
	t := Value{array: v.array, offset: v.offset}
	for _, axis := range order {
		t.shape = append(t.shape, v.shape[axis])
		t.strides = append(t.strides, v.strides[axis])
	}
	return t
}

// memoryOrder returns the order of axes in which a value that is not contiguous would be, if there is one.
func (v Value) memoryOrder() (order []int, ok bool) {
	if v.Contiguous() {
		return nil, false
	}
	for axis := range v.shape {
		order = append(order, axis)
	}
	slices.SortStableFunc(order, func(a, b int) int { return v.strides[b] - v.strides[a] })
	return order, v.transposed(order).Contiguous()
}

// coalesced returns the same elements in the same order, with as few axes as possible.
func (v Value) coalesced() Value {
	c := Value{array: v.array, offset: v.offset}
	for axis, size := range v.shape {
		last := len(c.shape) - 1
		switch {
		case size == 1:
		case last >= 0 && c.strides[last] == v.strides[axis]*size:
			c.shape[last] *= size
			c.strides[last] = v.strides[axis]
		default:
			c.shape = append(c.shape, size)
			c.strides = append(c.strides, v.strides[axis])
		}
	}
	return c
}
