package graph

import (
	"math/bits"
)

func product(shape []int) int {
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

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// ceilLog2 returns the exponent of the least power of two that is at least n.
func ceilLog2(n int) int { return bits.Len(uint(n - 1)) }
