package simd

// Moments adds a to sum and a * (b - center) to dot, element by element, in float64.
func Moments(sum, dot []float64, a, b []float32, center []float64) {
	n := len(sum)
	moments(sum, dot[:n:len(dot)], a[:n:len(a)], b[:n:len(b)], center[:n:len(center)])
}

// An Affine is the map (x - Center) * Scale + Shift, with coefficients for every element. Subtracting first keeps
// it accurate for an x that is far from zero and close to Center.
type Affine struct{ Center, Scale, Shift []float32 }

// Normalize sets dst to f(x).
func Normalize(dst, x []float32, f *Affine) {
	n := len(dst)
	normalize(dst, x[:n:len(x)], f.Center[:n:len(f.Center)], f.Scale[:n:len(f.Scale)], f.Shift[:n:len(f.Shift)])
}

// NormalizeGrad sets dst to dy * gain + f(x), which is the form that the gradient of a normalisation takes.
func NormalizeGrad(dst, dy, gain, x []float32, f *Affine) {
	n := len(dst)
	normalizeGrad(dst, dy[:n:len(dy)], gain[:n:len(gain)], x[:n:len(x)],
		f.Center[:n:len(f.Center)], f.Scale[:n:len(f.Scale)], f.Shift[:n:len(f.Shift)])
}

func momentsGo(sum, dot []float64, a, b []float32, center []float64) {
	for i := range sum {
		sum[i] += float64(a[i])
		// The outer conversion forbids fusing, so that this can finish what the assembly began.
		dot[i] += float64(float64(a[i]) * (float64(b[i]) - center[i]))
	}
}

func normalizeGo(dst, x, center, scale, shift []float32) {
	for i := range dst {
		dst[i] = (x[i]-center[i])*scale[i] + shift[i]
	}
}

func normalizeGradGo(dst, dy, gain, x, center, scale, shift []float32) {
	for i := range dst {
		dst[i] = (x[i]-center[i])*scale[i] + shift[i] + dy[i]*gain[i]
	}
}
