package track

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/ops/expr"
)

// A policy that meets the tube's end may push on through the wall, but its critic then expects less. So each step
// of a rollout with no goal counts for it or against it, by whether the critic's value is over soundShare of the usual.
const (
	soundShare = 0.88
	// doubtBudget is the deficit at which the rollout gives up. It outlasts a pocket of gas or a faint wall.
	doubtBudget = 3
	// A lane has less, because the loop behind the wall may be one that it has not drawn yet, and looks sound.
	laneDoubtBudget = 0.6
)

// conclude is called after each step of a rollout with no goal. Once that ends, it drops the steps that showed the
// tube to have ended.
func (r *rollout) conclude(rules env.TrackingRules) {
	latest := r.visits[len(r.visits)-1].prospect
	rank, _ := slices.BinarySearch(r.ranked, latest)
	r.ranked = slices.Insert(r.ranked, rank, latest)
	sound, doubt := r.soundest()
	kept := len(r.visits)
	switch {
	case doubt > doubtBudget:
		r.stop = env.DeadEnd
	case r.stop == env.Running:
		return
	case r.stop == env.Stalled:
		kept -= rules.StallSteps
	case r.stop == env.LeftTube:
		kept--
	}
	r.visits = r.visits[:min(kept, sound)]
}

// soundest returns the number of visits after which the rollout's count was highest, and how far it has fallen since.
// A critic that expects nothing tells nothing.
func (r *rollout) soundest() (visits int, doubt float64) {
	usual := r.ranked[len(r.ranked)*3/4]
	if !(usual > 0) {
		return len(r.visits), 0
	}
	visits = 1
	for i, v := range r.visits[1:] {
		if doubt = max(doubt+soundShare-v.prospect/usual, 0); doubt == 0 {
			visits = i + 2
		}
	}
	return visits, doubt
}

// doubtOf is soundest for lanes, which keep no history. In place of a quartile, the usual value is a running mean
// that rises faster than it falls. It returns each lane's doubt after this step, and the writes of its state.
func doubtOf(s *expr.Scope, l Lanes, prospect expr.X) (doubt expr.X, writes []*G.Node) {
	const rise, fall = 0.1, 0.02
	state := func(name string) expr.X {
		return s.State(name, tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(l.Points.Shape()[0])))
	}
	oldUsual, oldDoubt := state("usual prospect"), state("doubt")
	before := oldUsual.MaskedFill(s.Wrap(l.Fresh), prospect)
	change := prospect.Sub(before)
	usual := before.Add(change.Mul(rise).Where(change.Greater(0), change.Mul(fall)))
	doubt = oldDoubt.MaskedFill(s.Wrap(l.Steps).Equal(0), 0).Add(prospect.Div(usual).RSub(soundShare)).Max(0).Where(usual.Greater(0), 0)
	return doubt, expr.Nodes(oldUsual.Assign(usual), oldDoubt.Assign(doubt))
}
