package lumen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

// Two paths agree where they are within agreeRadii of each other, and neither skips over skipRadii of the other.
const agreeRadii, skipRadii = 1, 4

// leastVotes is the share of the others that must agree at a point.
const leastVotes = 0.25

// A turn is sharp from a curvature of sharpTurn over the tube's radius, and is looked for within turnRadii of a parting.
const turnRadii, sharpTurn = 3, 0.95

// mostUnagreed is the share of a line that the others may miss, if it is they that have gone wrong.
const mostUnagreed = 0.75

// Partings returns the points of a centred line at which some others stop agreeing with it, or begin to again.
//
// Where two loops touch, it is the path that changes from one to the other that has to turn. So a parting does not count if this
// line runs straight on there, as long as the others follow a good part of it.
func (l *Lumen) Partings(line curve.Curve, others []curve.Curve) (points []int) {
	points, unagreed := l.disagreement(line, others, int(math.Ceil(leastVotes*float64(len(others)))))
	if typical := l.Radius(line); float64(unagreed) <= mostUnagreed*float64(len(line)) {
		points = slices.DeleteFunc(points, func(i int) bool { return !turnsSharply(line, i, typical) })
	}
	return l.Spaced(line, points)
}

// Departures returns the points of a line at which some others stop all agreeing with it, or begin to again.
func (l *Lumen) Departures(line curve.Curve, others []curve.Curve) []int {
	points, _ := l.disagreement(line, others, len(others))
	return points
}

// disagreement also counts the points that too few agree with.
func (l *Lumen) disagreement(line curve.Curve, others []curve.Curve, needed int) (changes []int, unagreed int) {
	radii, typical := l.radii(line)
	votes := make([]int, len(line))
	for _, other := range others {
		for i, agrees := range agreement(line, other, radii, typical) {
			if agrees {
				votes[i]++
			}
		}
	}
	for i, n := range votes {
		if n < needed {
			unagreed++
		}
		if (n < needed) != (i > 0 && votes[i-1] < needed) {
			changes = append(changes, i)
		}
	}
	return changes, unagreed
}

// turnsSharply reports whether a line does so near a point.
func turnsSharply(line curve.Curve, near int, radius float64) bool {
	const chord = 2 // points each way, over which a turn is measured
	reach := int(turnRadii * radius)
	for i := max(near-reach, chord); i < min(near+reach, len(line)-chord); i++ {
		if curvature := r3.Norm(r3.Sub(line.Tangent(i+chord, 1), line.Tangent(i-chord, 1))) / (2 * chord); curvature*radius > sharpTurn {
			return true
		}
	}
	return false
}

// agreement reports for each point of a line whether another runs beside it there, and for a radius each way.
func agreement(line, other curve.Curve, radii []float64, typical float64) []bool {
	agrees, previous := slices.Repeat([]bool{true}, len(line)), -1
	for i, p := range line {
		radius := max(radii[i], typical)
		j, apart := nearestFrom(other, p, max(previous, 0))
		if apart > agreeRadii*radius || previous >= 0 && math.Abs(float64(j-previous)) > skipRadii*radius {
			clear(agrees[max(i-int(radius), 0):min(i+int(radius)+1, len(line))])
		}
		previous = j
	}
	return agrees
}

// nearestFrom is [curve.Curve.Nearest] for points at most a unit apart, and is quick if the guess is good.
func nearestFrom(line curve.Curve, p r3.Vec, guess int) (nearest int, least float64) {
	nearest, least = guess, curve.Distance(p, line[guess])
	for j := 0; j < len(line); j++ {
		if apart := curve.Distance(p, line[j]); apart < least {
			nearest, least = j, apart
		} else {
			j += int(apart - least) // the line can come no nearer in fewer steps
		}
	}
	return nearest, least
}

// Spaced sorts points of a line, and keeps the first of those that lie close together along it.
func (l *Lumen) Spaced(line curve.Curve, points []int) (kept []int) {
	least := skipRadii * l.Radius(line)
	for _, i := range slices.Sorted(slices.Values(points)) {
		if kept == nil || float64(i-kept[len(kept)-1]) > least {
			kept = append(kept, i)
		}
	}
	return kept
}
