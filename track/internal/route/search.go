package route

import (
	"context"
	"math"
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
	var via []r3.Vec
	if t.via != nil {
		for _, at := range t.via.guides {
			via = append(via, g.toField(at))
		}
	}
	fields = slices.Insert(fields, 0, axis.Mean(fields...))
	tours := make([]tour.Tour, len(fields))
	parallel.Ranges(len(fields), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			tours[i] = tour.Find(ctx, fields[i], [2]r3.Vec{g.toField(ends[0]), g.toField(ends[1])}, via...)
		}
	})
	if err := ctx.Err(); err != nil {
		return both, err
	}

	if t.via != nil {
		k, err := t.touredThrough(ctx, g, tours)
		if err != nil {
			return both, err
		}
		return k.BothWays(), nil
	}
	first := t.toured(g, tours, 0)
	if tours[0].Legs[0].Joined {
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
	leg, others := tours[0].Legs[0], tours[0].Others
	k := t.searched(g, leg.FromEnds[from].Line)
	if k.Backward = t.searchesBackward() != (from == 1); !leg.Joined {
		k.Stop, others = env.FellShort, slices.Insert(slices.Clone(others), 0, leg.FromEnds[1-from])
	}
	var lines []curve.Curve
	for _, other := range tours[1:] {
		lines = append(lines, other.Legs[0].FromEnds[from].Line)
	}
	return t.checked(k, g, leg.FromEnds[from].Joins, others, lines)
}

// touredThrough is toured for via points. The user has said that each leg has a way, so a minimal path joins what the tour did not,
// and is uncertain.
func (t *Tube) touredThrough(ctx context.Context, g searchGrid, tours []tour.Tour) (*Candidate, error) {
	var own tour.Stretch
	for _, leg := range tours[0].Legs {
		there, back := leg.FromEnds[0], leg.FromEnds[1]
		own.Line, own.Joins = append(own.Line, there.Line...), append(own.Joins, there.Joins...)
		if leg.Joined {
			continue
		}
		bridge, err := t.bridge(ctx, g.fromField(there.Line[len(there.Line)-1]), g.fromField(back.Line[len(back.Line)-1]))
		if err != nil {
			return nil, err
		}
		for _, at := range bridge {
			own.Line = append(own.Line, g.toField(at))
		}
		own.Joins = slices.Concat(own.Joins, back.Joins, []tour.Join{{At: g.toField(bridge[len(bridge)/2]), Cost: math.Inf(1)}})
		own.Line = append(own.Line, back.Line.Reversed()...)
	}
	k := t.searched(g, own.Line)
	t.via.guide(k)
	var lines []curve.Curve
	for _, other := range tours[1:] {
		var line curve.Curve
		for _, leg := range other.Legs {
			if line = append(line, leg.FromEnds[0].Line...); !leg.Joined {
				line = append(line, leg.FromEnds[1].Line.Reversed()...)
			}
		}
		lines = append(lines, line)
	}
	return t.checked(k, g, own.Joins, tours[0].Others, lines), nil
}

// bridge returns the minimal path between the mask's voxels nearest to two points.
func (t *Tube) bridge(ctx context.Context, from, to r3.Vec) (curve.Curve, error) {
	anywhere := float64(t.Shape[0] + t.Shape[1] + t.Shape[2])
	a, _ := t.Lumen.NearestVoxel(from, anywhere)
	b, _ := t.Lumen.NearestVoxel(to, anywhere)
	return t.Lumen.RouteBetweenWalls(ctx, a, b)
}

// searched returns the candidate of a line in the field.
func (t *Tube) searched(g searchGrid, line curve.Curve) *Candidate {
	k := &Candidate{Searched: true, Stop: env.Goal, SphereVox: env.Default().PathRadiusVox, Lumen: t.Lumen, Line: g.toLumen(line)}
	for _, p := range line {
		k.Steps = append(k.Steps, t.Lumen.Point(g.fromField(p)).Voxel().Point())
	}
	k.Steps = slices.Compact(k.Steps)
	return k
}

// checked adds the tube that a candidate leaves out, and where its joins are dear or the other tours' lines depart from it.
func (t *Tube) checked(k *Candidate, g searchGrid, joins []tour.Join, others []tour.Stretch, lines []curve.Curve) *Candidate {
	for _, s := range others {
		if line := g.toLumen(s.Line); len(s.Joins) > 0 && t.Lumen.Holds(line) {
			k.Stretches = append(k.Stretches, line)
		}
	}
	k.Rest = t.Lumen.Rest(k.Line)
	for i := range lines {
		lines[i] = g.toLumen(lines[i])
	}
	k.Uncertain = t.Lumen.Departures(k.Line, lines)
	for _, join := range joins {
		if join.Cost > mostSureCost {
			i, _ := k.Line.Nearest(g.fromField(join.At))
			k.Uncertain = append(k.Uncertain, i)
		}
	}
	k.Uncertain = t.Lumen.Spaced(k.Line, k.Uncertain)
	return k
}
