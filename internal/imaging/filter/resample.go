package filter

import (
	"math"

	"github.com/clew/clew/volume"
)

// Resample returns an array of shape out whose voxel v is src at origin + v·step, axis by axis. It interpolates
// linearly, and where a step exceeds one voxel it widens the kernel to match, so that fine detail cannot alias.
func Resample(src []float32, shape, out volume.Shape, origin volume.Point, step [3]float64) []float32 {
	return ResampleToned(src, nil, shape, out, origin, step)
}

// ResampleToned is Resample of what tone makes of src.
func ResampleToned(src []float32, tone Tone, shape, out volume.Shape, origin volume.Point, step [3]float64) []float32 {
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
	return applyOne(src, tone, shape, t)
}

func blend(a, b, t float64) float64 { return a + t*(b-a) }

// Interpolate returns the trilinear value of src at p, taking what lies outside the array as 0.
func Interpolate(src []float32, shape volume.Shape, p volume.Point) float64 {
	if z, y, x := int(p[0]), int(p[1]), int(p[2]); p[0] >= 0 && p[1] >= 0 && p[2] >= 0 &&
		uint(z) < uint(shape[0]-1) && uint(y) < uint(shape[1]-1) && uint(x) < uint(shape[2]-1) {
		// All eight voxels are in the array, as they nearly always are.
		at, row, slice := (z*shape[1]+y)*shape[2]+x, shape[2], shape[1]*shape[2]
		alongX := func(i int) float64 { return blend(float64(src[i]), float64(src[i+1]), p[2]-float64(x)) }
		near, far := blend(alongX(at), alongX(at+row), p[1]-float64(y)), blend(alongX(at+slice), alongX(at+slice+row), p[1]-float64(y))
		return blend(near, far, p[0]-float64(z))
	}
	base := volume.Point{p[0] - 0.5, p[1] - 0.5, p[2] - 0.5}.Voxel()
	var weights [3][2]float64
	for axis, at := range base.Point() {
		weights[axis] = [2]float64{1 - (p[axis] - at), p[axis] - at}
	}
	sum := 0.0
	for corner := range 8 {
		z, y, x := corner>>2, corner>>1&1, corner&1
		if v := (volume.Voxel{base[0] + z, base[1] + y, base[2] + x}); shape.Contains(v) {
			sum += float64(src[shape.Index(v)]) * weights[0][z] * weights[1][y] * weights[2][x]
		}
	}
	return sum
}

// InterpolateWithin is [Interpolate] at the nearest place that is inside the array.
func InterpolateWithin(src []float32, shape volume.Shape, p volume.Point) float64 {
	for axis, size := range shape {
		p[axis] = min(max(p[axis], 0), float64(size-1))
	}
	return Interpolate(src, shape, p)
}
