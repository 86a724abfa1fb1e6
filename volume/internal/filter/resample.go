package filter

import (
	"math"

	"github.com/clew/clew/volume"
)

// Resample returns an array of shape out whose voxel v is src at origin + v·step, axis by axis. It interpolates
// linearly, and where a step exceeds one voxel it widens the kernel to match, so that fine detail cannot alias.
func Resample(src []float32, shape, out volume.Shape, origin volume.Point, step [3]float64) []float32 {
	var t term
	for axis := range t {
		reach := max(step[axis], 1)
		centre := func(i int) float64 { return origin[axis] + float64(i)*step[axis] }
		op := newOperator(out[axis], shape[axis], Nearest, reach, centre, func(i, j int) float64 {
			return max(1-math.Abs(float64(j)-centre(i))/reach, 0)
		})
		for _, b := range op {
			var total float32
			for _, w := range b.weights {
				total += w
			}
			for j := range b.weights {
				b.weights[j] /= total
			}
		}
		t[axis] = &op
	}
	return applyOne(src, shape, t)
}

// Interpolate returns the trilinear value of src at p, taking what lies outside the array as 0.
func Interpolate(src []float32, shape volume.Shape, p volume.Point) float64 {
	base := volume.Point{p[0] - 0.5, p[1] - 0.5, p[2] - 0.5}.Voxel()
	sum := 0.0
	for corner := range 8 {
		v := volume.Voxel{base[0] + corner>>2, base[1] + corner>>1&1, base[2] + corner&1}
		if !shape.Contains(v) {
			continue
		}
		if value := src[shape.Index(v)]; value != 0 {
			at := v.Point()
			sum += float64(value) * (1 - math.Abs(p[0]-at[0])) * (1 - math.Abs(p[1]-at[1])) * (1 - math.Abs(p[2]-at[2]))
		}
	}
	return sum
}
