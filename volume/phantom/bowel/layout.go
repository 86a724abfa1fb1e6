package bowel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// rimMM is how far outside the wall a layout knows depths.
const rimMM = 2

// A layout is a tube on a grid. Where two loops overlap, each gives way by half.
type layout struct {
	grid
	*tube
	owners   []int32   // for each voxel the point of the axis that it belongs to, or -1
	depthsMM []float32 // under the outside of its loop's wall
}

func (g grid) layOut(d dice, t *tube) layout {
	n := g.shape.Len()
	l := layout{g, t, slices.Repeat([]int32{-1}, n), slices.Repeat([]float32{-rimMM}, n)}
	rivals := slices.Repeat([]float32{-100}, n) // the depth in another loop
	for k, narrow := range t.flattenings(d) {
		radius, squared := t.radiiMM[k], t.ovals[k]*t.ovals[k]
		g.inBall(t.axis[k], (radius+rimMM)*t.ovals[k], func(i int, away r3.Vec) {
			across := r3.Dot(away, narrow)
			depth := float32(radius - math.Sqrt(r3.Norm2(away)/squared+(squared-1/squared)*across*across))
			if owner := int(l.owners[i]); owner >= 0 && float64(k-owner)*pointMM > 1.2*(radius+t.radiiMM[owner]) {
				rivals[i] = max(rivals[i], min(depth, l.depthsMM[i]))
			}
			if depth > l.depthsMM[i] {
				l.owners[i], l.depthsMM[i] = int32(k), depth
			}
		})
	}

	// A shared wall has no edge to blur, so it begins half a millimetre deep, unless a sliver of fat lies in it.
	lumpMM, sharedFrom := float32(d.between(0, 0.7)), float32(0.5-d.sometimes(0.3, 0.7))
	for i, lump := range g.texture(d, 12) {
		l.depthsMM[i] = min(l.depthsMM[i]+lumpMM*min(max(lump, -2), 2), (l.depthsMM[i]-rivals[i])/2+sharedFrom)
	}
	return l
}
