package prepare

import (
	"fmt"
	"math"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// WithEnds returns a case with another start or end, or both; nil keeps one. Each must be in the mask or within two voxels of it.
// The new case shares the arrays that do not depend on its ends, and has no true centreline.
func WithEnds(c *volume.Case, start, end *volume.World) (*volume.Case, error) {
	if err := c.Validate(); err != nil || start == nil && end == nil {
		return c, err
	}
	moved, m := *c, mask.Crop(c.Shape, c.Seg)
	moved.Centerline, moved.TruePath = nil, nil
	for i, voxel := range []*volume.Voxel{&moved.Start, &moved.End} {
		w := []*volume.World{start, end}[i]
		if w == nil {
			continue
		}
		at, found := c.Affine.ToVoxel(*w), false
		if *voxel, found = nearestInMask(m, at); !found {
			return nil, fmt.Errorf("case %s: the %s %.1f is outside its mask; it must be in RAS millimetres, and in the piece of the mask that was kept", c.Name, endNames[i], *w)
		}
		for axis := range at {
			moved.EndOffsets[i][axis] = min(max(at[axis]-float64(voxel[axis]), -inVoxel), inVoxel)
		}
	}
	geodesic := func(from volume.Voxel) []float32 {
		distances := mask.Paste(m, m.Geodesic(m.Index(from), c.Affine.SpacingMM()), c.Shape, float32(math.Inf(-1)))
		for i, d := range distances {
			if d > math.MaxFloat32 { // in another piece
				distances[i] = float32(math.Inf(-1))
			}
		}
		return distances
	}
	moved.GeodesicStart, moved.GeodesicEnd = geodesic(moved.Start), geodesic(moved.End)
	if err := moved.Validate(); err != nil {
		return nil, err
	}
	return &moved, nil
}

func nearestInMask(m *mask.Mask, at volume.Point) (nearest volume.Voxel, found bool) {
	const reach = 2
	cube, centre, least := volume.Shape{2*reach + 1, 2*reach + 1, 2*reach + 1}, at.Voxel(), math.Inf(1)
	for i := range cube.Len() {
		d := cube.Voxel(i)
		v := volume.Voxel{centre[0] + d[0] - reach, centre[1] + d[1] - reach, centre[2] + d[2] - reach}
		if apart := curve.Distance(curve.Vec(at), curve.Vec(v.Point())); m.Has(v) && apart < least {
			nearest, least, found = v, apart, true
		}
	}
	return nearest, found
}
