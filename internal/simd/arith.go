package simd

import "math"

// Add sets dst to a + b.
func Add(dst, a, b []float32) { add(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// Sub sets dst to a - b.
func Sub(dst, a, b []float32) { sub(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// Mul sets dst to a * b.
func Mul(dst, a, b []float32) { mul(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// Div sets dst to a / b.
func Div(dst, a, b []float32) { div(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// Min sets dst to the smaller of a and b, or to NaN where either is NaN.
func Min(dst, a, b []float32) { minimum(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// Max sets dst to the larger of a and b, or to NaN where either is NaN.
func Max(dst, a, b []float32) { maximum(dst, a[:len(dst):len(a)], b[:len(dst):len(b)]) }

// Neg sets dst to -a.
func Neg(dst, a []float32) { neg(dst, a[:len(dst):len(a)]) }

// Abs sets dst to |a|.
func Abs(dst, a []float32) { abs(dst, a[:len(dst):len(a)]) }

// Sqrt sets dst to the square root of a.
func Sqrt(dst, a []float32) { sqrt(dst, a[:len(dst):len(a)]) }

// ReLU sets dst to max(a, 0). NaN stays NaN.
func ReLU(dst, a []float32) { relu(dst, a[:len(dst):len(a)]) }

// ReLUGrad sets dst to dy where y > 0, and to 0 elsewhere.
func ReLUGrad(dst, y, dy []float32) { reluGrad(dst, y[:len(dst):len(y)], dy[:len(dst):len(dy)]) }

// Fill sets every element of dst to v.
func Fill(dst []float32, v float32) { fill(dst, v) }

func addGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func subGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func mulGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func divGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

func minimumGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

func maximumGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

func negGo(dst, a []float32) {
	for i := range dst {
		dst[i] = -a[i]
	}
}

func absGo(dst, a []float32) {
	for i := range dst {
		dst[i] = math.Float32frombits(math.Float32bits(a[i]) &^ (1 << 31))
	}
}

func sqrtGo(dst, a []float32) {
	for i := range dst {
		dst[i] = float32(math.Sqrt(float64(a[i])))
	}
}

func reluGo(dst, a []float32) {
	for i := range dst {
		dst[i] = max(a[i], 0)
	}
}

func reluGradGo(dst, y, dy []float32) {
	for i := range dst {
		if y[i] > 0 {
			dst[i] = dy[i]
		} else {
			dst[i] = 0
		}
	}
}

func fillGo(dst []float32, v float32) {
	for i := range dst {
		dst[i] = v
	}
}
