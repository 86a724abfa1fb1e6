package picture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// drawable returns an error unless the case and the path can be placed in the world.
func drawable(c *volume.Case, path []volume.Point) error {
	if c == nil {
		return errors.New("there is no case")
	}
	if n := c.Shape.Len(); n <= 0 || len(c.Seg) != n || len(c.Image) != n {
		return fmt.Errorf("the case's image and mask do not have its shape %v", c.Shape)
	}
	if back := c.Affine.ToVoxel(c.Affine.ToWorld(volume.Point{})); back.Voxel() != (volume.Voxel{}) {
		return errors.New("the case's affine has no inverse")
	}
	for _, p := range slices.Concat(path, c.Centerline) {
		if !(math.Abs(p[0])+math.Abs(p[1])+math.Abs(p[2]) < 1e9) {
			return fmt.Errorf("cannot place the point %v", p)
		}
	}
	return nil
}

func inWorld(c *volume.Case, points ...volume.Point) (world []r3.Vec) {
	for _, p := range points {
		world = append(world, curve.Vec(c.Affine.ToWorld(p)))
	}
	return world
}
