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
	return apply(src, shape, terms, func(dst []float32, h [][]float32) {
		for i := range dst {
			var m [6]float64
			for k := range m {
				m[k] = float64(polarity) * float64(h[k][i])
			}
			dst[i] = float32(ridgeStrength(m))
		}
	})
}

// ridgeStrength adds to each eigenvalue of the Hessian m (zz, yy, xx, yx, zx, zy) a quarter of the other two, and
// returns the sum of greatest magnitude, or 0 if that is negative.
func ridgeStrength(m [6]float64) float64 {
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
	sin, cos := math.Sincos(math.Acos(min(max(determinant/(2*p*p*p), -1), 1)) / 3)
	highest, lowest := 1.5*(q+p*cos), 1.5*(q-p*(cos+math.Sqrt(3)*sin)/2)
	if highest < -lowest {
		return 0
	}
	return highest
}
