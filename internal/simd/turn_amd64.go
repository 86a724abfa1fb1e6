//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// prefetchBox asks for all of a small box at once. Its rows are too short to keep memory busy while they are copied.
func prefetchBox(src []float32, box *TurnedBox) {
	const mostRows, longestRow = 256, 16
	size, from := box.Size, box.SrcStride
	for axis, stride := range from {
		a, b := (axis+1)%3, (axis+2)%3
		if isa.AVX2 && (stride == 1 || stride == -1) && size[axis] <= longestRow && size[a]*size[b] <= mostRows {
			prefetchBoxAVX2(src[box.First:], size[a], size[b], (size[axis]-1)*stride, from[a], from[b])
			return
		}
	}
}

// turnBox gives the assembly negative strides, which lead it to before the slices that it is given.
func turnBox(dst, src []float32, box *TurnedBox, scale, shift float32) {
	size, to, from := box.Size, box.DstStride, box.SrcStride
	fits := func(axis int) bool { return (from[axis] == 1 || from[axis] == -1) && size[axis] >= vectorWidth }
	switch {
	case !isa.AVX2 || size[2] < vectorWidth:
		turnBoxGo(dst, src, box, scale, shift)
	case from[2] == 1:
		copyBox(dst, src[box.First:], &Box{size, to, [2]int(from[:2])}, scale, shift)
	case from[2] == -1:
		for p := range size[0] {
			mirrorRowsAVX2(dst[p*to[0]:], src[box.First+p*from[0]-(size[2]-1):], size[1], size[2], to[1], from[1], scale, shift)
		}
	case fits(0):
		transposeSheets(dst, src, box, 0, scale, shift)
	case fits(1):
		transposeSheets(dst, src, box, 1, scale, shift)
	default:
		turnBoxGo(dst, src, box, scale, shift)
	}
}

// transposeSheets turns a box whose source is contiguous along the given axis.
func transposeSheets(dst, src []float32, box *TurnedBox, axis int, scale, shift float32) {
	to, from, step, length := 0, box.First, box.DstStride[axis], box.Size[axis]
	if box.SrcStride[axis] < 0 {
		to, from, step = (length-1)*step, from-(length-1), -step
	}
	for range box.Size[1-axis] {
		for i := 0; i < box.Size[2]; i += vectorWidth {
			i := min(i, box.Size[2]-vectorWidth)
			turnStripAVX2(dst[to+i:], src[from+i*box.SrcStride[2]:], length, step, box.SrcStride[2], scale, shift)
		}
		to, from = to+box.DstStride[1-axis], from+box.SrcStride[1-axis]
	}
}
