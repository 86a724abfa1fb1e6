package voxels

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// LPS holds the signs that turn left-posterior-superior coordinates into RAS.
var LPS = [3]float64{-1, -1, 1}

// Affine places an array by the step along each of its axes and its first voxel, in a space that signs turn into RAS.
func Affine(signs [3]float64, steps [3][3]float64, origin [3]float64) (affine [4][4]float64) {
	for row, sign := range signs {
		for column, step := range steps {
			affine[row][column] = sign*step[row] + 0 // adding zero turns -0 into 0
		}
		affine[row][3] = sign*origin[row] + 0
	}
	affine[3][3] = 1
	return affine
}

// CompleteSteps gives a line or a slice, of so many axes, those that it lacks: 1 mm long, at right angles to those it has.
func CompleteSteps(steps *[3][3]float64, axes int) {
	vector := func(v [3]float64) r3.Vec { return r3.Vec{X: v[0], Y: v[1], Z: v[2]} }
	normal := func(a, b r3.Vec) [3]float64 {
		n := r3.Unit(r3.Cross(a, b))
		return [3]float64{n.X, n.Y, n.Z}
	}
	first := vector(steps[0])
	if axes < 2 {
		across := r3.Vec{Z: 1}
		if first.X == 0 && first.Y == 0 {
			across = r3.Vec{X: 1}
		}
		steps[1] = normal(across, first)
	}
	if axes < 3 {
		steps[2] = normal(first, vector(steps[1]))
	}
}

// SpatialFirst reorders the values so that the spatial axes run fastest, and the others follow in their order.
func SpatialFirst(data []float32, shape, spatial []int) []float32 {
	order := slices.Clone(spatial)
	for axis := range shape {
		if !slices.Contains(spatial, axis) {
			order = append(order, axis)
		}
	}
	order = slices.DeleteFunc(order, func(axis int) bool { return shape[axis] == 1 })
	if slices.IsSorted(order) {
		return data
	}
	strides, stride := make([]int, len(shape)), 1
	for _, axis := range order {
		strides[axis] = stride
		stride *= shape[axis]
	}
	out, index, at := make([]float32, len(data)), make([]int, len(shape)), 0
	for _, v := range data {
		if v != 0 { // pages of a mask that are never written cost no memory
			out[at] = v
		}
		for axis, size := range shape {
			at += strides[axis]
			if index[axis]++; index[axis] < size {
				break
			}
			at -= size * strides[axis]
			index[axis] = 0
		}
	}
	return out
}
