package env

import (
	"errors"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
)

// A Walk is one step of lanes in the first case, whose episodes the caller begins and ends, as package track does.
type Walk struct{ nodes *nodes }

// Places say where the lanes of a Walk are.
type Places struct {
	Voxels *G.Node // (N, 3) int32
	// Fresh, (N) bool, begins an episode at the voxel, with an empty path mask. Resumed, (N) bool, begins one that keeps
	// the path mask, and has no steps to settle in.
	Fresh, Resumed *G.Node
	// Reversed, (N) bool, makes the case's Start the goal of an episode that begins, in place of its End.
	Reversed *G.Node
}

// WalkFrom puts each lane in its place. All else that an episode remembers carries over from the last step.
func (b *Batch) WalkFrom(p Places) (*Walk, error) {
	n, lanes := b.nodes, b.nodes.env.lanes
	if err := errors.Join(
		n.expect("the voxels", p.Voxels, tensor.Int32, 3),
		n.expect("the fresh lanes", p.Fresh, tensor.Bool),
		n.expect("the resumed lanes", p.Resumed, tensor.Bool),
		n.expect("the reversed lanes", p.Reversed, tensor.Bool),
	); err != nil {
		return nil, err
	}
	fresh, resumed := n.Wrap(p.Fresh), n.Wrap(p.Resumed)
	rows := n.table(n.env.starts).Take(n.Wrap(p.Reversed).Int()) // the table opens with the first case's two ends
	n.beginEpisodes(fresh.Or(resumed), rows, n.Number(tensor.Int32, 0))
	n.now.position, n.now.symmetry = n.Wrap(p.Voxels), n.Number(tensor.Int32, 0).Broadcast(lanes)
	n.now.steps = n.now.steps.MaskedFill(resumed.And(fresh.Not()), settlingSteps)
	n.path, n.peaks = n.mask(ops.ClearMask(n.path, p.Fresh)), n.mask(ops.ClearMask(n.peaks, p.Fresh))
	n.drawPath(n.now, n.now.position.Reshape(lanes, 1, 3), fresh)
	if err := n.Err(); err != nil {
		return nil, err
	}
	return &Walk{n}, nil
}

// Glimpse returns what the lanes see, each through its own one of ops.Symmetries: (N) int32.
func (w *Walk) Glimpse(symmetries *G.Node) (Glimpse, error) {
	turned := *w.nodes
	if err := turned.expect("the symmetries", symmetries, tensor.Int32); err != nil {
		return Glimpse{}, err
	}
	turned.now.symmetry = turned.Wrap(symmetries)
	return turned.glimpse(), turned.Err()
}

// A WalkStep holds the nodes of a Walk's step.
type WalkStep struct {
	Position *G.Node   // (N, 3) int32: where the move ended, which may be outside the case
	Cause    *G.Node   // (N) int32: the Cause for which the rules would end an episode here
	Stalled  *G.Node   // (N) int32: the steps in a row that have got nowhere
	Writes   []*G.Node // as in Step
}

// Step makes the move of each action, as Batch.Step does, but along the case's own axes.
func (w *Walk) Step(actions *G.Node) (*WalkStep, error) {
	n := w.nodes
	if err := n.expect("the actions", actions, tensor.Float32, 3); err != nil {
		return nil, err
	}
	m := n.newMove(n.Wrap(actions))
	m.draw()
	cause := m.cause(n.env.rules.judge(m).endings)
	n.now = m.after
	n.store()
	if err := n.Err(); err != nil {
		return nil, err
	}
	return &WalkStep{m.to.Node, cause.Node, m.after.stalled.Node, n.writes}, nil
}
