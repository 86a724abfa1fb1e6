//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// transposeCols bounds the rows of dst that are written in turn, so that their lines stay in the first cache.
const transposeCols = 256

// widestFor returns the length of the longest vector that n values fill, or 0 if there is none.
func widestFor(n int) int {
	switch {
	case isa.AVX512 && n >= vectorWidth512:
		return vectorWidth512
	case isa.AVX2 && n >= vectorWidth:
		return vectorWidth
	}
	return 0
}

// transpose moves its last strip and block back to end at the edge, which writes some elements twice.
func transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	side := widestFor(min(rows, cols))
	if side == 0 {
		transposeGo(dst, src, rows, cols, dstStride, srcStride)
		return
	}
	for col := 0; col < cols; col += transposeCols {
		c := min(col, cols-side)
		width := min(transposeCols, cols-c)
		for row := 0; row < rows; row += side {
			r := min(row, rows-side)
			if to, from := dst[c*dstStride+r:], src[r*srcStride+c:]; side == vectorWidth512 {
				transposeStripAVX512(to, from, width, dstStride, srcStride)
			} else {
				transposeStripAVX2(to, from, width, dstStride, srcStride)
			}
		}
	}
}

// copyBox also takes negative strides in its source, if its rows fill a vector.
func copyBox(dst, src []float32, box *Box, scale, shift float32) {
	size, to, from := &box.Size, &box.DstStride, &box.SrcStride
	switch widestFor(size[2]) {
	case vectorWidth512:
		copyBoxAVX512(dst, src, size[0], size[1], size[2], to[0], to[1], from[0], from[1], scale, shift)
	case vectorWidth:
		copyBoxAVX2(dst, src, size[0], size[1], size[2], to[0], to[1], from[0], from[1], scale, shift)
	default:
		copyBoxGo(dst, src, box, scale, shift)
	}
}

func expandBits(dst []float32, bits []uint32, off, on float32) {
	width := widestFor(len(dst))
	n := len(dst) &^ (width - 1)
	switch width {
	case vectorWidth512:
		expandBitsAVX512(dst[:n], bits, off, on)
	case vectorWidth:
		expandBitsAVX2(dst[:n], bits, off, on)
	default:
		expandBitsGo(dst, bits, off, on)
		return
	}
	if n < len(dst) {
		expandBitsGo(dst[n:], []uint32{bits[n/32] >> (n % 32)}, off, on)
	}
}
