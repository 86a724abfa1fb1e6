//go:build !(amd64 || arm64) || noasm

package simd

// These routines have assembly on both amd64 and arm64. Everywhere else each is its twin.

func add(dst, a, b []float32)       { addGo(dst, a, b) }
func sub(dst, a, b []float32)       { subGo(dst, a, b) }
func mul(dst, a, b []float32)       { mulGo(dst, a, b) }
func div(dst, a, b []float32)       { divGo(dst, a, b) }
func minimum(dst, a, b []float32)   { minimumGo(dst, a, b) }
func maximum(dst, a, b []float32)   { maximumGo(dst, a, b) }
func neg(dst, a []float32)          { negGo(dst, a) }
func abs(dst, a []float32)          { absGo(dst, a) }
func sqrt(dst, a []float32)         { sqrtGo(dst, a) }
func relu(dst, a []float32)         { reluGo(dst, a) }
func reluGrad(dst, y, dy []float32) { reluGradGo(dst, y, dy) }
func gelu(dst, a []float32)         { geluGo(dst, a) }
func geluGrad(dst, x, dy []float32) { geluGradGo(dst, x, dy) }
func fill(dst []float32, v float32) { fillGo(dst, v) }

func normalize(dst, x, center, scale, shift []float32) {
	normalizeGo(dst, x, center, scale, shift)
}

func normalizeGrad(dst, dy, gain, x, center, scale, shift []float32) {
	normalizeGradGo(dst, dy, gain, x, center, scale, shift)
}

func product(c []float32, cRows []int32, a []float32, aRows []int32, depth [][2]int32, b, bias []float32,
	accumulate bool, _ []float32,
) {
	productGo(c, cRows, a, aRows, depth, b, bias, accumulate)
}

func adamW(w, m, v, g []float32, s *AdamWStep) { adamWGo(w, m, v, g, s) }

func moments(sum, dot []float64, a, b []float32, center []float64) {
	momentsGo(sum, dot, a, b, center)
}

func transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	transposeGo(dst, src, rows, cols, dstStride, srcStride)
}

func copyBox(dst, src []float32, box *Box, scale, shift float32) {
	copyBoxGo(dst, src, box, scale, shift)
}

func expandBits(dst []float32, bits []uint32, off, on float32) {
	expandBitsGo(dst, bits, off, on)
}
