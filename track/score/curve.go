package score

import (
	"math"

	"github.com/clew/clew/volume"
)

// maxSamplesPerLine bounds the work for a point far outside the scan. No line inside one needs as many.
const maxSamplesPerLine = 1 << 14

// A curve is a polyline in millimetres, with samples that are also placed in voxels, to look up the mask.
type curve struct {
	mm      polyline
	samples []sample
}

type sample struct {
	vox, mm  vector
	weightMM float64 // the length of curve that is nearer to this sample than to its neighbours
}

// newCurve needs at least one point.
func newCurve(points []volume.Point, affine volume.Affine) *curve {
	vox, mm := make([]vector, len(points)), make([]vector, len(points))
	for i, p := range points {
		vox[i], mm[i] = vector(p), vector(affine.ToWorld(p))
	}
	samples := []sample{{vox: vox[0], mm: mm[0]}}
	for i := 1; i < len(points); i++ {
		n := min(math.Ceil(vox[i].minus(vox[i-1]).norm()/spacingVox), maxSamplesPerLine)
		halfMM := mm[i].minus(mm[i-1]).norm() / n / 2
		for k := 1.0; k <= n; k++ {
			samples[len(samples)-1].weightMM += halfMM
			samples = append(samples, sample{vox[i-1].toward(vox[i], k/n), mm[i-1].toward(mm[i], k/n), halfMM})
		}
	}
	return &curve{newPolyline(mm), samples}
}

// mean returns the mean over the curve's length of a value given at each sample.
func (c *curve) mean(value func(i int) float64) float64 {
	var sum, lengthMM float64
	for i, s := range c.samples {
		sum += s.weightMM * value(i)
		lengthMM += s.weightMM
	}
	if lengthMM == 0 {
		return orZero(value(0))
	}
	return orZero(sum / lengthMM)
}

type vector [3]float64

func (a vector) minus(b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) dot(b vector) float64  { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vector) norm() float64         { return math.Sqrt(a.dot(a)) }

func (a vector) toward(b vector, t float64) vector {
	return vector{a[0] + t*(b[0]-a[0]), a[1] + t*(b[1]-a[1]), a[2] + t*(b[2]-a[2])}
}

// A polyline has at least two points, which may be equal.
type polyline struct {
	points []vector
	arcs   []float64 // the arc length at each point
}

// A place lies the fraction t along a polyline's line from point index to the next.
type place struct {
	index int
	t     float64
}

func newPolyline(points []vector) polyline {
	if len(points) == 1 {
		points = []vector{points[0], points[0]}
	}
	arcs := make([]float64, len(points))
	for i := 1; i < len(points); i++ {
		arcs[i] = arcs[i-1] + points[i].minus(points[i-1]).norm()
	}
	return polyline{points, arcs}
}

func (l polyline) length() float64 { return l.arcs[len(l.arcs)-1] }

func (l polyline) arc(at place) float64 {
	return l.arcs[at.index] + at.t*(l.arcs[at.index+1]-l.arcs[at.index])
}

// nearest returns the place nearest to p, and its distance. Of equally near lines it prefers the hint's,
// so that a path exactly midway between two loops stays with the one it was following.
func (l polyline) nearest(p vector, hint place) (place, float64) {
	best, distance := l.project(p, hint.index)
	// Nothing before this arc length can be nearer: moving along the curve closes a gap by at most the way moved.
	skipTo := 0.0
	for i := range len(l.points) - 1 {
		if l.arcs[i+1] < skipTo {
			continue
		}
		at, d := l.project(p, i)
		if d < distance-slack {
			best, distance = at, d
		}
		skipTo = l.arcs[i+1] + d - distance
	}
	return best, distance
}

func (l polyline) project(p vector, index int) (place, float64) {
	a, b := l.points[index], l.points[index+1]
	along, t := b.minus(a), 0.0
	if squared := along.dot(along); squared > 0 {
		t = min(max(p.minus(a).dot(along)/squared, 0), 1)
	}
	return place{index, t}, p.minus(a.toward(b, t)).norm()
}
