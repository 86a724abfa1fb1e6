package score

import (
	"slices"

	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// Tolerances are in radii of the tube, so that they are the same at any spacing.
const (
	marginRadii = 1.0 / 3 // how far outside the lumen a path may stray
	coreRadii   = 0.5     // how near the centreline it is in the lumen, even where a mask has a gap
	jumpRadii   = 3       // how much of the centreline it may skip
	backRadii   = 2       // how far it may fall back along the centreline
	// A path may be longestRatio times as long as the centreline that it spans, and a diameter more.
	longestRatio = 1.25
)

// radiusMM returns the median, over the centreline, of the distance to the nearest voxel outside the lumen.
// It is at least a voxel.
func radiusMM(c *volume.Case, lumen []bool, truth *sampled) float64 {
	spacing := c.Affine.SpacingMM()
	depths := slices.Repeat([]float64{slices.Min(spacing[:])}, len(truth.samples))
	if len(lumen) != c.Shape.Len() {
		return depths[0]
	}
	if m := mask.Crop(c.Shape, lumen); m != nil {
		depth := m.Depth(spacing)
		for i, s := range truth.samples {
			if v := s.vox.Voxel(); m.Has(v) {
				depths[i] = float64(depth[m.Index(v)])
			}
		}
	}
	slices.Sort(depths)
	return depths[len(depths)/2]
}
