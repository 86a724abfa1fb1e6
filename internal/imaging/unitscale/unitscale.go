package unitscale

import (
	"slices"

	"github.com/clew/clew/volume"
)

// Of returns a case in 0..1, taking Hounsfield units through the soft-tissue window.
func Of(c *volume.Case) *volume.Case {
	image, wall := Ranges(c, [2]float64{-150, 250})
	return Apply(c, image, wall)
}

// Ranges returns the values of the image and of the wall map that should be 0 and 1, or nil if they are. An image in
// Hounsfield units gets the window.
func Ranges(c *volume.Case, window [2]float64) (image, wall *[2]float64) {
	if c == nil || len(c.Image) == 0 || len(c.Wall) == 0 {
		return nil, nil
	}
	// Resampling and noise can take a scaled image a little outside its range.
	const slack = 0.5
	switch low, high := float64(slices.Min(c.Image)), float64(slices.Max(c.Image)); {
	case low < high && low < -30:
		image = &window
	case low < high && (low < -slack || high > 1+slack):
		image = &[2]float64{low, high}
	}
	if high := float64(slices.Max(c.Wall)); high > 1+slack {
		wall = &[2]float64{0, high}
	}
	return image, wall
}

// Apply returns a copy of the case with those ranges mapped to 0..1, or the case itself if both are nil.
func Apply(c *volume.Case, image, wall *[2]float64) *volume.Case {
	if image == nil && wall == nil {
		return c
	}
	rescaled := *c
	rescaled.Image, rescaled.Wall = intoUnit(c.Image, image), intoUnit(c.Wall, wall)
	return &rescaled
}

func intoUnit(values []float32, limits *[2]float64) []float32 {
	if limits == nil {
		return values
	}
	scaled := make([]float32, len(values))
	for i, v := range values {
		scaled[i] = float32(min(max((float64(v)-limits[0])/(limits[1]-limits[0]), 0), 1))
	}
	return scaled
}
