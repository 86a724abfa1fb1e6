package route

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

const (
	// A via point may lie this far outside the mask, as the middle of a gap in it does.
	mostStrayMM = 15
	// Stops are a radius apart or else closestStopsMM, since a mass of loops seems far wider than they are.
	closestStopsMM = 8
)

// vias are the points that a path must pass through.
type vias struct {
	points, strays curve.Curve
	// stops are the ends, and between them the mask's voxels at those points that lie apart. guides are those points.
	stops  []volume.Voxel
	guides curve.Curve
	radius float64
	remark string
	legs   []curve.Curve // by the mask alone
	plain  *Candidate    // along them
}

// Through returns the same tube, in which every path passes through some points in turn.
func (t Tube) Through(ctx context.Context, points []volume.World) (_ *Tube, err error) {
	v := &vias{radius: min(t.Lumen.Radius(t.minimal.Line), max(t.Lumen.BulkRadius(), 1)), stops: []volume.Voxel{t.Start}}
	var voxels []volume.Voxel
	for i, w := range points {
		at := t.Lumen.Curve(t.Affine.ToVoxel(w))[0]
		voxel, apart := t.nearestVoxel(w)
		if math.IsInf(apart, 1) {
			mend := "it must be of this scan, in RAS millimetres, and in the piece of the mask that was kept"
			if _, apart := t.nearestVoxel(volume.World{-w[0], -w[1], w[2]}); apart <= 1 {
				mend = "it fits with x and y negated, so LPS and RAS may have been confused"
			}
			return nil, fmt.Errorf("via point %d, %.1f, is over %d mm from the mask; %s", i+1, w, mostStrayMM, mend)
		}
		if v.points, voxels = append(v.points, at), append(voxels, t.Lumen.Inward(voxel, v.radius)); apart > 2*t.Lumen.Grain() {
			v.strays = append(v.strays, at)
		}
	}
	if t.runAgainst(v.points) {
		slices.Reverse(v.points)
		slices.Reverse(voxels)
		v.remark = "; the via points run from the end to the start, so they were taken last to first"
	}
	for i, voxel := range voxels {
		if _, apart := t.Lumen.Curve(v.stops[len(v.stops)-1].Point(), t.End.Point()).Nearest(t.Lumen.Curve(voxel.Point())[0]); apart > max(min(v.radius, closestStopsMM/t.Lumen.UnitMM), 2) {
			v.stops, v.guides = append(v.stops, voxel), append(v.guides, v.points[i])
		}
	}
	v.stops, t.via = append(v.stops, t.End), v
	if v.legs, err = t.minimal.Lumen.Legs(ctx, v.stops, v.radius, false); err != nil {
		return nil, err
	}
	v.plain = t.alongLegs(t.minimal.Lumen, v.legs)
	return &t, nil
}

func (t *Tube) nearestVoxel(w volume.World) (volume.Voxel, float64) {
	if at := t.Affine.ToVoxel(w); !math.IsNaN(at[0] + at[1] + at[2]) {
		return t.Lumen.NearestVoxel(t.Lumen.Curve(at)[0], max(mostStrayMM/t.Lumen.UnitMM, t.Lumen.Grain()))
	}
	return volume.Voxel{}, math.Inf(1)
}

// runAgainst reports whether points go from the end of a clean tube toward its start. Whoever placed them may not know which is which.
func (t *Tube) runAgainst(points curve.Curve) bool {
	line := t.minimal.BothWays()[0].Line
	first, _ := line.Nearest(points[0])
	last, _ := line.Nearest(points[len(points)-1])
	return !t.Lumen.Fused && last < first
}

// alongLegs returns the candidate of a route from each stop to the next.
func (t *Tube) alongLegs(l *lumen.Lumen, legs []curve.Curve) *Candidate {
	k := &Candidate{Stop: env.Goal, SphereVox: env.Default().PathRadiusVox, Lumen: l}
	for _, at := range slices.Concat(legs...) {
		k.Steps = append(k.Steps, l.Point(at).Voxel().Point())
	}
	k.Steps, legs = slices.Compact(k.Steps), slices.Clone(legs)
	start, end := t.Ends()
	legs[0] = slices.Concat(l.Curve(start), legs[0])
	legs[len(legs)-1] = slices.Concat(legs[len(legs)-1], l.Curve(end))
	k.Line, k.Cuts = l.Joined(legs)
	t.via.guide(k)
	return k.survey()
}

// guide makes a candidate's line, which passes near the points, pass through them.
func (v *vias) guide(k *Candidate) {
	line, numbers := k.Lumen.Through(k.Line, v.points)
	k.Line, k.Guided, k.Strays, k.Remark = line, true, v.strays, v.remark
	numbers = slices.DeleteFunc(numbers, func(i int) bool { return !k.Lumen.TurnsBack(line, i, v.radius) })
	for _, i := range k.Lumen.Spaced(line, numbers) {
		k.TurnsBack = append(k.TurnsBack, line[i])
	}
}

// IsGuided reports whether there are via points.
func (t *Tube) IsGuided() bool { return t.via != nil }

// WalkLegs returns a path through the via points, of the best walk between each two stops. Where no walk joins them without passing
// another, it takes the minimal path.
func (t *Tube) WalkLegs(ctx context.Context, walkerOf func(*volume.Case) (*walker.Walker, error), device graph.Device) (*Candidate, error) {
	legs, unwalked := slices.Clone(t.via.legs), 0
	for i := range legs {
		from, to := t.Affine.ToWorld(t.via.stops[i].Point()), t.Affine.ToWorld(t.via.stops[i+1].Point())
		c, err := prepare.WithEnds(t.Case, &from, &to)
		if err != nil {
			return nil, err
		}
		w, err := walkerOf(c)
		if err != nil {
			return nil, err
		}
		walks, err := (&Tube{Case: c, Lumen: t.Lumen}).Walks(ctx, w, device)
		if err != nil {
			return nil, err
		}
		joining := slices.DeleteFunc(slices.Concat(walks[0], walks[1]), func(k *Candidate) bool { return k.Stop != env.Goal || t.passesOtherStop(k.Line, i) })
		if len(joining) == 0 {
			unwalked++
			continue
		}
		legs[i] = t.Lumen.Curve(best(joining...).BothWays()[0].Steps...)
		legs[i] = slices.Concat(t.via.legs[i][:1], legs[i], t.Lumen.Curve(t.via.stops[i+1].Point()))
	}
	k := t.alongLegs(t.Lumen, legs)
	if k.Walked = true; unwalked > 0 {
		k.Remark += fmt.Sprintf("; on %d of the %d legs no walk got through, so there it is the minimal path", unwalked, len(legs))
	}
	return k, nil
}

func (t *Tube) passesOtherStop(line curve.Curve, leg int) bool {
	for i, stop := range t.via.stops {
		if _, apart := line.Nearest(t.Lumen.Curve(stop.Point())[0]); i != leg && i != leg+1 && apart < t.via.radius*0.9 {
			return true
		}
	}
	return false
}
