package volume

import (
	"fmt"

	"github.com/clew/clew/volume/internal/girth"
)

// fusedExcess is the excess from which a mask looks fused. An even tube has 1.1 to 1.2, and fused phantoms have
// 4 or more. Of real masks, one colon has 1.9 and one small bowel 2.5.
const fusedExcess = 2.2

// LooksFused reports whether touching loops seem to have merged in the case's mask, so that the geodesic between
// its ends is a shortcut. It is so if the mask holds far more than a tube of that length and of the mask's girth.
// It is false for a case with no tube.
func (c *Case) LooksFused() bool { return c.hasTube() && c.excess() > fusedExcess }

// excess is [girth.Excess] of the piece that the ends are in: the others tell nothing.
func (c *Case) excess() float64 {
	inside := func(i int) bool { return c.Seg[i] && c.GeodesicStart[i] >= 0 }
	return girth.Excess(c.Shape, c.Affine.SpacingMM(), inside, float64(c.GeodesicStart[c.Shape.Index(c.End)]))
}

// Warnings returns what is doubtful in a valid case. It does not look for what [Case.Validate] refuses.
func (c *Case) Warnings() []string {
	if !c.hasTube() {
		return nil
	}
	const leastInside = 0.8
	inside := 0
	for _, p := range c.Centerline {
		if v := p.Voxel(); c.Shape.Contains(v) && c.Seg[c.Shape.Index(v)] {
			inside++
		}
	}
	if float64(inside) < leastInside*float64(len(c.Centerline)) {
		return []string{fmt.Sprintf("case %s has only %d of the %d points of its centerline inside its mask; they must be (z,y,x) voxels",
			c.Name, inside, len(c.Centerline))}
	}
	return nil
}
