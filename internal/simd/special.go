package simd

import "math"

// Exp sets dst to e to the power a.
func Exp(dst, a []float32) { exp(dst, a[:len(dst):len(a)]) }

// Log sets dst to the natural logarithm of a.
func Log(dst, a []float32) { log(dst, a[:len(dst):len(a)]) }

// Tanh sets dst to the hyperbolic tangent of a.
func Tanh(dst, a []float32) { tanh(dst, a[:len(dst):len(a)]) }

// Sigmoid sets dst to 1 / (1 + exp(-a)).
func Sigmoid(dst, a []float32) { sigmoid(dst, a[:len(dst):len(a)]) }

// GELU sets dst to a Φ(a), where Φ is the standard normal distribution function.
func GELU(dst, a []float32) { gelu(dst, a[:len(dst):len(a)]) }

// GELUGrad sets dst to dy times the slope of GELU at x.
func GELUGrad(dst, x, dy []float32) { geluGrad(dst, x[:len(dst):len(x)], dy[:len(dst):len(dy)]) }

// geluReach is the distance from zero beyond which GELU is taken for ReLU. They differ there by about 1e-8 at
// most, and the cut keeps subnormal numbers, which are slow, out of the layers that follow.
const geluReach = 6

func expGo(dst, a []float32) {
	for i := range dst {
		dst[i] = float32(math.Exp(float64(a[i])))
	}
}

func logGo(dst, a []float32) {
	for i := range dst {
		dst[i] = float32(math.Log(float64(a[i])))
	}
}

func tanhGo(dst, a []float32) {
	for i := range dst {
		dst[i] = float32(math.Tanh(float64(a[i])))
	}
}

func sigmoidGo(dst, a []float32) {
	for i := range dst {
		dst[i] = float32(1 / (1 + math.Exp(-float64(a[i]))))
	}
}

func geluGo(dst, a []float32) {
	for i := range dst {
		if x := float64(a[i]); x <= -geluReach {
			dst[i] = 0
		} else {
			dst[i] = float32(x * normalCDF(x))
		}
	}
}

func geluGradGo(dst, x, dy []float32) {
	for i := range dst {
		var slope float64
		switch v := float64(x[i]); {
		case v <= -geluReach:
			slope = 0
		case v >= geluReach:
			slope = 1
		default:
			slope = normalCDF(v) + v*math.Exp(-v*v/2)/(math.Sqrt2*math.SqrtPi)
		}
		dst[i] = dy[i] * float32(slope)
	}
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
