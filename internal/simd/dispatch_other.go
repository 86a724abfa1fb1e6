//go:build !amd64 || noasm

package simd

// These routines have assembly on amd64 alone. Everywhere else each is its twin.

func exp(dst, a []float32)           { expGo(dst, a) }
func log(dst, a []float32)           { logGo(dst, a) }
func tanh(dst, a []float32)          { tanhGo(dst, a) }
func sigmoid(dst, a []float32)       { sigmoidGo(dst, a) }
func sum(a []float32) float64        { return sumGo(a) }
func sumSquares(a []float32) float64 { return sumSquaresGo(a) }

func turnBox(dst, src []float32, box *TurnedBox, scale, shift float32) {
	turnBoxGo(dst, src, box, scale, shift)
}

func prefetchBox([]float32, *TurnedBox) {}

func (p *Product) run() (sets int) {
	p.runPanel()
	return 1
}

func sparseCols() int { return 0 }

func (p *SparseProduct) run() { panic("simd: no sparse product in this build") }

func wide(fn wideFn, dst, a []float64) { wideGo(fn, dst, a) }

func blend(dst, src []float32, starts *[8]int, weights *[8]float32) {
	blendGo(dst, src, starts, weights)
}

func inCone(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share, least float32) {
	inConeGo(dst, values, vertices, axis, cos, share, least)
}

func strongestInCone(values, vertices []float32, axis *[3]float32, cos, share, least float32) int {
	return strongestInConeGo(values, vertices, axis, cos, share, least)
}

func hadamard(values []float32) { hadamardGo(values) }

func mix(dst, src, weights []float32, stride int) { mixGo(dst, src, weights, stride) }
