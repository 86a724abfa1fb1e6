package filter

import (
	"math"

	"github.com/clew/clew/volume"
)

// Polarity says whether ridges are darker or brighter than their surroundings.
type Polarity float64

// The values are the sign of the curvature across such a ridge.
const (
	Dark   Polarity = 1
	Bright Polarity = -1
)

// Meijering returns the ridge strength of Meijering et al. (Cytometry A 58, 2004) at a scale of sigmaVox.
// Divided by its maximum, it is scikit-image's filter of that name.
func Meijering(src []float32, shape volume.Shape, sigmaVox float64, polarity Polarity, border Border) []float32 {
	// The Hessian is a gradient of a gradient, each at sigma/√2. Near a face it matters which of the two
	// differentiates an axis: the lower axis goes first.
	var none, first, second, both term
	for axis, n := range shape {
		smooth, slope := *gaussian(n, sigmaVox/math.Sqrt2, false, border), *gaussian(n, sigmaVox/math.Sqrt2, true, border)
		none[axis], first[axis] = new(smooth.then(smooth)), new(slope.then(smooth))
		second[axis], both[axis] = new(smooth.then(slope)), new(slope.then(slope))
	}
	terms := []term{
		{both[0], none[1], none[2]},    // zz
		{none[0], both[1], none[2]},    // yy
		{none[0], none[1], both[2]},    // xx
		{none[0], first[1], second[2]}, // yx
		{first[0], none[1], second[2]}, // zx
		{first[0], second[1], none[2]}, // zy
	}
	return apply(src, nil, shape, terms, func(dst []float32, h [][]float32) {
		sign, n := float64(polarity), len(dst)
		zz, yy, xx, yx, zx, zy := h[0][:n], h[1][:n], h[2][:n], h[3][:n], h[4][:n], h[5][:n]
		var m [6]float64
		for i := range dst {
			m[0], m[1], m[2] = sign*float64(zz[i]), sign*float64(yy[i]), sign*float64(xx[i])
			m[3], m[4], m[5] = sign*float64(yx[i]), sign*float64(zx[i]), sign*float64(zy[i])
			dst[i] = float32(ridgeStrength(&m))
		}
	})
}

// ridgeStrength adds to each eigenvalue of the Hessian m (zz, yy, xx, yx, zx, zy) a quarter of the other two, and
// returns the sum of greatest magnitude, or 0 if that is negative.
func ridgeStrength(m *[6]float64) float64 {
	// With the mean eigenvalue q taken off the diagonal, the eigenvalues are q + 2p·cos(angle + 2πk/3).
	q := (m[0] + m[1] + m[2]) / 3
	a, b, c := m[0]-q, m[1]-q, m[2]-q
	p := math.Sqrt((a*a + b*b + c*c + 2*(m[3]*m[3]+m[4]*m[4]+m[5]*m[5])) / 6)
	if p == 0 {
		return max(1.5*q, 0)
	}
	if 4*q < -p {
		return 0 // the lowest sum outweighs the highest at every angle
	}
	determinant := a*b*c + 2*m[3]*m[4]*m[5] - a*m[3]*m[3] - b*m[4]*m[4] - c*m[5]*m[5]
	cos3 := determinant / (2 * p * p * p) // of three times the angle

	// The lowest sum outweighs the highest if 2q/p is below the middle one of the three cosines. That is the root
	// of 4u³ − 3u = cos3 between ±1/2, where the cubic falls.
	if u := 2 * q / p; u < 0.5 && u*(4*u*u-3) > cos3 {
		return 0
	}
	return 1.5 * (q + p*cosOfThird(cos3))
}

// cosOfThird returns cos(acos(x)/3) to within 10⁻¹⁰, several times faster. As a function of the cosine of half the
// angle it is smooth even at x = −1; the polynomial interpolates that function at the Chebyshev points.
func cosOfThird(x float64) float64 {
	s := math.Sqrt(math.Abs(1+x) / 2) // rounding can take x just below −1
	s2 := s * s
	low := 0.5000000000122 + 0.5773502656667*s + s2*(-0.1111109406825+0.0534550879754*s)
	middle := -0.0328888925745 + 0.0226688471500*s + s2*(-0.0162825067896+0.0112307400818*s)
	high := -0.0066872972802 + 0.0030293651531*s + s2*(-0.0008874404593+0.0001227717536*s)
	return low + s2*s2*(middle+s2*s2*high)
}
