package agent

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clew/clew/internal/imaging/unitscale"
	"github.com/clew/clew/volume"
)

// Rescaled returns a case on the scale that the policy was trained on. A policy that learned from channels in 0..1
// is blind to an image in Hounsfield units, or a wall map in 0..255, which a case from another program may hold.
// Any other case is returned as it is; none is changed.
func (p *Policy) Rescaled(c *volume.Case) *volume.Case {
	image, wall := p.foreignRanges(c)
	return unitscale.Apply(c, image, wall)
}

// foreignRanges returns the values of the image and of the wall map that should be 0 and 1, or nil if they are.
func (p *Policy) foreignRanges(c *volume.Case) (image, wall *[2]float64) {
	image, wall = unitscale.Ranges(c, p.Preparation.Window)
	if !p.takesUnit("image") {
		image = nil
	}
	if !p.takesUnit("wall") {
		wall = nil
	}
	return image, wall
}

// takesUnit reports whether the policy's training cases recorded that Clew scaled them into 0..1, and it reads the channel.
func (p *Policy) takesUnit(channel string) bool {
	return p.Preparation.Window != [2]float64{} && slices.ContainsFunc(p.Geometry.Channels, func(name string) bool {
		return name == channel || name == "coarse_"+channel
	})
}

// scaleWarnings says what Rescaled does to a case or, where the policy's own scale is unknown, that it is far off.
func (p *Policy) scaleWarnings(c *volume.Case) (warnings []string) {
	image, wall := p.foreignRanges(c)
	for i, limits := range []*[2]float64{image, wall} {
		if limits != nil {
			warnings = append(warnings, fmt.Sprintf("case %s has %s that is not in 0..1 as the policy's were, so %.4g to %.4g is taken as 0 to 1",
				c.Name, []string{"an image", "a wall map"}[i], limits[0], limits[1]))
		}
	}
	i := slices.Index(p.Geometry.Channels, "image")
	if image != nil || i < 0 || i >= min(len(p.Scaling.Mean), len(p.Scaling.Std)) || len(c.Image) == 0 {
		return warnings
	}
	// A case's range spans a few deviations of the training cases' patches. A deviation of 0 counts as 1.
	low, high, mean, std := slices.Min(c.Image), slices.Max(c.Image), p.Scaling.Mean[i], cmp.Or(p.Scaling.Std[i], 1)
	if spread := (high - low) / std; spread > 200 || 0 < spread && spread < 0.2 {
		warnings = append(warnings, fmt.Sprintf("case %s has an image of %.4g to %.4g, and the policy's had a mean of %.3g and a deviation of %.3g: scale them alike",
			c.Name, low, high, mean, std))
	}
	return warnings
}
