package graph_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// An ndarray is the tests' reference for a tensor: immutable, in C order, and computed an element at a time.
type ndarray struct {
	shape []int
	data  []float64
}

func generate(shape []int, element func(index []int) float64) ndarray {
	size := 1
	for _, n := range shape {
		size *= n
	}
	a, index := ndarray{shape, make([]float64, size)}, make([]int, len(shape))
	for i := range a.data {
		for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
			index[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		a.data[i] = element(index)
	}
	return a
}

// at broadcasts by NumPy's rule.
func (a ndarray) at(index ...int) float64 {
	flat := 0
	for axis, i := range index[len(index)-len(a.shape):] {
		flat = flat*a.shape[axis] + min(i, a.shape[axis]-1)
	}
	return a.data[flat]
}

// along returns the element at index, but at i along one axis.
func (a ndarray) along(index []int, axis, i int) float64 {
	index = slices.Clone(index)
	index[axis] = i
	return a.at(index...)
}

func (a ndarray) shapeWith(axis, length int) []int {
	shape := slices.Clone(a.shape)
	shape[axis] = length
	return shape
}

func (a ndarray) each(f func(float64) float64) ndarray {
	return generate(a.shape, func(index []int) float64 { return f(a.at(index...)) })
}

func (a ndarray) zip(f func(x, y float64) float64, b ndarray) ndarray {
	shape, other := slices.Clone(a.shape), b.shape
	if len(shape) < len(other) {
		shape, other = slices.Clone(other), shape
	}
	for axis, n := range other {
		axis += len(shape) - len(other)
		shape[axis] = max(shape[axis], n)
	}
	return generate(shape, func(index []int) float64 { return f(a.at(index...), b.at(index...)) })
}

func (a ndarray) reshape(shape ...int) ndarray { return ndarray{shape, a.data} }

func (a ndarray) broadcast(shape ...int) ndarray {
	return generate(shape, func(index []int) float64 { return a.at(index...) })
}

func (a ndarray) transpose(order ...int) ndarray {
	shape, from := make([]int, len(order)), make([]int, len(order))
	for i, axis := range order {
		shape[i] = a.shape[axis]
	}
	return generate(shape, func(index []int) float64 {
		for i, axis := range order {
			from[axis] = index[i]
		}
		return a.at(from...)
	})
}

func (a ndarray) slice(axis, start, end, step int) ndarray {
	return generate(a.shapeWith(axis, (end-start+step-1)/step), func(index []int) float64 {
		return a.along(index, axis, start+index[axis]*step)
	})
}

func (a ndarray) concat(axis int, b ndarray) ndarray {
	return generate(a.shapeWith(axis, a.shape[axis]+b.shape[axis]), func(index []int) float64 {
		if index[axis] < a.shape[axis] {
			return a.at(index...)
		}
		return b.along(index, axis, index[axis]-a.shape[axis])
	})
}

// fold keeps the axes that it folds, with length 1. With no axes it folds them all.
func (a ndarray) fold(f func(x, y float64) float64, axes ...int) ndarray {
	for axis, length := range a.shape {
		if len(axes) == 0 || slices.Contains(axes, axis) {
			a = generate(a.shapeWith(axis, 1), func(index []int) float64 {
				total := a.at(index...)
				for i := 1; i < length; i++ {
					total = f(total, a.along(index, axis, i))
				}
				return total
			})
		}
	}
	return a
}

// matMul multiplies the matrices in the last two axes.
func (a ndarray) matMul(b ndarray) ndarray {
	last := len(a.shape) - 1
	return generate(a.shapeWith(last, b.shape[last]), func(index []int) (sum float64) {
		for k := range a.shape[last] {
			sum += a.along(index, last, k) * b.along(index, last-1, k)
		}
		return sum
	})
}

func plus(x, y float64) float64    { return x + y }
func minus(x, y float64) float64   { return x - y }
func times(x, y float64) float64   { return x * y }
func divided(x, y float64) float64 { return x / y }

// requireClose takes the tolerance as absolute below 1 and relative above. NaN equals NaN.
func requireClose(t testing.TB, want, got []float64, tolerance float64) {
	t.Helper()
	require.Len(t, got, len(want))
	for i, w := range want {
		near := !math.IsInf(w, 0) && math.Abs(got[i]-w) <= tolerance*max(1, math.Abs(w))
		if !near && got[i] != w && !(math.IsNaN(w) && math.IsNaN(got[i])) {
			require.Failf(t, "values differ", "element %d of %d is %v, want %v", i, len(want), got[i], w)
		}
	}
}
