package prepare

import (
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// nearlyRAS is turned a little from the R, A and S axes. On a grid at 45° to them, that breaks the tie which the
// file's order of axes would otherwise decide.
var nearlyRAS = [3][3]float64{{1, 1e-4, -2e-4}, {-1e-4, 1, 4e-4}, {2e-4, -4e-4, 1}}

// axisOrder returns, for each of R, A and S, the affine's column that runs along it.
func axisOrder(affine volume.Affine) (order [3]int) {
	spacing := affine.SpacingMM()
	best := -1.0
	for _, o := range [][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		alignment := 0.0
		for row, column := range o {
			along := nearlyRAS[row]
			alignment += math.Abs(along[0]*affine[0][column]+along[1]*affine[1][column]+along[2]*affine[2][column]) / spacing[2-column]
		}
		if alignment > best {
			order, best = o, alignment
		}
	}
	return order
}

// reorient permutes and flips a volume's axes to lie as near to RAS as they can, so that a case does not depend
// on the order in which its scan was saved. If it may consume v, flips take no new memory.
// A header with no Data gets the same grid as the whole volume.
func reorient(v *volume.Volume, consume bool) *volume.Volume {
	order := axisOrder(v.Affine)
	out := &volume.Volume{Affine: v.Affine, Labels: v.Labels, Warnings: v.Warnings}
	var first volume.Voxel // the voxel of v that comes first in out
	var strides [3]int     // in v, along out's axes
	for direction, column := range order {
		var unit volume.Voxel
		sign, axis := 1, 2-column
		if v.Affine[direction][column] < 0 {
			sign, first[axis] = -1, v.Shape[axis]-1
		}
		unit[axis] = sign
		out.Shape[2-direction], strides[2-direction] = v.Shape[axis], v.Shape.Index(unit)
		for row := range 3 {
			out.Affine[row][direction] = float64(sign)*v.Affine[row][column] + 0 // adding 0 turns -0 into 0
		}
	}
	if order == [3]int{0, 1, 2} && first == (volume.Voxel{}) && out.Affine == v.Affine {
		return v
	}
	for row, at := range v.Affine.ToWorld(first.Point()) {
		out.Affine[row][3] = at
	}
	if v.Data == nil {
		return out
	}
	if consume && order == [3]int{0, 1, 2} {
		mirror(v.Data, v.Shape, first)
		out.Data = v.Data
		return out
	}
	out.Data = memory.Large[float32](len(v.Data))
	parallel.Ranges(out.Shape[0], func(lo, hi int) {
		for z := lo; z < hi; z++ {
			for y := range out.Shape[1] {
				at := v.Shape.Index(first) + z*strides[0] + y*strides[1]
				row := out.Data[out.Shape.Index(volume.Voxel{z, y, 0}):][:out.Shape[2]]
				for x := range row {
					row[x] = v.Data[at+x*strides[2]]
				}
			}
		}
	})
	return out
}

// mirror reverses, in place, the axes along which the voxel that is to come first is not at 0.
func mirror(data []float32, shape volume.Shape, first volume.Voxel) {
	parallel.Ranges(shape[1], func(lo, hi int) {
		for z := range shape[0] {
			for y := lo; y < hi; y++ {
				at := shape.Index(volume.Voxel{z, y, 0})
				opposite := shape.Index(volume.Voxel{max(z-first[0], first[0]-z), max(y-first[1], first[1]-y), 0})
				if opposite < at {
					continue // the earlier row of a pair moves both
				}
				a, b := data[at:][:shape[2]], data[opposite:][:shape[2]]
				for x := range a {
					a[x], b[x] = b[x], a[x]
				}
				if first[2] > 0 {
					slices.Reverse(a)
					if opposite != at {
						slices.Reverse(b)
					}
				}
			}
		}
	})
}
