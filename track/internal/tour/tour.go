package tour

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/axis"
)

// A Tour is the stretches of tube in a field.
type Tour struct {
	// Legs lead from the start through each via point to the end.
	Legs []Leg
	// Others reach none of those.
	Others []Stretch
}

// A Leg is the stretches from each of its two ends. If Joined, they are one, both ways.
type Leg struct {
	FromEnds [2]Stretch
	Joined   bool
}

// A Stretch is a run of links.
type Stretch struct {
	Line  curve.Curve // with points about a voxel apart
	Joins []Join
}

// A Join is the middle of a link.
type Join struct {
	At   r3.Vec
	Cost float64
}

// Find returns the tour of a field between two points, and through others in turn. If the context ends, it is a poor one.
func Find(ctx context.Context, f *axis.Field, ends [2]r3.Vec, via ...r3.Vec) (t Tour) {
	p := newNetwork(f, ends, via).search(ctx)
	p.cutOutOfTurn()
	met := make([]bool, len(p.stations))
	stretch := func(from port) (s Stretch, to port) {
		s.Line = curve.Curve{p.stations[from/2].at}
		to = p.toNextStop(from, func(at port) {
			met[at/2] = true
			if l := p.taken[at]; l.to != none {
				arc := p.arc(at, l.to)
				s.Line, s.Joins = append(s.Line, arc[1:]...), append(s.Joins, Join{arc[len(arc)/2], l.cost})
			}
		})
		return s, to
	}
	for k := range len(via) + 1 {
		there, to := stretch(p.onward(k))
		back, _ := stretch(p.onward(k + 1).twin())
		t.Legs = append(t.Legs, Leg{[2]Stretch{there, back}, to != none})
	}
	for at := port(0); int(at) < len(p.taken); at++ {
		if !met[at/2] && p.taken[at].to == none {
			other, _ := stretch(at.twin())
			t.Others = append(t.Others, other)
		}
	}
	slices.SortStableFunc(t.Others, func(a, b Stretch) int { return len(b.Line) - len(a.Line) })
	return t
}
