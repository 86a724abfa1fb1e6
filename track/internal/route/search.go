package route

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/track/internal/axis"
	"github.com/clew/clew/track/internal/tour"
)

// views are the ways in which the network is shown a case. The path is the tour of the mean of their fields, and is
// uncertain where the tour of any one of them differs.
var views = [][3]bool{{}, {true, true, false}, {true, false, true}, {false, true, true}}

// mostSureCost is that of the dearest link that raises no doubt. One across a short gap in the mask costs less.
const mostSureCost = 25

// Search returns the stretch from the start and that from the end, which are one if they could be joined.
func (t *Tube) Search(ctx context.Context, device graph.Device) (both [2]*Candidate, err error) {
	g, err := t.searchGrid()
	if err != nil {
		return both, err
	}
	network, err := axis.BuiltIn()
	if err != nil {
		return both, err
	}
	fields, err := network.Fields(ctx, device, g.input(t), views...)
	if err != nil {
		return both, err
	}
	start, end := t.Ends()
	ends := [2]r3.Vec(t.Lumen.Curve(start, end))
	if t.searchesBackward() {
		slices.Reverse(ends[:])
	}
	fields = slices.Insert(fields, 0, axis.Mean(fields...))
	tours := make([]tour.Tour, len(fields))
	parallel.Ranges(len(fields), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			tours[i] = tour.Find(ctx, fields[i], [2]r3.Vec{g.toField(ends[0]), g.toField(ends[1])})
		}
	})
	if err := ctx.Err(); err != nil {
		return both, err
	}

	first := t.toured(g, tours, 0)
	if tours[0].Joined {
		return first.BothWays(), nil
	}
	both = [2]*Candidate{first, t.toured(g, tours, 1)}
	if first.Backward {
		slices.Reverse(both[:])
	}
	return both, nil
}

// toured returns the candidate of the first tour's stretch from one of the searchEnds, checked against the other tours.
func (t *Tube) toured(g searchGrid, tours []tour.Tour, from int) *Candidate {
	found, own := tours[0], tours[0].FromEnds[from]
	k := &Candidate{Searched: true, Backward: t.searchesBackward() != (from == 1), Stop: env.Goal, SphereVox: env.Default().PathRadiusVox, Lumen: t.Lumen}
	k.Line = g.toLumen(own.Line)
	for _, p := range own.Line {
		k.Steps = append(k.Steps, t.Lumen.Point(g.fromField(p)).Voxel().Point())
	}
	k.Steps = slices.Compact(k.Steps)
	others := found.Others
	if !found.Joined {
		k.Stop, others = env.FellShort, slices.Insert(slices.Clone(others), 0, found.FromEnds[1-from])
	}
	for _, s := range others {
		if line := g.toLumen(s.Line); len(s.Joins) > 0 && t.Lumen.Holds(line) {
			k.Stretches = append(k.Stretches, line)
		}
	}
	k.Rest = t.Lumen.Rest(k.Line)

	var lines []curve.Curve
	for _, other := range tours[1:] {
		lines = append(lines, g.toLumen(other.FromEnds[from].Line))
	}
	k.Uncertain = t.Lumen.Departures(k.Line, lines)
	for _, join := range own.Joins {
		if join.Cost > mostSureCost {
			i, _ := k.Line.Nearest(g.fromField(join.At))
			k.Uncertain = append(k.Uncertain, i)
		}
	}
	k.Uncertain = t.Lumen.Spaced(k.Line, k.Uncertain)
	return k
}
