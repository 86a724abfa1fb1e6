package track

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

type policyGetter struct {
	policy   *agent.Policy
	c        *volume.Case
	openness *ops.Volumes
}

// NewPolicyGetter returns a Getter that follows a case's tube with a trained policy, under env.Exploring's rules.
// The case needs no mask unless the policy does. A seed starts one streamline, or none if it is outside the mask.
func NewPolicyGetter(policy *agent.Policy, c *volume.Case) (Getter, error) {
	if err := checkPolicy(policy, c); err != nil {
		return nil, err
	}
	validate := c.Validate
	if c != nil && c.Seg == nil {
		validate = c.ValidateScan
	}
	if err := validate(); err != nil {
		return nil, err
	}
	c = policy.Rescaled(c)
	open, err := openness(c)
	if err != nil {
		return nil, err
	}
	return &policyGetter{policy, c, open}, nil
}

func (g *policyGetter) Grid() (volume.Shape, volume.Affine) { return g.c.Shape, g.c.Affine }

// sizes keeps the lanes few, because an idle one costs a pass of the network like any other.
func (g *policyGetter) sizes(gpu bool) sizes {
	if gpu {
		return sizes{chunk: 4096, lanes: 256, burst: 4, maxLengthMM: PolicyMaxLengthMM}
	}
	return sizes{chunk: 128, lanes: 8, burst: 1, maxLengthMM: PolicyMaxLengthMM, sharedCPU: true}
}

// nearestVoxels relies on the points being inside the image, where truncation rounds down.
func nearestVoxels(points expr.X) expr.X { return points.Add(0.5).Int() }

func (g *policyGetter) Begin(seeds Seeds) (Beginnings, error) {
	if err := demand(seeds.Points.Graph(), g.sizes); err != nil {
		return Beginnings{}, err
	}
	s, n := expr.In(seeds.Points.Graph()), seeds.Points.Shape()[0]
	moves, open := clearestMoves(s, g.openness, nearestVoxels(s.Wrap(seeds.Points)), n)
	return Beginnings{Directions: moves.Float().Reshape(n, 1, 3).Node, Counts: open.Int().Node}, s.Err()
}

func (g *policyGetter) Advance(l Lanes) (Advance, error) {
	if err := demand(l.Points.Graph(), g.sizes); err != nil {
		return Advance{}, err
	}
	e, err := env.New([]*volume.Case{g.c}, env.Exploring(g.policy.Geometry), env.Options{Lanes: l.Points.Shape()[0], Device: l.Device})
	if err != nil {
		return Advance{}, err
	}
	a, err := g.advance(e, l)
	if err != nil {
		return Advance{}, errors.Join(err, e.Close())
	}
	a.Close = e.Close
	return a, nil
}

// stopsByCause holds the causes that exploring can end with. Any other gives Going.
var stopsByCause = [...]Stop{
	env.ZeroMove: NoDirection, env.NaNAction: NoDirection, env.LeftVolume: LeftImage, env.LeftTube: LeftMask,
	env.HitWall: HitWall, env.Stalled: Stalled, env.MaskFull: MaskFull,
}

func (g *policyGetter) advance(e *env.Env, l Lanes) (Advance, error) {
	s := expr.In(l.Points.Graph())
	batch, err := e.Nodes(s.Graph)
	if err != nil {
		return Advance{}, err
	}
	// The forward half stays in the path mask, which is what sends the backward half the other way.
	walk, err := batch.WalkFrom(nearestVoxels(s.Wrap(l.Points)).Node, l.Fresh, s.Wrap(l.Steps).Equal(0).Node)
	if err != nil {
		return Advance{}, err
	}
	// With no path behind it a policy has no reason to prefer either way, so the first move is the seed's own.
	voted, prospect := g.votedMoves(s, e, walk)
	move := s.Wrap(l.Headings).Where(s.Wrap(l.Kept).Equal(0).Expand(1), voted)
	move = move.Where(s.Wrap(l.Active).Expand(1), 0)
	actions := move.Div(g.policy.Geometry.MaxStepVox).Add(1).Div(2)
	if s.Err() != nil {
		return Advance{}, s.Err()
	}
	walked, err := walk.Step(actions.Node)
	if err != nil {
		return Advance{}, err
	}
	stops := slices.Clone(memory.As[int32](stopsByCause[:]))
	stop := s.Input("stops by cause", tensor.New(tensor.WithBacking(stops))).Take(s.Wrap(walked.Cause))
	doubt, writes := doubtOf(s, l, prospect)
	return Advance{
		Points: s.Wrap(walked.Position).Float().Node, Headings: move.Node, Writes: append(writes, walked.Writes...),
		Stop: stop.MaskedFill(doubt.Greater(laneDoubtBudget), int(DeadEnd)).Node,
		// At the tube's end a policy turns back or pushes on in doubt, and those steps are no part of the streamline.
		Tentative: s.Wrap(walked.Stalled).Greater(0).Or(doubt.Greater(0)).Node,
	}, s.Err()
}

// votedMoves returns the mean of the moves that the policy wants through several symmetries, as vote does, and
// the mean of the critic's values.
func (g *policyGetter) votedMoves(s *expr.Scope, e *env.Env, walk *env.Walk) (move, prospect expr.X) {
	var all env.Glimpse // one view of every lane, then the next view, so that the network runs once
	parts := make([][]*G.Node, len(all.Parts()))
	for view := range voters {
		glimpse, err := walk.Glimpse(symmetryStride * view % ops.Symmetries)
		s.Check(err)
		for i, part := range glimpse.Parts() {
			parts[i] = append(parts[i], *part)
		}
	}
	rows := graph.Op{Name: "Concat", Lower: func(b *graph.Builder, in []graph.Value) graph.Value { return b.Concat(0, in...) }}
	for i, part := range all.Parts() {
		*part = s.Of(graph.Apply(rows, parts[i]...)).Node
	}
	out, err := g.policy.Network.Nodes(s.Graph).Forward(s.Of(e.Observe(all, g.policy.Scaling)).Node)
	if s.Check(err); s.Err() != nil {
		return s.Wrap(nil), s.Wrap(nil)
	}
	moves, _ := movesInCase(s, s.Wrap(out.Mean), s.Wrap(all.Symmetries), g.policy.Geometry.MaxStepVox)
	return wholeMoves(moves.Reshape(voters, e.Lanes(), 3).Sum(0).Div(voters)), s.Wrap(out.Value).Reshape(voters, e.Lanes()).Sum(0).Div(voters)
}
