package tracer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// maxRadiusMM is that of the widest tube that is looked for at a start.
	maxRadiusMM = 25
	// leastRadiusVox is that of the thinnest, and radiusGrowth leads from one radius to the next.
	leastRadiusVox, radiusGrowth = 0.9, 1.25
	headings                     = 40
	// offCentreRadii is how far the start may lie from the axis.
	offCentreRadii = 0.4
	// At most maxSeeds are followed, and only those with over nearBest of the best one's fit. Others stray into other tubes.
	maxSeeds, nearBest = 5, 0.6
)

// A seed is a guess at the tube that passes through the start.
type seed struct {
	cylinder
	levels
	fit float64
}

// seeds returns the best of these: for each radius, the bright tube and the dark one that fit best.
func (im *image) seeds(start r3.Vec) (all []seed) {
	for radius := leastRadiusVox * im.voxelMM; radius <= maxRadiusMM; radius *= radiusGrowth {
		var bright, dark seed
		for i := range headings {
			heading := onHemisphere(i, headings)
			for _, offset := range append(ring(heading, 6, offCentreRadii*radius), r3.Vec{}) {
				c := cylinder{r3.Add(start, offset), heading, radius}
				s := im.sample(c)
				l, best := s.levels(), &bright
				if l.contrast() < 0 {
					best = &dark
				}
				if math.Abs(l.contrast()) <= leastContrast {
					continue
				}
				if fit := s.fit(l); fit > best.fit {
					*best = seed{c, l, fit}
				}
			}
		}
		all = append(all, bright, dark)
	}
	slices.SortStableFunc(all, func(a, b seed) int { return cmp.Compare(b.fit, a.fit) })
	for i, s := range all {
		if i == maxSeeds || s.fit <= nearBest*all[0].fit {
			return all[:i]
		}
	}
	return all
}

// leastContrast, of an image in 0..1, keeps rounding from passing for a tube.
const leastContrast = 1e-4

// onHemisphere returns direction i of n that a Fibonacci spiral spreads over it.
func onHemisphere(i, n int) r3.Vec {
	height := 1 - (float64(i)+0.5)/float64(n)
	sin, cos := math.Sincos(float64(i) * 2 * math.Pi / math.Phi)
	across := math.Sqrt(1 - height*height)
	return r3.Vec{X: height, Y: across * cos, Z: across * sin}
}
