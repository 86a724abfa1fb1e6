package lumen

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// Along stands in for the mask that a case lacks, with the voxels near a path that the wall map leaves clear.
func Along(c *volume.Case, path []volume.Point) *Lumen {
	const reach = 7 // the widest tube that a policy follows
	seg := make([]bool, c.Shape.Len())
	for _, p := range curve.Of(path).Resampled(0.5) {
		markNear(seg, c.Shape, p, reach, func(v volume.Voxel) bool { return c.Wall[c.Shape.Index(v)] < wallLevel })
	}
	l := measure(c, mask.Crop(c.Shape, seg))
	l.Fused = true
	return l
}

// Around stands in for that mask with spheres along a path.
func Around(c *volume.Case, path []volume.Point, radiiMM []float64) *Lumen {
	seg, spacing := make([]bool, c.Shape.Len()), c.Affine.SpacingMM()
	for i, radius := range radiiMM {
		reach := radius / slices.Min(spacing[:])
		for _, p := range curve.Of(path[i:min(i+2, len(path))]).Resampled(max(reach/2, 1)) {
			centre := curve.Vec(c.Affine.ToWorld(volume.Point{p.X, p.Y, p.Z}))
			markNear(seg, c.Shape, p, int(reach)+1, func(v volume.Voxel) bool {
				return curve.Distance(curve.Vec(c.Affine.ToWorld(v.Point())), centre) <= radius
			})
		}
	}
	return measure(c, mask.Crop(c.Shape, seg))
}

// markNear marks the voxel of a point, and those in a cube round it that pass a test.
func markNear(seg []bool, shape volume.Shape, p r3.Vec, reach int, passes func(volume.Voxel) bool) {
	centre, cube := volume.Point{p.X, p.Y, p.Z}.Voxel(), volume.Shape{2*reach + 1, 2*reach + 1, 2*reach + 1}
	for k := range cube.Len() {
		d := cube.Voxel(k)
		v := volume.Voxel{centre[0] + d[0] - reach, centre[1] + d[1] - reach, centre[2] + d[2] - reach}
		if shape.Contains(v) && !seg[shape.Index(v)] && (v == centre || passes(v)) {
			seg[shape.Index(v)] = true
		}
	}
}
