package track

import (
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// A candidate is one method's attempt at a path, centred and examined.
type candidate struct {
	method    Method
	steps     []volume.Point // in the order of travel, as is line
	backward  bool           // it ran from the case's End
	open      bool           // it had no goal
	stop      env.Cause
	sphereVox float64 // the radius that its Dice is drawn with

	lumen     *lumen.Lumen
	line      curve.Curve
	cuts      curve.Curve // where loops were cut out of it
	rest      []lumen.Part
	bending   float64
	crossings []int
	partings  []int // where the attempts from the other end differ
}

// examine centres the steps, and gathers the evidence that needs no other attempt.
func (k *candidate) examine(c *volume.Case, l *lumen.Lumen) *candidate {
	points, ends := slices.Clone(k.steps), [2]volume.Point{}
	if ends[0], ends[1] = c.Ends(); k.backward {
		slices.Reverse(ends[:])
	}
	if points[0].Voxel() == ends[0].Voxel() {
		points = slices.Insert(points, 0, ends[0])
	}
	if k.stop == env.Goal {
		points = append(points, ends[1])
	}
	k.lumen = l
	k.line, k.cuts = l.Centre(l.Curve(points...))
	k.rest, k.crossings = l.Rest(k.line), l.Crossings(k.line)
	k.bending = l.Bending(k.line)
	return k
}

// bothWays returns a candidate that has reached its goal, as from the start and as from the end.
func (k *candidate) bothWays() [2]*candidate {
	if k.backward {
		return [2]*candidate{k.turned(), k}
	}
	return [2]*candidate{k, k.turned()}
}

// turned returns the same candidate, which must have reached its goal, as if it had run the other way.
func (k *candidate) turned() *candidate {
	t, last := *k, len(k.line)-1
	t.backward, t.line, t.steps, t.rest = !k.backward, k.line.Reversed(), slices.Clone(k.steps), slices.Clone(k.rest)
	slices.Reverse(t.steps)
	for i := range t.rest {
		t.rest[i].Leaves = last - t.rest[i].Leaves
	}
	fromEnd := func(points []int) (turned []int) {
		for _, i := range points {
			turned = append(turned, last-i)
		}
		return turned
	}
	t.crossings, t.partings = fromEnd(k.crossings), fromEnd(k.partings)
	return &t
}

// path returns the candidate with its metrics and its verdict.
func (k *candidate) path(c *volume.Case, why string) Path {
	p := Path{Steps: k.steps, Reversed: k.backward, Stop: k.stop, Method: k.method, Why: why, Verdict: Sure}
	for _, at := range k.line {
		p.Points = append(p.Points, k.lumen.Point(at))
	}
	p.Metrics = score.Measure(c, score.Episode{Path: p.Points, Reversed: p.Reversed, ReachedGoal: p.Stop == env.Goal, Dice: walker.Dice(c, p.Points, k.sphereVox)})
	if p.Doubts = k.doubts(c, p); len(p.Doubts) > 0 {
		p.Verdict = Doubtful
	}
	return p
}
