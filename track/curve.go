package track

import (
	"context"
	"errors"
	"slices"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// Curve returns the path of a curve that a user has drawn or edited, with no tracking. It is the spline through the control
// points, in their order and not centred, so its length is about what 3D Slicer shows. Its verdict is as from [Judge], between its own ends.
func Curve(ctx context.Context, c *volume.Case, controlPoints []volume.World) (Path, error) {
	if err := c.Validate(); err != nil {
		return Path{}, err
	}
	if _, err := inVoxels(c, controlPoints); err != nil {
		return Path{}, err
	}
	spacing := c.Affine.SpacingMM()
	var points []volume.World
	for _, p := range curve.Of(controlPoints).Splined(slices.Min(spacing[:])) {
		points = append(points, curve.World(p))
	}
	inside := slices.DeleteFunc(slices.Clone(points), func(w volume.World) bool {
		v := c.Affine.ToVoxel(w).Voxel()
		return !c.Shape.Contains(v) || !c.Seg[c.Shape.Index(v)]
	})
	switch {
	case len(points) < 2:
		return Path{}, errors.New("a curve needs two different points")
	case 2*len(inside) < len(points):
		return Path{}, errors.New("most of the curve lies outside the mask; it must be of this tube, and in RAS millimetres")
	}
	own, err := prepare.WithEnds(c, &inside[0], &inside[len(inside)-1])
	if err != nil { // as for a closed curve
		own = c
	}
	paths, err := Judge(ctx, own, points)
	if err != nil {
		return Path{}, err
	}
	p := paths[0]
	if runsBackward(own, points) {
		p = paths[1]
	}
	p.Why = "the curve was given"
	return p, nil
}
