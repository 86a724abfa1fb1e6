package synthetic

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

const coilStepMM = 2

// wave returns a smooth random function of a length, with a deviation of 1, that changes over about scaleMM.
func wave(random *rand.Rand, scaleMM float64) func(mm float64) float64 {
	var rates, phases [8]float64
	for i := range rates {
		rates[i], phases[i] = (0.2+1.3*random.Float64())/scaleMM, 2*math.Pi*random.Float64()
	}
	return func(mm float64) (sum float64) {
		for i, rate := range rates {
			sum += math.Sin(rate*mm+phases[i]) / 2
		}
		return sum
	}
}

func anyDirection(random *rand.Rand) r3.Vec {
	return r3.Unit(r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()})
}

// coil grows a tube at random inside a cube, backing up from dead ends.
func coil(random *rand.Rand, r recipe) Tube {
	const ownPoints, tightestBendMM = 22, 13
	points, swell := int(r.lengthMM/coilStepMM), wave(random, r.swellMM)
	radii := make([]float64, points)
	for i := range radii {
		radii[i] = min(max(10.8+2.2*swell(float64(i*coilStepMM)), r.thinnestMM), 14)
	}
	middle := r3.Vec{X: bowelSideMM / 2, Y: bowelSideMM / 2, Z: bowelSideMM / 2}
	fits := func(axis curve.Curve, next r3.Vec) bool {
		off := r3.Sub(next, middle)
		for i, p := range axis[:max(len(axis)-ownPoints, 0)] {
			if least := r.pressed * (radii[i] + radii[len(axis)]); r3.Norm2(r3.Sub(p, next)) < least*least {
				return false
			}
		}
		return max(math.Abs(off.X), math.Abs(off.Y), math.Abs(off.Z)) < r.roomMM/2
	}

	var axis curve.Curve
	for longest, retreat := 0, 0; len(axis) < points; {
		if len(axis) < 2 {
			first := r3.Add(middle, r3.Scale(r.roomMM/3, anyDirection(random)))
			axis, longest, retreat = curve.Curve{first, r3.Add(first, r3.Scale(coilStepMM, anyDirection(random)))}, 0, 0
		}
		// An arc of a circle, which leans toward the middle so that the loops meet.
		before, tip := len(axis), axis[len(axis)-1]
		heading := axis.Tangent(before-1, 1)
		toward := r3.Add(anyDirection(random), r3.Scale(1/r.roomMM, r3.Sub(middle, tip)))
		turn := r3.NewRotation((0.35+0.65*random.Float64())*coilStepMM/tightestBendMM, r3.Cross(heading, toward))
		for len(axis) < min(before+8, points) {
			heading = turn.Rotate(heading)
			if tip = r3.Add(tip, r3.Scale(coilStepMM, heading)); !fits(axis, tip) {
				retreat++
				axis = axis[:max(before-retreat/8, 0)]
				break
			}
			axis = append(axis, tip)
		}
		if len(axis) > longest {
			longest, retreat = len(axis), 0
		}
	}
	return Tube{axis, radii}
}
