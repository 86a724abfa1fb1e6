package volume

import (
	"fmt"
	"math"
)

// fusedExcess is the excess from which a mask looks fused. An even tube has 1.1 to 1.2, and fused phantoms have
// 4 or more. Of real masks, one colon has 1.9 and one small bowel 2.5.
const fusedExcess = 2.2

// LooksFused reports whether touching loops seem to have merged in the case's mask, so that the geodesic between
// its ends is a shortcut. It is so if the mask holds far more than a tube of that length and of the mask's girth.
// It is false for a case with no tube.
func (c *Case) LooksFused() bool { return c.hasTube() && c.excess() > fusedExcess }

// excess returns the mask's volume over that of a tube as long as the geodesic, taking its radius as twice the
// volume over the surface.
func (c *Case) excess() float64 {
	spacing := c.Affine.SpacingMM()
	voxelMM3, strides := spacing[0]*spacing[1]*spacing[2], [3]int{c.Shape[1] * c.Shape[2], c.Shape[2], 1}
	var volumeMM3, facesMM2 float64
	for i, inside := range c.Seg {
		// A piece that the ends are not in tells nothing.
		if !inside || c.GeodesicStart[i] < 0 {
			continue
		}
		volumeMM3 += voxelMM3
		for axis, at := range c.Shape.Voxel(i) {
			if at == 0 || !c.Seg[i-strides[axis]] {
				facesMM2 += 2 * voxelMM3 / spacing[axis] // each run of voxels has two ends
			}
		}
	}
	// Over all orientations, the faces of voxels have one and a half times the area of the surface that they follow.
	radiusMM := 2 * volumeMM3 / (facesMM2 / 1.5)
	return volumeMM3 / (math.Pi * radiusMM * radiusMM * (float64(c.GeodesicStart[c.Shape.Index(c.End)]) + 2*radiusMM))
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
