package lumen

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

// Exits returns the first point of each stretch in which a line is outside the mask.
func (l *Lumen) Exits(line curve.Curve) (points []int) {
	for i, wasInside := 1, true; i < len(line); i++ {
		isInside := l.holdsLine(line[i-1], line[i])
		if wasInside && !isInside {
			points = append(points, i)
		}
		wasInside = isInside
	}
	return points
}

// Bending returns the integral along a line of the square of its curvature, with lengths in radii. A turn out of one loop and
// into the next is sharp, and adds much.
func (l *Lumen) Bending(line curve.Curve) (sum float64) {
	for i := 1; i < len(line)-1; i++ {
		sum += r3.Norm2(r3.Sub(line.Tangent(i+1, 1), line.Tangent(i-1, 1))) / 4
	}
	return sum * l.Radius(line)
}

// Adrift returns the share of a line that runs near the wall of a much wider lumen, and not down a lumen of its own.
func (l *Lumen) Adrift(line curve.Curve) (share float64) {
	const deeper = 1.5
	for i, p := range line {
		depth := max(l.sample(l.depth, p), 1)
		u, v := curve.Across(line.Tangent(i, int(depth)))
		for k := range rays {
			if l.sample(l.depth, r3.Add(p, r3.Scale(depth, spoke(u, v, k, rays)))) > deeper*depth {
				share += 1 / float64(len(line))
				break
			}
		}
	}
	return share
}

// Closes reports whether the lumen runs on from the end of a centred line into its start, as in a ring that it has gone round.
func (l *Lumen) Closes(line curve.Curve) bool {
	_, typical := l.radii(line)
	last, reach := len(line)-1, int(math.Ceil(typical))
	const ahead = 0.7 // a cosine
	out, in, across := line.Tangent(last, reach), line.Tangent(0, reach), r3.Sub(line[0], line[last])
	isAhead := r3.Norm(across) < typical || r3.Cos(out, across) > ahead && r3.Cos(in, across) > ahead
	return line.Length() > 8*typical && r3.Norm(across) < 4*typical && r3.Dot(out, in) > 0 && isAhead && l.oneLumen(line[last], line[0])
}
