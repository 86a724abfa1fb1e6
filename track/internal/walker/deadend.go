package walker

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track/internal/engine"
)

// A policy that meets the tube's end may push on through the wall, but its critic then expects less. So each step
// of a walk with no goal counts for it or against it, by whether the critic's value is over soundShare of the usual.
const soundShare = 0.83

const (
	// maxDeficit is the count against a walk at which it gives up. It outlasts a pocket of gas or a faint wall.
	maxDeficit = 3
	// The first attempt in a mask gives up sooner. It may be the only one, and from a seed in mid-tube the loop behind a
	// fused wall is one that it has not drawn, and soon looks sound.
	firstMaxDeficit = 0.6
	// The usual value is a running mean that rises faster than it falls. In a mask it hardly falls, so that the loop
	// behind a wall does not become usual. With none, the value follows the contrast along the tube.
	rise, fall, fallInMask = 0.1, 0.02, 0.003
)

// stopBefore ends a walk with no goal. At the tube's end a policy turns back, or pushes on while its critic expects
// less, and those steps are no part of the path. values is nil if there is no critic.
func (w *Walker) stopBefore(s *expr.Scope, l engine.Lanes, walked *env.WalkStep, values *G.Node) engine.Advance {
	cause, stalling := s.Wrap(walked.Cause), s.Wrap(walked.Stalled).Greater(0)
	if values == nil {
		return engine.Advance{Stop: cause.Node, Tentative: stalling.Node}
	}
	limit, falls := s.Number(tensor.Float32, maxDeficit), fall
	if w.c.Seg != nil {
		limit, falls = limit.MaskedFill(s.Wrap(l.Branch).Equal(0), firstMaxDeficit), fallInMask
	}
	deficit, tells, writes := deficitOf(s, l, s.Wrap(values), falls)
	// A critic tells a wall from the edge of a gas pocket, which the wall map cannot.
	cause = cause.MaskedFill(cause.Equal(int(env.HitWall)).And(tells), int(env.Running))
	return engine.Advance{
		Stop: cause.MaskedFill(deficit.Greater(limit), int(env.DeadEnd)).Node, Tentative: stalling.Or(deficit.Greater(0)).Node, Writes: writes,
	}
}

// deficitOf returns each lane's count against it after this step, whether the critic tells anything, which one that
// expects nothing does not, and the writes of the state.
func deficitOf(s *expr.Scope, l engine.Lanes, value expr.X, falls float64) (deficit, tells expr.X, writes []*G.Node) {
	lanes := l.Points.Shape()[0]
	state := func(name string) expr.X {
		return s.State(name, tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(lanes)))
	}
	oldUsual, oldDeficit := state("usual value"), state("deficit")
	before := oldUsual.MaskedFill(s.Wrap(l.Fresh), value)
	change := value.Sub(before)
	usual := before.Add(change.Mul(rise).Where(change.Greater(0), change.Mul(falls)))
	tells = usual.Greater(0)
	deficit = oldDeficit.MaskedFill(s.Wrap(l.Steps).Equal(0), 0).Add(value.Div(usual).RSub(soundShare)).Max(0).Where(tells, 0)
	return deficit, tells, expr.Nodes(oldUsual.Assign(usual), oldDeficit.Assign(deficit))
}
