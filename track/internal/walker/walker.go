package walker

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/volume"
)

// A Walker is an engine.Getter that moves through one case. Each seed starts all its attempts.
type Walker struct {
	c        *volume.Case
	rules    env.TrackingRules
	policy   *agent.Policy // nil moves at random
	attempts int
	openness *ops.Volumes // only with no goal
	seed     uint64       // of the random moves
}

// Between returns a Walker whose first seed makes for the case's End, and whose second for its Start.
func Between(policy *agent.Policy, c *volume.Case, attempts int) (*Walker, error) {
	if err := check(policy, c); err != nil {
		return nil, err
	}
	return &Walker{c: policy.Rescaled(c), rules: env.Tracking(policy.Geometry), policy: policy, attempts: attempts}, nil
}

// AtRandom is Between for one attempt of uniform random moves, with the default geometry.
func AtRandom(c *volume.Case, seed uint64) *Walker {
	// With its ends in the key, each case gets moves of its own.
	words := philox.Block(seed, [4]uint32{uint32(c.Shape.Index(c.Start)), uint32(c.Shape.Index(c.End))})
	return &Walker{c: c, rules: env.Tracking(env.Default().Geometry), attempts: 1, seed: uint64(words[0])<<32 | uint64(words[1])}
}

// Exploring returns a Walker with no goal. A seed outside the mask starts nothing.
func Exploring(policy *agent.Policy, c *volume.Case, attempts int) (*Walker, error) {
	if err := check(policy, c); err != nil {
		return nil, err
	}
	c = policy.Rescaled(c)
	open, err := openness(c)
	if err != nil {
		return nil, err
	}
	return &Walker{c: c, rules: env.Exploring(policy.Geometry), policy: policy, attempts: attempts, openness: open}, nil
}

// check returns an error unless the policy and the case are valid, and the case has any mask that the policy needs.
func check(policy *agent.Policy, c *volume.Case) error {
	switch err := policy.Validate(); {
	case err != nil:
		return err
	case c != nil && policy.Geometry.CheckChannels(c) != nil:
		return policy.Geometry.CheckChannels(c)
	case c == nil || c.Seg != nil:
		return c.Validate()
	case policy.NeedsMask():
		return fmt.Errorf("case %s has no mask, and this policy reads one", c.Name)
	}
	return c.ValidateScan()
}

// Grid returns the image that it walks in.
func (w *Walker) Grid() (volume.Shape, volume.Affine) { return w.c.Shape, w.c.Affine }

// Geometry returns how it moves and draws.
func (w *Walker) Geometry() env.Geometry { return w.rules.Geometry }

// nearestVoxels relies on the points being inside the image, where truncation rounds down.
func nearestVoxels(points expr.X) expr.X { return points.Add(0.5).Int() }

// Begin gives the attempts of each seed, and if there is no goal their first move.
func (w *Walker) Begin(seeds engine.Seeds) (engine.Beginnings, error) {
	s, n := expr.In(seeds.Points.Graph()), seeds.Points.Shape()[0]
	moves, counts := s.Number(tensor.Float32, 0), s.Number(tensor.Int32, float64(w.attempts)).Broadcast(n)
	if w.rules.Open {
		clearest, open := clearestMoves(s, w.openness, nearestVoxels(s.Wrap(seeds.Points)), n)
		moves, counts = clearest.Float().Reshape(n, 1, 3), counts.Where(open, 0)
	}
	return engine.Beginnings{Directions: moves.Broadcast(n, w.attempts, 3).Node, Counts: counts.Node}, s.Err()
}

// Advance takes one step in each lane.
func (w *Walker) Advance(l engine.Lanes) (engine.Advance, error) {
	e, err := env.New([]*volume.Case{w.c}, w.rules, env.Options{Lanes: l.Points.Shape()[0], Device: l.Device})
	if err != nil {
		return engine.Advance{}, err
	}
	a, err := w.advance(expr.In(l.Points.Graph()), e, l)
	if err != nil {
		return engine.Advance{}, errors.Join(err, e.Close())
	}
	a.Close = e.Close
	return a, nil
}

func (w *Walker) advance(s *expr.Scope, e *env.Env, l engine.Lanes) (a engine.Advance, err error) {
	batch, err := e.Nodes(s.Graph)
	if err != nil {
		return a, err
	}
	// The forward half stays in the path mask, which is what sends the backward half the other way.
	walk, err := batch.WalkFrom(env.Places{
		Voxels: nearestVoxels(s.Wrap(l.Points)).Node, Fresh: l.Fresh, Resumed: s.Wrap(l.Steps).Equal(0).Node,
		Reversed: w.reversed(s, l).Node,
	})
	if err != nil {
		return a, err
	}
	move, value := w.choose(s, e, walk, l)
	actions := move.Div(w.rules.MaxStepVox).Add(1).Div(2)
	if s.Err() != nil {
		return a, s.Err()
	}
	walked, err := walk.Step(actions.Node)
	if err != nil {
		return a, err
	}
	if w.rules.Open {
		a = w.stopBefore(s, l, walked, value)
	} else {
		a = stopAfter(s, l, walked)
	}
	a.Points, a.Headings, a.Writes = s.Wrap(walked.Position).Float().Node, move.Node, append(a.Writes, walked.Writes...)
	return a, s.Err()
}

// reversed returns which lanes make for the case's Start. With no goal it is none, so that a seed's index changes nothing.
func (w *Walker) reversed(s *expr.Scope, l engine.Lanes) expr.X {
	if w.rules.Open {
		return s.Number(tensor.Bool, 0).Broadcast(l.Seed.Shape()...)
	}
	return s.Wrap(l.Seed).Int().Equal(1)
}

// decidedVox is the least first move that counts as a choice of direction.
const decidedVox = 2

// choose returns each lane's move in whole voxels, and the critic's value if there is one.
func (w *Walker) choose(s *expr.Scope, e *env.Env, walk *env.Walk, l engine.Lanes) (move expr.X, value *G.Node) {
	if w.policy == nil {
		move = s.Of(l.Random(3)).Mul(2).Sub(1).Mul(w.rules.MaxStepVox).Map(graph.Round)
	} else {
		move, value = w.consult(s, e, walk, l)
	}
	if w.rules.Open {
		// At an end a policy knows the way. In mid-tube, with no path behind it, its views may cancel, and then the first
		// move is the seed's own.
		undecided := move.Map(graph.Abs).Fold(graph.Max, 1).Less(decidedVox).Or(s.Wrap(l.Backward))
		move = s.Wrap(l.Headings).Where(s.Wrap(l.Kept).Equal(0).And(undecided).Expand(1), move)
	}
	return move.Where(s.Wrap(l.Active).Expand(1), 0), value
}

// stopAfter ends a walk to a goal, which keeps its last move if that went anywhere. The engine discards the point of a
// step that stops, so such a cause waits for the next step.
func stopAfter(s *expr.Scope, l engine.Lanes, walked *env.WalkStep) engine.Advance {
	cause := s.Wrap(walked.Cause)
	state := s.State("waiting cause", tensor.New(tensor.Of(tensor.Int32), tensor.WithShape(l.Points.Shape()[0])))
	waiting := state.MaskedFill(s.Wrap(l.Fresh), int(env.Running))
	wentNowhere := cause.Equal(int(env.NaNAction)).Or(cause.Equal(int(env.ZeroMove))).Or(cause.Equal(int(env.LeftVolume)))
	stop := cause.Where(wentNowhere.And(waiting.Equal(int(env.Running))), waiting)
	return engine.Advance{Stop: stop.Node, Writes: expr.Nodes(state.Assign(cause))}
}
