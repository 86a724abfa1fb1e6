package curve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/volume"
)

// A Curve is the straight lines between at least one point. Its unit is the caller's.
type Curve []r3.Vec

// Vec returns a position as a vector of its three numbers, in their order.
func Vec[P ~[3]float64](p P) r3.Vec { return r3.Vec{X: p[0], Y: p[1], Z: p[2]} }

// World is the inverse of [Vec] for RAS millimetres.
func World(v r3.Vec) volume.World { return volume.World{v.X, v.Y, v.Z} }

// Of returns the curve through the positions.
func Of[P ~[3]float64](points []P) Curve {
	c := make(Curve, len(points))
	for i, p := range points {
		c[i] = Vec(p)
	}
	return c
}

// Distance returns the distance between two points.
func Distance(a, b r3.Vec) float64 { return math.Sqrt(r3.Norm2(r3.Sub(a, b))) }

// Between returns the point that lies the fraction t of the way from a to b.
func Between(a, b r3.Vec, t float64) r3.Vec { return r3.Add(a, r3.Scale(t, r3.Sub(b, a))) }

// Across returns two unit vectors at right angles to each other and to a unit vector.
func Across(normal r3.Vec) (u, v r3.Vec) {
	if u = r3.Cross(normal, r3.Vec{X: 1}); r3.Norm(u) < 0.5 {
		u = r3.Cross(normal, r3.Vec{Y: 1})
	}
	u = r3.Unit(u)
	return u, r3.Cross(normal, u)
}

// Arcs returns the length up to each point.
func (c Curve) Arcs() []float64 {
	arcs := make([]float64, len(c))
	for i := 1; i < len(c); i++ {
		arcs[i] = arcs[i-1] + Distance(c[i-1], c[i])
	}
	return arcs
}

// Length returns the whole length, which is 0 for no points.
func (c Curve) Length() (length float64) {
	for i := 1; i < len(c); i++ {
		length += Distance(c[i-1], c[i])
	}
	return length
}

// Reversed returns a copy that runs the other way.
func (c Curve) Reversed() Curve {
	r := slices.Clone(c)
	slices.Reverse(r)
	return r
}

// Resampled returns points at equal lengths along the curve, at most step apart, with the same ends.
// A curve of no length gives one point.
func (c Curve) Resampled(step float64) Curve {
	arcs := c.Arcs()
	length := arcs[len(c)-1]
	if length == 0 {
		return Curve{c[0]}
	}
	n := max(int(math.Ceil(length/step-1e-9)), 1)
	even, line := append(make(Curve, 0, n+1), c[0]), 1
	for i := 1; i < n; i++ {
		arc := length * float64(i) / float64(n)
		for arcs[line] < arc {
			line++
		}
		even = append(even, Between(c[line-1], c[line], (arc-arcs[line-1])/(arcs[line]-arcs[line-1])))
	}
	return append(even, c[len(c)-1])
}

// Tangent returns the direction from reach points before point i to as many after it, or any unit vector if they coincide.
func (c Curve) Tangent(i, reach int) r3.Vec {
	along := r3.Sub(c[min(i+reach, len(c)-1)], c[max(i-reach, 0)])
	if r3.Norm2(along) < 1e-18 {
		return r3.Vec{X: 1}
	}
	return r3.Unit(along)
}

// Nearest returns the number of the point that is nearest to p, and its distance.
func (c Curve) Nearest(p r3.Vec) (nearest int, distance float64) {
	least := math.Inf(1)
	for i, q := range c {
		if squared := r3.Norm2(r3.Sub(p, q)); squared < least {
			nearest, least = i, squared
		}
	}
	return nearest, math.Sqrt(least)
}

// Smoothed returns an evenly sampled curve without what is finer than sigma(i) points around each point i. The ends stay.
//
// Each point is put on the parabola that best fits its neighbours under Gaussian weights. A plain mean would pull every
// bend inward, and shorten the curve.
func (c Curve) Smoothed(sigma func(i int) float64) Curve {
	last, smooth := len(c)-1, slices.Clone(c)
	at := func(i int) r3.Vec { // the curve goes on beyond an end as its own reflection through that end
		switch {
		case i < 0:
			return Between(c[-i], c[0], 2)
		case i > last:
			return Between(c[2*last-i], c[last], 2)
		}
		return c[i]
	}
	for i := 1; i < last; i++ {
		s := max(sigma(i), 0.6)
		w0, w2, w4 := 1.0, 0.0, 0.0 // moments of the weights
		p0, p2 := c[i], r3.Vec{}    // and of the points
		for k := 1; k <= min(int(3*s)+1, last); k++ {
			kk := float64(k * k)
			w, pair := math.Exp(-kk/(2*s*s)), r3.Add(at(i-k), at(i+k))
			w0, w2, w4 = w0+2*w, w2+2*w*kk, w4+2*w*kk*kk
			p0, p2 = r3.Add(p0, r3.Scale(w, pair)), r3.Add(p2, r3.Scale(w*kk, pair))
		}
		smooth[i] = r3.Scale(1/(w0*w4-w2*w2), r3.Sub(r3.Scale(w4, p0), r3.Scale(w2, p2)))
	}
	return smooth
}
