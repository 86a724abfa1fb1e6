package simd

func add(dst, a, b []float32)        { addGo(dst, a, b) }
func sub(dst, a, b []float32)        { subGo(dst, a, b) }
func mul(dst, a, b []float32)        { mulGo(dst, a, b) }
func div(dst, a, b []float32)        { divGo(dst, a, b) }
func minimum(dst, a, b []float32)    { minimumGo(dst, a, b) }
func maximum(dst, a, b []float32)    { maximumGo(dst, a, b) }
func reluGrad(dst, a, b []float32)   { reluGradGo(dst, a, b) }
func geluGrad(dst, a, b []float32)   { geluGradGo(dst, a, b) }
func neg(dst, a []float32)           { negGo(dst, a) }
func abs(dst, a []float32)           { absGo(dst, a) }
func sqrt(dst, a []float32)          { sqrtGo(dst, a) }
func relu(dst, a []float32)          { reluGo(dst, a) }
func exp(dst, a []float32)           { expGo(dst, a) }
func log(dst, a []float32)           { logGo(dst, a) }
func tanh(dst, a []float32)          { tanhGo(dst, a) }
func sigmoid(dst, a []float32)       { sigmoidGo(dst, a) }
func gelu(dst, a []float32)          { geluGo(dst, a) }
func fill(dst []float32, v float32)  { fillGo(dst, v) }
func sum(a []float32) float64        { return sumGo(a) }
func sumSquares(a []float32) float64 { return sumSquaresGo(a) }
func transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	transposeGo(dst, src, rows, cols, dstStride, srcStride)
}
func copyBox(dst, src []float32, box *Box, scale, shift float32) {
	copyBoxGo(dst, src, box, scale, shift)
}
func expandBits(dst []float32, bits []uint32, off, on float32) { expandBitsGo(dst, bits, off, on) }
func adamW(w, m, v, g []float32, s *AdamWStep)                 { adamWGo(w, m, v, g, s) }
