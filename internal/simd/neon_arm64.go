//go:build !noasm

package simd

// The routines of the arm64 assembly. Those named NEON are called through dispatch_arm64.go.

//go:noescape
func add(dst, a, b []float32)

//go:noescape
func sub(dst, a, b []float32)

//go:noescape
func mul(dst, a, b []float32)

//go:noescape
func div(dst, a, b []float32)

//go:noescape
func minimum(dst, a, b []float32)

//go:noescape
func maximum(dst, a, b []float32)

//go:noescape
func neg(dst, a []float32)

//go:noescape
func abs(dst, a []float32)

//go:noescape
func sqrt(dst, a []float32)

//go:noescape
func relu(dst, a []float32)

//go:noescape
func reluGrad(dst, a, b []float32)

//go:noescape
func fill(dst []float32, v float32)

//go:noescape
func normalize(dst, x, center, scale, shift []float32)

//go:noescape
func normalizeGrad(dst, dy, gain, x, center, scale, shift []float32)

//go:noescape
func gelu(dst, a []float32)

//go:noescape
func geluGrad(dst, x, dy []float32)

//go:noescape
func momentsNEON(sum, dot []float64, a, b []float32, center []float64)

//go:noescape
func adamWNEON(w, m, v, g []float32,
	gradScale, beta1, rest1, beta2, rest2, decay, stepSize, invSqrtBias2, epsilon, floor float32)

//go:noescape
func productNEON(c []float32, cRows []int32, a []float32, aRows []int32, depth [][2]int32, b, bias []float32,
	accumulate bool, ahead []float32, pace int)

//go:noescape
func transposeStripNEON(dst, src []float32, cols, dstStride, srcStride int)

//go:noescape
func copyBoxNEON(dst, src []float32, box *Box, scale, shift float32)

//go:noescape
func expandBitsNEON(dst []float32, bits []uint32, off, on float32)
