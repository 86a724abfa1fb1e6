package tour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/track/internal/axis"
)

const (
	// A link spans up to reachVox, which crosses a gap of 25 mm in the mask of a small bowel.
	reachVox = 22
	// Each voxel of a link's length costs these times -log(closeness), the square of its sine with the heading, and that of
	// its curvature.
	perFaintness, perCrossing, perBending = 0.5, 2, 5
	// looseEnd is the cost of a port with no link. So no link costs more than twice that.
	looseEnd = 30
)

// Station i has the ports 2i, along its heading, and 2i+1.
type port int32

const none port = -1

func (p port) twin() port { return p ^ 1 }

// The ports of the two ends. Their twins are never used.
const startPort, endPort port = 0, 2

func (p port) isEnd() bool { return p < 4 }

// A link is a port's way to another port.
type link struct {
	to   port
	cost float64
}

// A network is the stations, with the links of each port, the cheapest first.
type network struct {
	field    *axis.Field
	stations []station
	links    [][]link
	vias     int
	bound    []bool // by station: it lies on a direct way between two stops
}

func newNetwork(f *axis.Field, ends [2]r3.Vec, via []r3.Vec) *network {
	n := &network{field: f, stations: stationsOf(f, ends, via), vias: len(via)}
	direct := n.overruled(slices.Concat(ends[:1], via, ends[1:]))
	n.bound = make([]bool, len(n.stations))
	earlier := make([][]link, 2*len(n.stations))
	parallel.Ranges(len(n.stations), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(earlier[2*i:], n.linksBack(i))
		}
	})
	n.links = make([][]link, len(earlier))
	for from, links := range earlier {
		for _, l := range links {
			n.links[from], n.links[l.to] = append(n.links[from], l), append(n.links[l.to], link{port(from), l.cost})
		}
	}
	for _, leg := range direct {
		n.bind(leg)
	}
	n.bindClearWays()
	for p := range n.links {
		if !n.isStop(port(p)) && !n.bound[p/2] {
			n.links[p] = append(n.links[p], link{port(p).twin(), n.stations[p/2].evidence()})
		}
		slices.SortStableFunc(n.links[p], func(a, b link) int { return cmp.Compare(a.cost, b.cost) })
	}
	return n
}

// linksBack returns the links from each port of a station to the stations before it.
func (n *network) linksBack(i int) [][]link {
	var near []int
	for j, s := range n.stations {
		if j != i && curve.Distance(s.at, n.stations[i].at) < reachVox {
			near = append(near, j)
		}
	}
	links := make([][]link, 2)
	for _, j := range near {
		for k := 0; j < i && k < 4; k++ {
			from, to := port(2*i+k/2), port(2*j+k%2)
			if from.isEnd() && from%2 == 1 || to.isEnd() && to%2 == 1 || !n.faces(from, to) || !n.faces(to, from) {
				continue
			}
			arc := n.arc(from, to)
			if cost := n.costOf(arc); cost < 2*looseEnd && !slices.ContainsFunc(near, func(m int) bool { return m != j && n.runsOver(arc, n.stations[m]) }) {
				links[k/2] = append(links[k/2], link{to, cost})
			}
		}
	}
	return links
}

// outward returns the direction in which a link leaves a port for another. At an end, that makes the link an arc of a circle.
func (n *network) outward(p, other port) r3.Vec {
	chord := r3.Unit(r3.Sub(n.stations[other/2].at, n.stations[p/2].at))
	switch {
	case !p.isEnd():
		return r3.Scale(float64(1-2*(p%2)), n.stations[p/2].heading)
	case other.isEnd():
		return chord
	}
	far := n.outward(other, p)
	return r3.Sub(far, r3.Scale(2*r3.Dot(far, chord), chord))
}

func (n *network) faces(p, other port) bool {
	const leastCos = -0.2 // the two sides of a hairpin
	return r3.Cos(n.outward(p, other), r3.Sub(n.stations[other/2].at, n.stations[p/2].at)) > leastCos
}

// arc returns the cubic curve of a link, with points about a voxel apart.
func (n *network) arc(from, to port) (arc curve.Curve) {
	a, b, out, back := n.stations[from/2].at, n.stations[to/2].at, n.outward(from, to), n.outward(to, from)
	// Handles of this length give an arc of a circle, where the directions allow one.
	handle := curve.Distance(a, b) * 2 / 3 / (1 + math.Sqrt(max(1-r3.Dot(out, back), 0)/2))
	nearA, nearB, steps := r3.Add(a, r3.Scale(handle, out)), r3.Add(b, r3.Scale(handle, back)), int(3*handle)+2
	for i := range steps + 1 {
		t := float64(i) / float64(steps)
		middle := curve.Between(nearA, nearB, t)
		arc = append(arc, curve.Between(curve.Between(curve.Between(a, nearA, t), middle, t), curve.Between(middle, curve.Between(nearB, b, t), t), t))
	}
	return arc
}

func (n *network) costOf(arc curve.Curve) (cost float64) {
	var last r3.Vec
	for i := 1; i < len(arc) && cost < 2*looseEnd; i++ {
		step, at := r3.Sub(arc[i], arc[i-1]), curve.Between(arc[i-1], arc[i], 0.5)
		length, direction := r3.Norm(step), r3.Unit(step)
		faintness, crossing := -math.Log(n.field.ClosenessAt(at)+0.01), 1-n.field.HeadingAt(at).Agreement(direction)
		cost += length * (perFaintness*max(faintness, 0) + perCrossing*max(crossing, 0))
		if i > 1 {
			cost += perBending * r3.Norm2(r3.Sub(direction, last)) / length
		}
		last = direction
	}
	return cost
}

// runsOver reports whether an arc goes along the tube through a clear station that is not its own. Two such arcs would let a
// route go down one tube twice.
func (n *network) runsOver(arc curve.Curve, s station) bool {
	i, apart := arc.Nearest(s.at)
	return s.closeness > 0.5 && 0 < i && i < len(arc)-1 && apart < s.room()/2 && math.Abs(r3.Dot(arc.Tangent(i, 1), s.heading)) > 0.5
}
