package bowel

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/filter"
)

// segment returns what a network might take for the small bowel, which is where the result is at least a half.
func (l layout) segment(d dice, wallMM float64) []float32 {
	lengthMM := float64(l.end-l.first) * pointMM
	missed := make([]bool, len(l.axis))
	for k := range missed {
		missed[k] = k < l.first || k >= l.end
	}
	for range d.count(d.sometimes(0.7, lengthMM/700)) {
		const clearOfEnds = 40
		from := l.first + clearOfEnds + d.IntN(l.end-l.first-2*clearOfEnds)
		for k := range int(d.scale(5, 25) / pointMM) {
			missed[from+k] = true
		}
	}

	edgeMM, sigmaMM, roughMM := d.between(-1, 0), d.between(0.8, 2.2), d.between(0, 0.7)
	lumenAlone := d.chance(0.1)
	share := l.texture(d, d.scale(8, 25))
	for i, k := range l.owners {
		edge := edgeMM + roughMM*float64(share[i])
		if k >= 0 && lumenAlone {
			edge = min(wallMM+0.5, l.radiiMM[k]-3.5)
		}
		if share[i] = 0; k >= 0 && !missed[k] && float64(l.depthsMM[i]) > min(edge, 2.5) {
			share[i] = 1
		}
	}
	if lumenAlone {
		sigmaMM = 0.6
	}
	for range d.count(d.sometimes(0.4, lengthMM/500)) {
		k := l.first + d.IntN(l.end-l.first)
		l.inBall(r3.Add(l.axis[k], r3.Scale(l.radiiMM[k], d.direction())), d.between(3, 8), func(i int, _ r3.Vec) { share[i] = 1 })
	}
	// A network's mask swells into the crevices between loops.
	share = filter.Smooth(share, l.shape, l.cube(sigmaMM))
	gain := float32(max(d.between(0.8, 1.35), 1))
	for i := range share {
		share[i] *= gain
	}
	return share
}
