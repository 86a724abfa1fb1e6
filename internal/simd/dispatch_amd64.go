//go:build !noasm

package simd

import "golang.org/x/sys/cpu"

// Routines branch on hasAVX2 rather than call through a table, because arguments of an indirect call escape.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

const (
	vectorWidth = 8
	// sumStep and momentsStep are the elements that those routines take at a time. The twins do the rest.
	sumStep     = 16
	momentsStep = 4
	// transposeCols bounds the rows of dst that are written in turn, so that their lines stay in the first cache.
	transposeCols = 256
)

func add(dst, a, b []float32) {
	if hasAVX2 {
		addAVX2(dst, a, b)
	} else {
		addGo(dst, a, b)
	}
}

func sub(dst, a, b []float32) {
	if hasAVX2 {
		subAVX2(dst, a, b)
	} else {
		subGo(dst, a, b)
	}
}

func mul(dst, a, b []float32) {
	if hasAVX2 {
		mulAVX2(dst, a, b)
	} else {
		mulGo(dst, a, b)
	}
}

func div(dst, a, b []float32) {
	if hasAVX2 {
		divAVX2(dst, a, b)
	} else {
		divGo(dst, a, b)
	}
}

func minimum(dst, a, b []float32) {
	if hasAVX2 {
		minimumAVX2(dst, a, b)
	} else {
		minimumGo(dst, a, b)
	}
}

func maximum(dst, a, b []float32) {
	if hasAVX2 {
		maximumAVX2(dst, a, b)
	} else {
		maximumGo(dst, a, b)
	}
}

func neg(dst, a []float32) {
	if hasAVX2 {
		negAVX2(dst, a)
	} else {
		negGo(dst, a)
	}
}

func abs(dst, a []float32) {
	if hasAVX2 {
		absAVX2(dst, a)
	} else {
		absGo(dst, a)
	}
}

func sqrt(dst, a []float32) {
	if hasAVX2 {
		sqrtAVX2(dst, a)
	} else {
		sqrtGo(dst, a)
	}
}

func relu(dst, a []float32) {
	if hasAVX2 {
		reluAVX2(dst, a)
	} else {
		reluGo(dst, a)
	}
}

func exp(dst, a []float32) {
	if hasAVX2 {
		expAVX2(dst, a)
	} else {
		expGo(dst, a)
	}
}

func log(dst, a []float32) {
	if hasAVX2 {
		logAVX2(dst, a)
	} else {
		logGo(dst, a)
	}
}

func tanh(dst, a []float32) {
	if hasAVX2 {
		tanhAVX2(dst, a)
	} else {
		tanhGo(dst, a)
	}
}

func sigmoid(dst, a []float32) {
	if hasAVX2 {
		sigmoidAVX2(dst, a)
	} else {
		sigmoidGo(dst, a)
	}
}

func gelu(dst, a []float32) {
	if hasAVX2 {
		geluAVX2(dst, a)
	} else {
		geluGo(dst, a)
	}
}

func reluGrad(dst, y, dy []float32) {
	if hasAVX2 {
		reluGradAVX2(dst, y, dy)
	} else {
		reluGradGo(dst, y, dy)
	}
}

func geluGrad(dst, x, dy []float32) {
	if hasAVX2 {
		geluGradAVX2(dst, x, dy)
	} else {
		geluGradGo(dst, x, dy)
	}
}

func fill(dst []float32, v float32) {
	if hasAVX2 {
		fillAVX2(dst, v)
	} else {
		fillGo(dst, v)
	}
}

func normalize(dst, x, center, scale, shift []float32) {
	if hasAVX2 {
		normalizeAVX2(dst, x, center, scale, shift)
	} else {
		normalizeGo(dst, x, center, scale, shift)
	}
}

func normalizeGrad(dst, dy, gain, x, center, scale, shift []float32) {
	if hasAVX2 {
		normalizeGradAVX2(dst, dy, gain, x, center, scale, shift)
	} else {
		normalizeGradGo(dst, dy, gain, x, center, scale, shift)
	}
}

func product(c []float32, cRows []int32, a []float32, aRows, depth []int32, b, bias []float32,
	accumulate bool, ahead []float32,
) {
	if !hasAVX2 {
		productGo(c, cRows, a, aRows, depth, b, bias, accumulate)
		return
	}
	// The kernel prefetches twice for every 4 steps of a tile of 6 rows. The pace spreads ahead evenly over those
	// prefetches, but never skips a line.
	const tileRows, lineBytes = 6, 64
	pace := 0
	if prefetches := (len(aRows) + tileRows - 1) / tileRows * (len(depth) / 4) * 2; len(ahead) > 0 && prefetches > 0 {
		pace = min((4*len(ahead)+prefetches-1)/prefetches, lineBytes)
	} else {
		// Prefetching nil would cost a page walk each time.
		ahead = b
	}
	productAVX2(c, cRows, a, aRows, depth, b, bias, accumulate, ahead, pace)
}

func adamW(w, m, v, g []float32, s *AdamWStep) {
	if hasAVX2 {
		adamWAVX2(w, m, v, g, s.GradScale, s.Beta1, 1-s.Beta1, s.Beta2, 1-s.Beta2,
			s.Decay, s.StepSize, s.InvSqrtBias2, s.Epsilon)
	} else {
		adamWGo(w, m, v, g, s)
	}
}

func sum(a []float32) float64 {
	if n := len(a) &^ (sumStep - 1); hasAVX2 && n > 0 {
		return sumAVX2(a[:n]) + sumGo(a[n:])
	}
	return sumGo(a)
}

func sumSquares(a []float32) float64 {
	if n := len(a) &^ (sumStep - 1); hasAVX2 && n > 0 {
		return sumSquaresAVX2(a[:n]) + sumSquaresGo(a[n:])
	}
	return sumSquaresGo(a)
}

func moments(sum, dot []float64, a, b []float32, center []float64) {
	n := 0
	if hasAVX2 && len(sum) >= momentsStep {
		n = len(sum) &^ (momentsStep - 1)
		momentsAVX2(sum[:n], dot, a, b, center)
	}
	momentsGo(sum[n:], dot[n:], a[n:], b[n:], center[n:])
}

// transpose moves its last strip and block back to end at the edge, which writes some elements twice.
func transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	if !hasAVX2 || min(rows, cols) < vectorWidth {
		transposeGo(dst, src, rows, cols, dstStride, srcStride)
		return
	}
	for col := 0; col < cols; col += transposeCols {
		c := min(col, cols-vectorWidth)
		width := min(transposeCols, cols-c)
		for row := 0; row < rows; row += vectorWidth {
			r := min(row, rows-vectorWidth)
			transposeStripAVX2(dst[c*dstStride+r:], src[r*srcStride+c:], width, dstStride, srcStride)
		}
	}
}

func copyBox(dst, src []float32, box *Box, scale, shift float32) {
	if hasAVX2 && box.Size[2] >= vectorWidth {
		copyBoxAVX2(dst, src, box.Size[0], box.Size[1], box.Size[2],
			box.DstStride[0], box.DstStride[1], box.SrcStride[0], box.SrcStride[1], scale, shift)
	} else {
		copyBoxGo(dst, src, box, scale, shift)
	}
}

func expandBits(dst []float32, bits []uint32, off, on float32) {
	n := len(dst) &^ (vectorWidth - 1)
	if !hasAVX2 || n == 0 {
		expandBitsGo(dst, bits, off, on)
		return
	}
	expandBitsAVX2(dst[:n], bits, off, on)
	if n < len(dst) {
		expandBitsGo(dst[n:], []uint32{bits[n/32] >> (n % 32)}, off, on)
	}
}

func blend(dst, src []float32, starts *[8]int, weights *[8]float32) {
	if hasAVX2 {
		blendAVX2(dst, src, starts, weights)
	} else {
		blendGo(dst, src, starts, weights)
	}
}

func inCone(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share float32) {
	if hasAVX2 {
		inConeAVX2(dst, values, vertices, axis, cos, share)
	} else {
		inConeGo(dst, values, vertices, axis, cos, share)
	}
}

func hadamard(values []float32) {
	if hasAVX2 {
		hadamardAVX2(values)
	} else {
		hadamardGo(values)
	}
}

func mix(dst, src, weights []float32, stride int) {
	if hasAVX2 {
		mixAVX2(dst, src, weights, stride)
	} else {
		mixGo(dst, src, weights, stride)
	}
}
