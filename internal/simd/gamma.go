package simd

import (
	"math"

	"github.com/clew/clew/internal/simd/special"
)

// Log64 sets dst to the natural logarithm of a.
func Log64(dst, a []float64) { wide(wideLog, dst, a[:len(dst):len(a)]) }

// LogGamma sets dst to log|Γ(a)|. Near its zeros, 1 and 2, the error is absolute: below 2e-14.
func LogGamma(dst, a []float64) { wide(wideLogGamma, dst, a[:len(dst):len(a)]) }

// Digamma sets dst to the derivative of LogGamma, or NaN unless a is positive.
func Digamma(dst, a []float64) { wide(wideDigamma, dst, a[:len(dst):len(a)]) }

// A wideFn is one of the float64 functions that a Beta distribution needs.
type wideFn int

const (
	wideLog wideFn = iota
	wideLogGamma
	wideDigamma
)

func wideGo(fn wideFn, dst, a []float64) {
	f := [...]func(float64) float64{math.Log, special.LogGamma, special.Digamma}[fn]
	for i := range dst {
		dst[i] = f(a[i])
	}
}
