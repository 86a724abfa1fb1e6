package track

import (
	"cmp"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/lumen"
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

// leftOut returns the share of the mask that it does not explain. Where loops are fused, a branch is likely to be one too.
func (k *candidate) leftOut() (share float64) {
	for _, part := range k.rest {
		if k.lumen.Fused || part.Shape != lumen.Branch {
			share += part.Share
		}
	}
	return share
}

// fault ranks candidates with no truth, the least first. It is in shares of the tube.
func (k *candidate) fault() float64 {
	const perPlace, perBending, fallingShort = 0.02, 0.005, 0.25
	fault := k.leftOut() + perPlace*float64(len(k.cuts)+len(k.crossings)+len(k.lumen.Exits(k.line)))
	if k.stop != env.Goal {
		fault += fallingShort
	}
	if len(k.partings) > 0 {
		fault += perPlace
	}
	return fault + perBending*k.bending
}

// best returns the first of the candidates with the least fault.
func best(candidates ...*candidate) *candidate {
	return slices.MinFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.fault(), b.fault()) })
}

// weaves reports whether it goes to and fro in a lumen much wider than itself, as a policy does until it has covered that.
// A way that an attempt from the other end repeats is no such wandering.
func (k *candidate) weaves() bool {
	const mostAdrift = 0.15 // paths through fused loops have under 0.1, and those that weave through a colon over 0.25
	isConfirmed := k.method == ByPolicy && len(k.partings) == 0
	return !isConfirmed && k.lumen.Adrift(k.line) > mostAdrift
}

// straightened returns the candidate or, if it weaves, what is left when it is centred by the mask alone.
func (k *candidate) straightened(t *tube) *candidate {
	if !k.lumen.Fused || !k.weaves() {
		return k
	}
	plain := *k
	plain.examine(t.Case, t.minimal.lumen)
	plain.partings = nil
	for _, i := range k.partings {
		nearest, _ := plain.line.Nearest(k.line[i])
		plain.partings = append(plain.partings, nearest)
	}
	plain.partings = plain.lumen.Spaced(plain.line, plain.partings)
	return &plain
}

// explainsMoreThan reports whether it takes in a good part of what another leaves out, and not by weaving.
func (k *candidate) explainsMoreThan(other *candidate) bool {
	const leastGain = 0.15
	if other.isHalfOfRing() && k.leftOut() > 0 {
		return false // it is only the other way round
	}
	return k.leftOut() < (1-leastGain)*other.leftOut() && !k.weaves()
}

// isHalfOfRing reports whether all that it leaves out is a tube that joins its ends.
func (k *candidate) isHalfOfRing() bool { return len(k.rest) == 1 && k.rest[0].Shape == lumen.Ring }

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
	p.Metrics = score.Measure(c, score.Episode{Path: p.Points, Reversed: p.Reversed, ReachedGoal: p.Stop == env.Goal, Dice: sphereDice(c, p.Points, k.sphereVox)})
	if p.Doubts = k.doubts(c, p); len(p.Doubts) > 0 {
		p.Verdict = Doubtful
	}
	return p
}
