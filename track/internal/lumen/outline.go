package lumen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/volume"
)

const (
	// Spokes is the number of points in an Outline.
	Spokes    = 64
	spokeStep = 0.25
	// No outline reaches beyond farRadii of the tube's greatest depth nearby, which allows an oval of four to one.
	farRadii = 4.5
	// The depth must fall and rise by neckDip for there to be a neck between two loops. Along a flat tube it wavers by half a voxel.
	neckDip, neckDipFused = 1.0, 0.5
)

// An Outline is a cross-section of the tube, as its spokes from a point of a line. They are all zero where the mask has none.
type Outline struct {
	At     r3.Vec
	Spokes [Spokes]r3.Vec
}

// Area returns that of the smooth curve through the ends of the spokes.
func (o *Outline) Area() (area float64) {
	for _, s := range o.Spokes {
		area += math.Pi * r3.Norm2(s) / Spokes
	}
	return area
}

// Widths returns the least and the greatest distance between two parallel lines that touch it.
func (o *Outline) Widths() (least, greatest float64) {
	if o.Area() == 0 {
		return 0, 0
	}
	least = math.Inf(1)
	for _, across := range o.Spokes[:Spokes/2] {
		low, high, unit := 0.0, 0.0, r3.Unit(across)
		for _, s := range o.Spokes {
			low, high = min(low, r3.Dot(s, unit)), max(high, r3.Dot(s, unit))
		}
		least, greatest = min(least, high-low), max(greatest, high-low)
	}
	return least, greatest
}

// Grain returns the longest side of a voxel, of the case or of the mask that it was made from.
func (l *Lumen) Grain() float64 { return l.grain }

// A gauge measures outlines along one line.
type gauge struct {
	*Lumen
	line   curve.Curve
	radii  []float64
	beside [][]neighbour
	cover  volume.Detail // with no Scan
}

// Outlines returns the cross-section at each point of a line whose points are about a unit apart.
func (l *Lumen) Outlines(line curve.Curve) []Outline {
	g := gauge{Lumen: l, line: line, beside: make([][]neighbour, len(line))}
	if l.c.HasDetail() {
		g.cover = *l.c.Detail
	} else {
		g.cover = volume.Detail{Origin: l.Origin, Shape: l.Shape, Share: mask.Floats(l.Inside)}
	}
	if g.radii, _ = l.radii(line); touchesItself(line, g.radii) {
		g.Lumen = l.AsFused()
	}
	outlines := g.measure()
	// Where two loops meet depends on their radii, and the depth of a fused mask tells those badly.
	for round := 0; g.Fused && round < fusedRounds; round++ {
		for i := range outlines {
			g.radii[i] = max(math.Sqrt(outlines[i].Area()/math.Pi), 1)
		}
		g.radii = runningMedian(g.radii, int(median(g.radii)))
		g.beside = neighbours(line, g.radii)
		outlines = g.measure()
	}
	return outlines
}

const fusedRounds = 2

func touchesItself(line curve.Curve, radii []float64) bool {
	for i, beside := range neighbours(line, radii) {
		if slices.ContainsFunc(beside, func(n neighbour) bool { return n.border < radii[i] }) {
			return true
		}
	}
	return false
}

func runningMedian(values []float64, reach int) []float64 {
	medians := make([]float64, len(values))
	for i := range values {
		medians[i] = median(values[max(i-reach, 0):min(i+reach+1, len(values))])
	}
	return medians
}

func (g *gauge) measure() []Outline {
	outlines := make([]Outline, len(g.line))
	parallel.Ranges(len(outlines), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			outlines[i] = g.outline(i)
		}
	})
	return outlines
}

// covered returns how much of the space at p the mask fills. Beyond the scan, that stays as it is at the edge.
func (g *gauge) covered(p r3.Vec) float64 {
	v := g.Point(p)
	for axis, size := range g.c.Shape {
		v[axis] = min(max(v[axis], 0), float64(size-1)) - float64(g.cover.Origin[axis])
	}
	return filter.Interpolate(g.cover.Share, g.cover.Shape, v)
}

func (g *gauge) outline(i int) Outline {
	o := Outline{At: g.line[i]}
	if !g.holds(o.At) && g.covered(o.At) < 0.25 {
		return o
	}
	u, v := curve.Across(g.line.Tangent(i, int(math.Ceil(max(g.radii[i]/2, g.grain)))))
	var lengths [Spokes]float64
	for k := range lengths {
		direction, limit := spoke(u, v, k, Spokes), farRadii*max(g.radii[i], g.grain)+2*g.grain
		for _, n := range g.beside[i] {
			if cos := r3.Dot(n.toward, direction); n.border < cos*limit {
				limit = n.border / cos
			}
		}
		lengths[k] = g.spokeLength(o.At, direction, limit)
	}
	if g.Fused {
		closeAmongLoops(&lengths)
	} else {
		closeBranches(&lengths)
	}
	for k := range lengths {
		rounded := (lengths[(k+Spokes-1)%Spokes] + 2*lengths[k] + lengths[(k+1)%Spokes]) / 4
		o.Spokes[k] = r3.Scale(max(rounded, 1e-3), spoke(u, v, k, Spokes))
	}
	return o
}

// spokeLength returns the radius of a full sector that holds as much mask as lies along a ray, up to a gap, a neck or a limit.
// Blur moves mask outward and loses none, so unlike a threshold this does not shrink a thin tube.
func (g *gauge) spokeLength(from, direction r3.Vec, limit float64) float64 {
	const empty, gapDip = 0.02, 0.15
	var gap, neck valley
	squared, dip := 0.0, neckDip
	if g.Fused {
		dip = neckDipFused
	}
	for distance := 0.0; distance < limit; distance += spokeStep {
		end := min(distance+spokeStep, limit)
		p := r3.Add(from, r3.Scale((distance+end)/2, direction))
		share := g.covered(p)
		squared += share * (end*end - distance*distance)
		switch {
		case share < empty:
			return math.Sqrt(squared)
		case gap.passed(share, gapDip, squared):
			return math.Sqrt(gap.at)
		case neck.passed(g.sample(g.depth, p), dip, squared):
			return math.Sqrt(neck.at)
		}
	}
	return math.Sqrt(squared)
}

// A valley watches a series for a fall and then a rise.
type valley struct{ top, bottom, at float64 }

// passed takes the next value, with a mark of its place. Once it reports true, at is the mark of the bottom.
func (v *valley) passed(value, dip, mark float64) bool {
	switch {
	case v.top-v.bottom >= dip && value-v.bottom >= dip:
		return true
	case value >= v.top:
		*v = valley{value, value, mark}
	case value < v.bottom:
		v.bottom, v.at = value, mark
	}
	return false
}

// closeBranches cuts off the spokes that run down a side branch. Those of an oval are matched by the opposite ones.
func closeBranches(lengths *[Spokes]float64) {
	const branch, root = 2, 1.3 // times the opposite spoke, or the median
	middle := median(lengths[:])
	excess := func(k int) float64 { return lengths[k] / max(lengths[(k+Spokes/2)%Spokes], middle) }
	for k := range lengths {
		if excess(k) > branch && isNotched(lengths) {
			bridge(lengths, func(k int) bool { return excess(k) > root })
			return
		}
	}
}

// isNotched reports whether some spoke ends well short of the line between two on either side, as none does in an oval.
func isNotched(lengths *[Spokes]float64) bool {
	const short = 0.9
	for k, length := range lengths {
		for _, apart := range []int{Spokes / 16, Spokes / 8} {
			a, b := lengths[(k+apart)%Spokes], lengths[(k+Spokes-apart)%Spokes]
			if length*(a+b) < short*2*a*b*math.Cos(2*math.Pi*float64(apart)/Spokes) {
				return true
			}
		}
	}
	return false
}

// closeAmongLoops cuts off the spokes that run on into a loop with no neck between. An oval round the path is taken for one loop.
func closeAmongLoops(lengths *[Spokes]float64) {
	const lopsided, longest = 1.25, 1.8 // times the lower quartile
	const offCentre = 1.7
	isOval := !isNotched(lengths)
	for k, length := range lengths {
		isOval = isOval && length <= offCentre*lengths[(k+Spokes/2)%Spokes]
	}
	if isOval {
		return
	}
	short := slices.Sorted(slices.Values(lengths[:]))[Spokes/4]
	bridge(lengths, func(k int) bool {
		return lengths[k] > lopsided*short+0.5 && (lengths[k] > longest*short+0.5 || lengths[k] > lopsided*lengths[(k+Spokes/2)%Spokes])
	})
}

// bridge gives each run of open spokes lengths between those of the closed ones on either side. There must be a closed one.
func bridge(lengths *[Spokes]float64, isOpen func(k int) bool) {
	var closed []int
	for k := range lengths {
		if !isOpen(k) {
			closed = append(closed, k)
		}
	}
	for n, from := range closed {
		to := closed[(n+1)%len(closed)]
		span := (to-from+Spokes-1)%Spokes + 1
		for k := 1; k < span; k++ {
			lengths[(from+k)%Spokes] = lengths[from] + (lengths[to]-lengths[from])*float64(k)/float64(span)
		}
	}
}

// GoesOn reports whether the mask runs on for a distance beyond the last point of a line.
func (l *Lumen) GoesOn(line curve.Curve, distance float64) bool {
	last := len(line) - 1
	return l.holdsLine(line[last], r3.Add(line[last], r3.Scale(distance, line.Tangent(last, int(distance)+1))))
}
