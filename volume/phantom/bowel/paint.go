package bowel

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

const gasHU = -1000

// A section is what the bowel is like at a point of its axis.
type section struct {
	wallMM, foldMM     float64
	wallHU, contentsHU float64
	mottleHU           float64
	levelMM            float64 // above the axis, from which there is gas
	bubblesFrom        float64 // the value of a texture from which there is
}

// sections returns one for each point, and the typical wall.
func (t *tube) sections(d dice) (all []section, wallMM float64) {
	n := len(t.axis)
	fluidHU, enhancement := d.between(0, 40), d.sometimes(0.85, d.between(15, 110))
	contrastHU, contrastFrom := d.sometimes(0.45, d.scale(80, 500)), d.between(-1.5, 1)
	foldsMM, gasFrom, stoolFrom := d.sometimes(0.8, d.between(1.5, 6)), d.between(0.3, 2.5), d.between(0, 3.5)
	contrast, gas, stool := d.drift(n, d.scale(40, 400)), d.drift(n, d.scale(12, 90)), d.drift(n, 120)
	folding, fading, thickening := d.drift(n, 150), d.drift(n, d.scale(30, 150)), d.drift(n, 100)
	fade, foldEveryMM, phase, wallMM := d.between(0, 0.5), d.between(4, 12), 0.0, d.between(0.6, 2.2)
	for k, radius := range t.radiiMM {
		phase += pointMM / foldEveryMM * d.between(0.6, 1.4)
		isStool := ramp(stool[k] - stoolFrom)
		all = append(all, section{
			wallMM:      wallMM*max(1+0.15*thickening[k], 0.6) + 0.5*max(6-radius, 0),
			foldMM:      min(foldsMM, 0.6*radius) * ramp(0.5+0.6*folding[k]) * ramp(3*math.Cos(2*math.Pi*phase)-0.8),
			wallHU:      fluidHU + 5 + enhancement*ramp(0.9+fade*fading[k]),
			contentsHU:  fluidHU + contrastHU*ramp(0.7*(contrast[k]-contrastFrom)),
			mottleHU:    5 + 70*isStool,
			levelMM:     radius * (1 - 2*(gas[k]-gasFrom)),
			bubblesFrom: 3.6 - 2.2*max(isStool, ramp(gas[k]-gasFrom+0.6)),
		})
	}
	return all, wallMM
}

// paint draws the tube over its surroundings, and returns the thickness of its wall.
func (l layout) paint(d dice, hu []float32) (wallMM float64) {
	sections, wallMM := l.sections(d)
	mottle, patches := l.texture(d, d.between(2.5, 6)), l.texture(d, 14)
	up := r3.Vec{Y: 1} // a patient lies on their back
	for i, k := range l.owners {
		depth := float64(l.depthsMM[i])
		if k < 0 || depth <= -0.5 {
			continue
		}
		s, height := &sections[k], r3.Dot(r3.Sub(l.at(l.shape.Voxel(i)), l.axis[k]), up)
		contents := s.contentsHU + s.mottleHU*float64(mottle[i])
		contents += (gasHU - contents) * max(ramp(height-s.levelMM), ramp(3*(-float64(mottle[i])-s.bubblesFrom)))
		inner := s.wallMM + s.foldMM*ramp(0.9+0.4*float64(patches[i]))
		tissue := s.wallHU + (contents-s.wallHU)*ramp(depth-inner)
		hu[i] += float32(ramp(depth+0.5) * (tissue - float64(hu[i])))
	}
	return wallMM
}
