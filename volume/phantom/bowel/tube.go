package bowel

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

// pointMM is the step of the axis.
const pointMM = 1.5

// A tube is the bowel's shape. Only the points from first up to end are the small bowel: the rest is what it runs on into.
type tube struct {
	axis       curve.Curve
	first, end int
	radiiMM    []float64 // to the outside of the wall
	ovals      []float64 // each section is this many times the radius one way, and as many times less the other
}

func newTube(d dice, lengthMM float64) *tube {
	t := &tube{first: int(d.sometimes(0.4, d.between(20, 150)) / pointMM)}
	t.end = t.first + int(lengthMM/pointMM) + 1
	n := t.end + int(d.sometimes(0.4, d.between(20, 250))/pointMM)

	typicalMM, swelling, ovalness := d.between(6, 13), d.between(0.04, 0.25), d.sometimes(0.5, d.between(0, 0.2))
	swell, oval := d.drift(n, d.scale(25, 120)), d.drift(n, 60)
	for i := range n {
		t.radiiMM = append(t.radiiMM, typicalMM*min(max(1+swelling*swell[i], 0.5), 1.45))
		t.ovals = append(t.ovals, 1+ovalness*min(math.Abs(oval[i]), 1.5))
	}
	for range d.count(d.sometimes(0.75, lengthMM/450)) {
		middle, halfMM, slopeMM, leastMM := d.IntN(n), d.scale(3, 50), d.between(8, 30), d.between(2.8, 5.5)
		for i, r := range t.radiiMM {
			open := ramp((math.Abs(float64(i-middle))*pointMM - halfMM) / slopeMM)
			t.radiiMM[i] = min(r, leastMM+(r-leastMM)*open*open*(3-2*open))
		}
	}

	coiled := coil(d, t.radiiMM, typicalMM)
	t.axis = coiled.Resampled(coiled.Length() / (float64(n) - 1.5)).Smoothed(func(int) float64 { return 2 })
	return t
}

func (t *tube) outerMM() (radii []float64) {
	for i, r := range t.radiiMM {
		radii = append(radii, r*t.ovals[i])
	}
	return radii
}

func (t *tube) widestMM() float64 { return slices.Max(t.outerMM()) }

// flattenings returns for each point the direction in which its section is narrowest.
func (t *tube) flattenings(d dice) (directions []r3.Vec) {
	u := d.direction()
	for i := range t.axis {
		along := t.axis.Tangent(i, 1)
		u = r3.Unit(r3.Sub(u, r3.Scale(r3.Dot(u, along), along)))
		directions = append(directions, u)
	}
	return directions
}
