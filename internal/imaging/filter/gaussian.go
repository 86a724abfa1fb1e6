package filter

import (
	"math"

	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

// gaussian returns the operator that smooths n values by sigma voxels and, if asked, differentiates them.
func gaussian(n int, sigma float64, derivative bool, border Border) *operator {
	sigma = max(sigma, 0.01) // narrow enough to be the identity
	reach := math.Ceil(5 * sigma)
	bell := func(x float64) float64 { return math.Exp(-x * x / (2 * sigma * sigma)) }
	total := 0.0
	for x := -reach; x <= reach; x++ {
		total += bell(x)
	}
	op := newOperator(n, n, border, reach, func(i int) float64 { return float64(i) }, func(i, j int) float64 {
		x := float64(j - i)
		if derivative {
			return x / (sigma * sigma) * bell(x) / total
		}
		return bell(x) / total
	})
	return &op
}

// Smooth returns src blurred by a Gaussian of sigmaVox along (z, y, x).
func Smooth(src []float32, shape volume.Shape, sigmaVox [3]float64) []float32 {
	var t term
	for axis := range t {
		t[axis] = gaussian(shape[axis], sigmaVox[axis], false, Nearest)
	}
	return applyOne(src, nil, shape, t)
}

// GradientMagnitude returns the length of the gradient of src, per voxel, at a scale of sigmaVox.
func GradientMagnitude(src []float32, shape volume.Shape, sigmaVox float64) []float32 {
	var smooth, slope term
	for axis, n := range shape {
		smooth[axis], slope[axis] = gaussian(n, sigmaVox, false, Nearest), gaussian(n, sigmaVox, true, Nearest)
	}
	terms := []term{{slope[0], smooth[1], smooth[2]}, {smooth[0], slope[1], smooth[2]}, {smooth[0], smooth[1], slope[2]}}
	return apply(src, nil, shape, terms, func(dst []float32, g [][]float32) {
		clear(dst)
		for _, slope := range g {
			simd.Mul(slope, slope, slope)
			simd.Add(dst, dst, slope)
		}
		simd.Sqrt(dst, dst)
	})
}
