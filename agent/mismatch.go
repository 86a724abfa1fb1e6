package agent

import (
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/volume"
)

// spacingTolerance is the relative difference in voxel size that a policy does not notice.
const spacingTolerance = 0.05

// PreparationOf returns how a case was prepared, taking the spacing from its affine if it records none.
func PreparationOf(c *volume.Case) volume.Preparation {
	p := c.Preparation
	if s := c.Affine.SpacingMM(); p.SpacingMM == 0 {
		p.SpacingMM = (s[0] + s[1] + s[2]) / 3
	}
	return p
}

// Mismatches returns a warning for each way in which a case was prepared unlike the policy's training cases.
// What either does not record is not compared.
func (p *Policy) Mismatches(c *volume.Case) []string {
	if c == nil {
		return nil
	}
	warnings := p.scaleWarnings(c)
	want, got := p.Preparation, PreparationOf(c)
	warn := func(format string, args ...any) {
		warnings = append(warnings, fmt.Sprintf("case %s ", c.Name)+fmt.Sprintf(format, args...))
	}
	spacing := c.Affine.SpacingMM()
	if slices.Max(spacing[:]) > (1+spacingTolerance)*slices.Min(spacing[:]) {
		warn("has voxels of %.3g × %.3g × %.3g mm, and the policy takes them as cubes", spacing[2], spacing[1], spacing[0])
	}
	if p.Scope.AnyPreparation {
		return warnings
	}
	if want.SpacingMM > 0 && math.Abs(got.SpacingMM/want.SpacingMM-1) > spacingTolerance {
		warn("has a spacing of %.3g mm, and the policy is for %.3g mm: prepare it with --spacing %.3g",
			got.SpacingMM, want.SpacingMM, want.SpacingMM)
	}
	if want.WallFilter != "" && got.WallFilter != "" && got.WallFilter != want.WallFilter {
		warn("has the wall map %q, and the policy is for %q: prepare it with --wall %s", got.WallFilter, want.WallFilter, want.WallFilter)
	}
	if none := [2]float64{}; want.Window != none && got.Window != none && got.Window != want.Window {
		warn("has the intensity window %g to %g, and the policy is for %g to %g: prepare it with --like and one of the policy's cases",
			got.Window[0], got.Window[1], want.Window[0], want.Window[1])
	}
	return warnings
}
