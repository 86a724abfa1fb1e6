package curve

import "gonum.org/v1/gonum/spatial/r3"

// A Polyline is a curve with its arc lengths, for finding places between its points.
type Polyline struct {
	points Curve     // at least two, which may be equal
	Arcs   []float64 // the length up to each
}

// A Place lies the fraction t along a polyline's line from point index to the next. The zero Place is its start.
type Place struct {
	index int
	t     float64
}

// Polyline measures the curve.
func (c Curve) Polyline() Polyline {
	if len(c) == 1 {
		c = Curve{c[0], c[0]}
	}
	return Polyline{c, c.Arcs()}
}

// Length returns the whole length.
func (l Polyline) Length() float64 { return l.Arcs[len(l.Arcs)-1] }

// Arc returns the length up to a place.
func (l Polyline) Arc(at Place) float64 {
	return l.Arcs[at.index] + at.t*(l.Arcs[at.index+1]-l.Arcs[at.index])
}

// Nearest returns the place nearest to p, and its distance. Of equally near lines it prefers the hint's,
// so that a path exactly midway between two loops stays with the one it was following.
func (l Polyline) Nearest(p r3.Vec, hint Place) (Place, float64) {
	const tie = 1e-9
	best, distance := l.project(p, hint.index)
	// Nothing before this arc length can be nearer: moving along the curve closes a gap by at most the way moved.
	skipTo := 0.0
	for i := range len(l.points) - 1 {
		if l.Arcs[i+1] < skipTo {
			continue
		}
		at, d := l.project(p, i)
		if d < distance-tie {
			best, distance = at, d
		}
		skipTo = l.Arcs[i+1] + d - distance
	}
	return best, distance
}

func (l Polyline) project(p r3.Vec, index int) (Place, float64) {
	a, b := l.points[index], l.points[index+1]
	along, t := r3.Sub(b, a), 0.0
	if squared := r3.Norm2(along); squared > 0 {
		t = min(max(r3.Dot(r3.Sub(p, a), along)/squared, 0), 1)
	}
	return Place{index, t}, Distance(p, Between(a, b, t))
}
