//go:build !noasm

package simd

// Every arm64 processor has NEON, so there is nothing to choose at run time.

const (
	vectorWidth = 4
	// transposeCols bounds the rows of dst that are written in turn, so that their lines stay in the first cache.
	transposeCols = 256
)

func product(c []float32, cRows []int32, a []float32, aRows []int32, depth [][2]int32, b, bias []float32,
	accumulate bool, ahead []float32,
) {
	// The kernel prefetches at every step of a tile of 6 rows. The pace spreads ahead evenly over those prefetches,
	// but takes at least two to a line.
	const tileRows, lineBytes = 6, 64
	pace := 0
	if prefetches := (len(aRows) + tileRows - 1) / tileRows * len(depth); len(ahead) > 0 && prefetches > 0 {
		pace = min((4*len(ahead)+prefetches-1)/prefetches, lineBytes/2)
	} else {
		// Prefetching nil could cost a page walk each time.
		ahead = b
	}
	productNEON(c, cRows, a, aRows, depth, b, bias, accumulate, ahead, pace)
}

func adamW(w, m, v, g []float32, s *AdamWStep) {
	adamWNEON(w, m, v, g, s.GradScale, s.Beta1, 1-s.Beta1, s.Beta2, 1-s.Beta2,
		s.Decay, s.StepSize, s.InvSqrtBias2, s.Epsilon, momentFloor)
}

func moments(sum, dot []float64, a, b []float32, center []float64) {
	n := len(sum) &^ (vectorWidth - 1)
	if n > 0 {
		momentsNEON(sum[:n], dot, a, b, center)
	}
	momentsGo(sum[n:], dot[n:], a[n:], b[n:], center[n:])
}

// transpose moves its last strip and block back to end at the edge, which writes some elements twice.
func transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	if min(rows, cols) < vectorWidth {
		transposeGo(dst, src, rows, cols, dstStride, srcStride)
		return
	}
	for col := 0; col < cols; col += transposeCols {
		c := min(col, cols-vectorWidth)
		width := min(transposeCols, cols-c)
		for row := 0; row < rows; row += vectorWidth {
			r := min(row, rows-vectorWidth)
			transposeStripNEON(dst[c*dstStride+r:], src[r*srcStride+c:], width, dstStride, srcStride)
		}
	}
}

func copyBox(dst, src []float32, box *Box, scale, shift float32) {
	if box.Size[2] >= vectorWidth {
		copyBoxNEON(dst, src, box, scale, shift)
	} else {
		copyBoxGo(dst, src, box, scale, shift)
	}
}

func expandBits(dst []float32, bits []uint32, off, on float32) {
	const byteBits = 8
	n := len(dst) &^ (byteBits - 1)
	if n > 0 {
		expandBitsNEON(dst[:n], bits, off, on)
	}
	if n < len(dst) {
		expandBitsGo(dst[n:], []uint32{bits[n/32] >> (n % 32)}, off, on)
	}
}
