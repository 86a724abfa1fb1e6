package curve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/spatial/r3"
)

// Splined is [Curve.Resampled] along the natural cubic spline through the points.
func (c Curve) Splined(step float64) Curve {
	const finer = 4 // than the step, is the polyline that stands for the spline
	c = slices.CompactFunc(slices.Clone(c), func(a, b r3.Vec) bool { return Distance(a, b) < 1e-3*step })
	if len(c) < 3 {
		return c.Resampled(step)
	}
	arcs := c.Arcs()
	var splines [3]interp.NaturalCubic
	for axis := range splines {
		values := make([]float64, len(c))
		for i, p := range c {
			values[i] = World(p)[axis]
		}
		if splines[axis].Fit(arcs, values) != nil {
			return c.Resampled(step)
		}
	}
	length := arcs[len(c)-1]
	fine := make(Curve, int(math.Ceil(finer*length/step))+1)
	for i := range fine {
		arc := length * float64(i) / float64(len(fine)-1)
		fine[i] = r3.Vec{X: splines[0].Predict(arc), Y: splines[1].Predict(arc), Z: splines[2].Predict(arc)}
	}
	return fine.Resampled(step)
}

// Curvature returns that of the circle through point i and those reach before and after it. Near an end, the three move inward.
func (c Curve) Curvature(i, reach int) float64 {
	reach = min(reach, (len(c)-1)/2)
	i = min(max(i, reach), len(c)-1-reach)
	a, b := r3.Sub(c[i-reach], c[i]), r3.Sub(c[i+reach], c[i])
	if sides := r3.Norm(a) * r3.Norm(b) * Distance(a, b); sides > 0 {
		return 2 * r3.Norm(r3.Cross(a, b)) / sides
	}
	return 0
}

// A Frame is two unit vectors across a curve. With its tangent they are right-handed.
type Frame struct{ U, V r3.Vec }

// Frames returns frames that do not twist about the curve, by Wang's two reflections. Tangents span reach points each way.
func (c Curve) Frames(reach int) []Frame {
	reflect := func(v, normal r3.Vec) r3.Vec {
		if squared := r3.Norm2(normal); squared > 1e-18 {
			return r3.Sub(v, r3.Scale(2*r3.Dot(v, normal)/squared, normal))
		}
		return v
	}
	frames, before := make([]Frame, len(c)), c.Tangent(0, reach)
	frames[0].U, frames[0].V = Across(before)
	for i := 1; i < len(c); i++ {
		step, tangent := r3.Sub(c[i], c[i-1]), c.Tangent(i, reach)
		u := reflect(reflect(frames[i-1].U, step), r3.Sub(tangent, reflect(before, step)))
		frames[i], before = Frame{u, r3.Cross(tangent, u)}, tangent
	}
	return frames
}
