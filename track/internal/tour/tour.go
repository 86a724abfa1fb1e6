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
	// FromEnds are those from each end. If Joined, they are one, both ways.
	FromEnds [2]Stretch
	Joined   bool
	// Others reach neither end.
	Others []Stretch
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

// Find returns the tour of a field between two points. If the context ends, it is a poor one.
func Find(ctx context.Context, f *axis.Field, ends [2]r3.Vec) Tour {
	p := newNetwork(f, ends).search(ctx)
	t, met := Tour{Joined: p.joined}, make([]bool, len(p.stations))
	stretch := func(from port) (s Stretch) {
		s.Line = curve.Curve{p.stations[from/2].at}
		p.follow(from, func(at port) {
			met[at/2] = true
			if l := p.taken[at]; l.to != none {
				arc := p.arc(at, l.to)
				s.Line, s.Joins = append(s.Line, arc[1:]...), append(s.Joins, Join{arc[len(arc)/2], l.cost})
			}
		})
		return s
	}
	t.FromEnds = [2]Stretch{stretch(startPort), stretch(endPort)}
	for at := port(4); int(at) < len(p.taken); at += 2 {
		if !met[at/2] && !p.passesBy(at) {
			t.Others = append(t.Others, stretch(p.follow(at, func(port) {}).twin()))
		}
	}
	slices.SortStableFunc(t.Others, func(a, b Stretch) int { return len(b.Line) - len(a.Line) })
	return t
}
