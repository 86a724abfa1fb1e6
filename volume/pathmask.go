package volume

import (
	"errors"
	"fmt"
	"math"
)

// PathMask returns the case's voxels whose centres lie within radiusVox of any of the paths, each taken as straight
// between its points. It is an error if there are none.
func (c *Case) PathMask(paths [][]World, radiusVox float64) ([]bool, error) {
	if !(radiusVox > 0) || !finite(radiusVox) {
		return nil, fmt.Errorf("the radius is %v, but must be a positive number of voxels", radiusVox)
	}
	if err := c.ValidateScan(); err != nil {
		return nil, err
	}
	mask, drawn := make([]bool, c.Shape.Len()), false
	for _, points := range paths {
		for i, to := range points {
			from := points[max(i-1, 0)]
			drawn = sweepBall(mask, c.Shape, c.Affine.ToVoxel(from), c.Affine.ToVoxel(to), radiusVox) || drawn
		}
	}
	if !drawn {
		return nil, errors.New("no path passes through the case; they may belong to different scans")
	}
	return mask, nil
}

// sweepBall sets the voxels within radius of the line from a to b, and reports whether there are any.
func sweepBall(mask []bool, shape Shape, a, b Point, radius float64) (drawn bool) {
	var first, last Voxel
	var step Point
	length2 := 0.0
	for axis, size := range shape {
		low := max(math.Ceil(min(a[axis], b[axis])-radius), 0)
		high := min(math.Floor(max(a[axis], b[axis])+radius), float64(size-1))
		if !(low <= high) {
			return false
		}
		first[axis], last[axis], step[axis] = int(low), int(high), b[axis]-a[axis]
		length2 += step[axis] * step[axis]
	}
	for z := first[0]; z <= last[0]; z++ {
		for y := first[1]; y <= last[1]; y++ {
			for x := first[2]; x <= last[2]; x++ {
				d, along := Point{float64(z) - a[0], float64(y) - a[1], float64(x) - a[2]}, 0.0
				if length2 > 0 {
					along = min(max((d[0]*step[0]+d[1]*step[1]+d[2]*step[2])/length2, 0), 1)
				}
				d = Point{d[0] - along*step[0], d[1] - along*step[1], d[2] - along*step[2]}
				if d[0]*d[0]+d[1]*d[1]+d[2]*d[2] <= radius*radius+1e-6 { // the trip through millimetres rounds
					mask[shape.Index(Voxel{z, y, x})], drawn = true, true
				}
			}
		}
	}
	return drawn
}
