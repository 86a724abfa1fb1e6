//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// wide takes the elements at which the assembly stops one by one, so that none depends on its neighbours.
func wide(fn wideFn, dst, a []float64) {
	if !isa.AVX2 {
		wideGo(fn, dst, a)
		return
	}
	for i := fn.vectors(dst, a); i < len(dst); i += fn.vectors(dst[i:], a[i:]) {
		if same := []float64{a[i], a[i], a[i], a[i]}; fn.vectorsAVX2(same, same) > 0 {
			dst[i] = same[0]
		} else {
			wideGo(fn, dst[i:i+1], a[i:])
		}
		i++
	}
}

func (fn wideFn) vectors(dst, a []float64) (done int) {
	if isa.AVX512 {
		done = fn.vectorsAVX512(dst, a)
	}
	return done + fn.vectorsAVX2(dst[done:], a[done:])
}

func (fn wideFn) vectorsAVX512(dst, a []float64) (done int) {
	switch fn {
	case wideLog:
		return log64AVX512(dst, a)
	case wideLogGamma:
		return logGammaAVX512(dst, a)
	}
	return digammaAVX512(dst, a)
}

func (fn wideFn) vectorsAVX2(dst, a []float64) (done int) {
	switch fn {
	case wideLog:
		return log64AVX2(dst, a)
	case wideLogGamma:
		return logGammaAVX2(dst, a)
	}
	return digammaAVX2(dst, a)
}
