package lumen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

const (
	rays    = 16
	rayStep = 0.5
)

const (
	// A ray counts as at most openRays times the shortest few. What lies beyond is a branch, a bulge or another loop, which
	// must not draw the path toward it.
	openRays, openRaysFused = 1.2, 1.3
	// In a clean mask rays go on to reachRadii, to see how flat the section is. The wall says little of where the middle is
	// along a flat one, so there the path is drawn taut, as a minimal path would be.
	reachRadii, tension = 1.6, 0.7
	// faintWall is the least rise in the wall map that ends a ray which the mask leaves open.
	faintWall = 0.2
)

// A section is a plane across the tube.
type section struct {
	at, normal      r3.Vec
	radius, typical float64 // the tube's, here and over the whole path
	inward          r3.Vec  // to the middle of the chord that reaches a radius each way
	beside          []neighbour

	directions [rays]r3.Vec
	clear      float64 // how far every ray is sure to go
	level      float64 // of the blurred mask at its outline
}

// middle returns a step toward the point of a section from which the wall is equally far on opposite sides.
func (l *Lumen) middle(s section) r3.Vec {
	// Nothing within the depth is outside, but for the blur and the voxels' own size.
	s.clear = max(l.sample(l.depth, s.at)-1.5*slices.Max(l.spacing[:]), 0)
	s.level = min(0.5, 0.7*l.sample(l.share, s.at)) // a thin tube is blurred to under 1
	u, v := curve.Across(s.normal)
	for k := range rays {
		s.directions[k] = spoke(u, v, k, rays)
	}
	if l.Fused {
		return r3.Add(s.at, s.shift(l.raysBetweenLoops(&s), openRaysFused))
	}
	var lengths [rays]float64
	for k, direction := range s.directions {
		lengths[k] = l.toOutline(&s, direction, reachRadii*max(s.radius, s.typical)+1)
	}
	angle, flatness := longAxis(lengths)
	long := r3.Add(r3.Scale(math.Cos(angle), u), r3.Scale(math.Sin(angle), v))
	return r3.Add(r3.Add(s.at, s.shift(lengths, openRays)), r3.Scale(tension*flatness*r3.Dot(s.inward, long), long))
}

// shift returns the move that evens out the rays. In a circle, it is the whole way to the centre.
func (s *section) shift(lengths [rays]float64, open float64) (sum r3.Vec) {
	sorted := lengths
	slices.Sort(sorted[:])
	for k, length := range lengths {
		sum = r3.Add(sum, r3.Scale(min(length, open*sorted[rays/8]+rayStep), s.directions[k]))
	}
	return r3.Scale(2.0/rays, sum)
}

// longAxis returns the angle along which a section is widest, and how flat it is: 0 for a circle, and 1 from sides of 3 to 2 on.
func longAxis(lengths [rays]float64) (angle, flatness float64) {
	var x, y, sum float64
	for k, length := range lengths {
		sin, cos := math.Sincos(4 * math.Pi * float64(k) / rays)
		x, y, sum = x+cos*length, y+sin*length, sum+length
	}
	return math.Atan2(y, x) / 2, min(10*math.Hypot(x, y)/max(sum, rayStep), 1)
}

// toOutline returns the distance to the mask's outline in one direction, up to a limit.
func (l *Lumen) toOutline(s *section, direction r3.Vec, limit float64) float64 {
	share := func(distance float64) float64 { return l.sample(l.share, r3.Add(s.at, r3.Scale(distance, direction))) }
	for distance, before := s.clear, share(s.clear); distance < limit; distance += rayStep {
		after := share(distance + rayStep)
		if after < s.level {
			return min(distance+rayStep*max(before-s.level, 0)/max(before-after, 1e-9), limit)
		}
		before = after
	}
	return limit
}

// raysBetweenLoops returns the distances to this loop's wall in a fused mask. A ray ends at the outline, or halfway to another loop
// of the path. The wall map is asked only where that leaves the section too wide for one loop, because it marks gas and folds too.
// Where that shows nothing either, the ray tells nothing, and gets the others' median.
func (l *Lumen) raysBetweenLoops(s *section) (lengths [rays]float64) {
	widest := openRaysFused*max(s.radius, s.typical) + 1
	var first [rays]float64
	for k, direction := range s.directions {
		limit := 2 * widest
		for _, n := range s.beside {
			if cos := r3.Dot(n.toward, direction); n.border < cos*limit {
				limit = n.border / cos
			}
		}
		first[k] = l.toOutline(s, direction, limit)
	}
	known := make([]float64, 0, rays)
	for k, length := range first {
		if length > widest && length+first[(k+rays/2)%rays] >= 2*widest {
			length = l.toWall(s, s.directions[k], widest)
		}
		if lengths[k] = length; length > 0 {
			known = append(known, length)
		}
	}
	for k := range lengths {
		if lengths[k] == 0 && len(known) > 0 {
			lengths[k] = median(known)
		}
	}
	return lengths
}

// toWall returns the distance to the first crest of the wall map in one direction, or 0 if there is none within a limit.
func (l *Lumen) toWall(s *section, direction r3.Vec, limit float64) (length float64) {
	lowest, highest := l.wallAt(s.at), 0.0
	for distance := rayStep; distance < limit; distance += rayStep {
		wall := l.wallAt(r3.Add(s.at, r3.Scale(distance, direction)))
		switch {
		case wall > max(lowest+faintWall, highest):
			length, highest = distance, wall
		case highest > 0:
			return length
		}
		lowest = min(lowest, wall)
	}
	return length
}

// spoke returns the kth of n evenly spread directions in the plane of two unit vectors.
func spoke(u, v r3.Vec, k, n int) r3.Vec {
	sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(n))
	return r3.Add(r3.Scale(cos, u), r3.Scale(sin, v))
}

// A neighbour is another loop of the path that runs beside a point.
type neighbour struct {
	toward r3.Vec  // a unit vector
	border float64 // how far that way the two loops meet
}

// neighbours returns for each point the nearest point of each other loop that touches it. A stretch that is nearer than a
// radius is in the same lumen, and is no neighbour.
func neighbours(line curve.Curve, radii []float64) [][]neighbour {
	all := make([][]neighbour, len(line))
	for i, p := range line {
		for j := 0; j < len(line); j++ {
			apart, touching := curve.Distance(p, line[j]), 1.5*(radii[i]+radii[j])
			if apart > touching {
				j += int(apart - touching) // the line can come no nearer in fewer steps
				continue
			}
			isNearest := apart <= curve.Distance(p, line[max(j-1, 0)]) && apart <= curve.Distance(p, line[min(j+1, len(line)-1)])
			if isNearest && apart > min(radii[i], radii[j]) {
				all[i] = append(all[i], neighbour{r3.Scale(1/apart, r3.Sub(line[j], p)), apart * radii[i] / (radii[i] + radii[j])})
			}
		}
	}
	return all
}
