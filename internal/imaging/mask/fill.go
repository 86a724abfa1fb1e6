package mask

import (
	"math"

	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// Fill sets the case's Seg, geodesics and peaks from the mask. The case must have its Shape, Affine, Start and
// End, and the mask must be one piece that holds both ends.
func (m *Mask) Fill(c *volume.Case) {
	geodesic := func(from volume.Voxel) []float32 {
		return Paste(m, m.Geodesic(m.Index(from), c.Affine.SpacingMM()), c.Shape, float32(math.Inf(-1)))
	}
	parallel.Do(
		func() { c.GeodesicStart = geodesic(c.Start) },
		func() { c.GeodesicEnd = geodesic(c.End) },
		func() { c.Seg, c.Peaks = Paste(m, m.Inside, c.Shape, false), m.Peaks(m.Depth(Cubes)) },
	)
}

// Paste returns a grid of the given shape that holds the values on the mask's set voxels and fill elsewhere.
func Paste[T any](m *Mask, values []T, shape volume.Shape, fill T) []T {
	grid := memory.Filled(shape.Len(), fill)
	for i, set := range m.Inside {
		if set {
			grid[shape.Index(m.Voxel(i))] = values[i]
		}
	}
	return grid
}
