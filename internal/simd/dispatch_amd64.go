//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// Routines branch on isa rather than call through a table, because arguments of an indirect call escape.

const (
	vectorWidth, vectorWidth512 = 8, 16
	// sumStep and momentsStep are the elements that those routines take at a time under AVX2. The twins do the rest.
	sumStep     = 16
	momentsStep = 4
)

func add(dst, a, b []float32) {
	switch {
	case isa.AVX512:
		addAVX512(dst, a, b)
	case isa.AVX2:
		addAVX2(dst, a, b)
	default:
		addGo(dst, a, b)
	}
}

func sub(dst, a, b []float32) {
	switch {
	case isa.AVX512:
		subAVX512(dst, a, b)
	case isa.AVX2:
		subAVX2(dst, a, b)
	default:
		subGo(dst, a, b)
	}
}

func mul(dst, a, b []float32) {
	switch {
	case isa.AVX512:
		mulAVX512(dst, a, b)
	case isa.AVX2:
		mulAVX2(dst, a, b)
	default:
		mulGo(dst, a, b)
	}
}

func div(dst, a, b []float32) {
	switch {
	case isa.AVX512:
		divAVX512(dst, a, b)
	case isa.AVX2:
		divAVX2(dst, a, b)
	default:
		divGo(dst, a, b)
	}
}

func minimum(dst, a, b []float32) {
	switch {
	case isa.AVX512:
		minimumAVX512(dst, a, b)
	case isa.AVX2:
		minimumAVX2(dst, a, b)
	default:
		minimumGo(dst, a, b)
	}
}

func maximum(dst, a, b []float32) {
	switch {
	case isa.AVX512:
		maximumAVX512(dst, a, b)
	case isa.AVX2:
		maximumAVX2(dst, a, b)
	default:
		maximumGo(dst, a, b)
	}
}

func neg(dst, a []float32) {
	switch {
	case isa.AVX512:
		negAVX512(dst, a)
	case isa.AVX2:
		negAVX2(dst, a)
	default:
		negGo(dst, a)
	}
}

func abs(dst, a []float32) {
	switch {
	case isa.AVX512:
		absAVX512(dst, a)
	case isa.AVX2:
		absAVX2(dst, a)
	default:
		absGo(dst, a)
	}
}

func sqrt(dst, a []float32) {
	switch {
	case isa.AVX512:
		sqrtAVX512(dst, a)
	case isa.AVX2:
		sqrtAVX2(dst, a)
	default:
		sqrtGo(dst, a)
	}
}

func relu(dst, a []float32) {
	switch {
	case isa.AVX512:
		reluAVX512(dst, a)
	case isa.AVX2:
		reluAVX2(dst, a)
	default:
		reluGo(dst, a)
	}
}

func exp(dst, a []float32) {
	switch {
	case isa.AVX512:
		expAVX512(dst, a)
	case isa.AVX2:
		expAVX2(dst, a)
	default:
		expGo(dst, a)
	}
}

func log(dst, a []float32) {
	switch {
	case isa.AVX512:
		logAVX512(dst, a)
	case isa.AVX2:
		logAVX2(dst, a)
	default:
		logGo(dst, a)
	}
}

func tanh(dst, a []float32) {
	switch {
	case isa.AVX512:
		tanhAVX512(dst, a)
	case isa.AVX2:
		tanhAVX2(dst, a)
	default:
		tanhGo(dst, a)
	}
}

func sigmoid(dst, a []float32) {
	switch {
	case isa.AVX512:
		sigmoidAVX512(dst, a)
	case isa.AVX2:
		sigmoidAVX2(dst, a)
	default:
		sigmoidGo(dst, a)
	}
}

func gelu(dst, a []float32) {
	switch {
	case isa.AVX512:
		geluAVX512(dst, a)
	case isa.AVX2:
		geluAVX2(dst, a)
	default:
		geluGo(dst, a)
	}
}

func reluGrad(dst, y, dy []float32) {
	switch {
	case isa.AVX512:
		reluGradAVX512(dst, y, dy)
	case isa.AVX2:
		reluGradAVX2(dst, y, dy)
	default:
		reluGradGo(dst, y, dy)
	}
}

func geluGrad(dst, x, dy []float32) {
	switch {
	case isa.AVX512:
		geluGradAVX512(dst, x, dy)
	case isa.AVX2:
		geluGradAVX2(dst, x, dy)
	default:
		geluGradGo(dst, x, dy)
	}
}

func fill(dst []float32, v float32) {
	switch {
	case isa.AVX512:
		fillAVX512(dst, v)
	case isa.AVX2:
		fillAVX2(dst, v)
	default:
		fillGo(dst, v)
	}
}

func normalize(dst, x, center, scale, shift []float32) {
	switch {
	case isa.AVX512:
		normalizeAVX512(dst, x, center, scale, shift)
	case isa.AVX2:
		normalizeAVX2(dst, x, center, scale, shift)
	default:
		normalizeGo(dst, x, center, scale, shift)
	}
}

func normalizeGrad(dst, dy, gain, x, center, scale, shift []float32) {
	switch {
	case isa.AVX512:
		normalizeGradAVX512(dst, dy, gain, x, center, scale, shift)
	case isa.AVX2:
		normalizeGradAVX2(dst, dy, gain, x, center, scale, shift)
	default:
		normalizeGradGo(dst, dy, gain, x, center, scale, shift)
	}
}

func adamW(w, m, v, g []float32, s *AdamWStep) {
	switch {
	case isa.AVX512:
		adamWAVX512(w, m, v, g, s.GradScale, s.Beta1, 1-s.Beta1, s.Beta2, 1-s.Beta2,
			s.Decay, s.StepSize, s.InvSqrtBias2, s.Epsilon)
	case isa.AVX2:
		adamWAVX2(w, m, v, g, s.GradScale, s.Beta1, 1-s.Beta1, s.Beta2, 1-s.Beta2,
			s.Decay, s.StepSize, s.InvSqrtBias2, s.Epsilon)
	default:
		adamWGo(w, m, v, g, s)
	}
}

func sum(a []float32) float64 {
	if n := len(a) &^ (sumStep - 1); isa.AVX2 && n > 0 {
		return sumAVX2(a[:n]) + sumGo(a[n:])
	}
	return sumGo(a)
}

func sumSquares(a []float32) float64 {
	if n := len(a) &^ (sumStep - 1); isa.AVX2 && n > 0 {
		return sumSquaresAVX2(a[:n]) + sumSquaresGo(a[n:])
	}
	return sumSquaresGo(a)
}

func moments(sum, dot []float64, a, b []float32, center []float64) {
	n := 0
	if isa.AVX512 && len(sum) >= 2*momentsStep {
		n = len(sum) &^ (2*momentsStep - 1)
		momentsAVX512(sum[:n], dot, a, b, center)
	}
	if end := len(sum) &^ (momentsStep - 1); isa.AVX2 && end > n {
		momentsAVX2(sum[n:end], dot[n:], a[n:], b[n:], center[n:])
		n = end
	}
	momentsGo(sum[n:], dot[n:], a[n:], b[n:], center[n:])
}

func blend(dst, src []float32, starts *[8]int, weights *[8]float32) {
	switch {
	case isa.AVX512 && len(dst)%vectorWidth512 == 0:
		blendAVX512(dst, src, starts, weights)
	case isa.AVX2:
		blendAVX2(dst, src, starts, weights)
	default:
		blendGo(dst, src, starts, weights)
	}
}

func inCone(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share, least float32) {
	switch {
	case isa.AVX512:
		inConeAVX512(dst, values, vertices, axis, cos, share, least)
	case isa.AVX2:
		inConeAVX2(dst, values, vertices, axis, cos, share, least)
	default:
		inConeGo(dst, values, vertices, axis, cos, share, least)
	}
}

func strongestInCone(values, vertices []float32, axis *[3]float32, cos, share, least float32) int {
	switch {
	case isa.AVX512:
		return strongestInConeAVX512(values, vertices, axis, cos, share, least)
	case isa.AVX2:
		return strongestInConeAVX2(values, vertices, axis, cos, share, least)
	default:
		return strongestInConeGo(values, vertices, axis, cos, share, least)
	}
}

func hadamard(values []float32) {
	switch {
	case isa.AVX512 && len(values)%(4*vectorWidth512) == 0:
		hadamardAVX512(values)
	case isa.AVX2:
		hadamardAVX2(values)
	default:
		hadamardGo(values)
	}
}

func mix(dst, src, weights []float32, stride int) {
	if isa.AVX2 {
		mixAVX2(dst, src, weights, stride)
	} else {
		mixGo(dst, src, weights, stride)
	}
}
