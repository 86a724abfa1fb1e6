package prepare

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// squareCosine is the most that axes at right angles may lean toward each other: it errs by 0.05% in a length.
const squareCosine = 1e-3

// unshear returns the scan on axes at right angles, which is the scan itself if it has them. The rows keep their
// direction and the slices their plane, so under gantry tilt each slice only slides within that plane.
// Beyond the scan, its outermost voxels are repeated.
func unshear(scan *volume.Volume) (*volume.Volume, error) {
	out, sheared := &volume.Volume{Affine: scan.Affine, Warnings: scan.Warnings}, false
	var units []r3.Vec
	for column := range 3 {
		axis := r3.Vec{X: scan.Affine[0][column], Y: scan.Affine[1][column], Z: scan.Affine[2][column]}
		for _, unit := range units {
			sheared = sheared || math.Abs(r3.Cos(axis, unit)) > squareCosine
			axis = r3.Sub(axis, r3.Scale(r3.Dot(axis, unit), unit))
		}
		units = append(units, r3.Unit(axis))
		out.Affine[0][column], out.Affine[1][column], out.Affine[2][column] = axis.X, axis.Y, axis.Z
	}
	if !sheared {
		return scan, nil
	}

	var lo, hi volume.Point
	for _, corner := range corners(scan.Affine, volume.Voxel{}, scan.Shape) {
		for axis, x := range out.Affine.ToVoxel(corner) {
			lo[axis], hi[axis] = min(lo[axis], math.Round(x)), max(hi[axis], math.Round(x))
		}
	}
	const mostGrowth = 8 // a tilt of 30° through a whole body gives under 4
	if voxels := (hi[0] - lo[0] + 1) * (hi[1] - lo[1] + 1) * (hi[2] - lo[2] + 1); voxels > float64(max(mostGrowth*scan.Shape.Len(), roomyVoxels)) {
		return nil, fmt.Errorf("its axes are so sheared that it would take %.3g voxels on square ones; check its affine", voxels)
	}
	out.Affine = rescale(out.Affine, lo, [3]float64{1, 1, 1})
	out.Shape = volume.Shape{int(hi[0]-lo[0]) + 1, int(hi[1]-lo[1]) + 1, int(hi[2]-lo[2]) + 1}
	if err := memory.CheckFits(floatBytes * out.Shape.Len()); err != nil {
		return nil, fmt.Errorf("there is no room to square its sheared axes: %w", err)
	}
	out.Data = memory.Large[float32](out.Shape.Len())
	toScan := between(out.Affine, scan.Affine)
	parallel.Ranges(len(out.Data), func(first, last int) {
		for i := first; i < last; i++ {
			p := toScan(out.Shape.Voxel(i))
			for axis := range p {
				p[axis] = min(max(p[axis], 0), float64(scan.Shape[axis]-1))
			}
			out.Data[i] = float32(filter.Interpolate(scan.Data, scan.Shape, p))
		}
	})
	return out, nil
}
