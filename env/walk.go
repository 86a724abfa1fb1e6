package env

import (
	"errors"
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
)

// A Walk is one step of lanes whose places the caller keeps, as a track.Getter does. No lane is reset, and none has a
// time limit or steps to settle in.
type Walk struct{ nodes *nodes }

// WalkFrom puts each lane at a voxel, (N, 3) int32. Where fresh, (N) bool, holds, its path mask begins again at that
// voxel. Where fresh or resumed holds, the steps it has stalled are forgotten.
func (b *Batch) WalkFrom(voxels, fresh, resumed *G.Node) (*Walk, error) {
	n, lanes := b.nodes, b.nodes.env.lanes
	if err := errors.Join(
		n.expect("the voxels", voxels, tensor.Int32, 3),
		n.expect("the fresh lanes", fresh, tensor.Bool),
		n.expect("the resumed lanes", resumed, tensor.Bool),
	); err != nil {
		return nil, err
	}
	begins, none := n.Wrap(fresh), n.Number(tensor.Int32, 0).Broadcast(lanes)
	n.now.position, n.now.symmetry, n.now.steps = n.Wrap(voxels), none, none.Add(settlingSteps)
	n.now.limit = none.Add(math.MaxInt32)
	n.now.stalled = n.now.stalled.MaskedFill(begins.Or(n.Wrap(resumed)), 0)
	n.path, n.peaks = n.mask(ops.ClearMask(n.path, fresh)), n.mask(ops.ClearMask(n.peaks, fresh))
	n.drawPath(n.now, n.now.position.Reshape(lanes, 1, 3), begins)
	if err := n.Err(); err != nil {
		return nil, err
	}
	return &Walk{n}, nil
}

// Glimpse returns what the lanes see through one of ops.Symmetries.
func (w *Walk) Glimpse(symmetry int) (Glimpse, error) {
	if symmetry < 0 || symmetry >= ops.Symmetries {
		return Glimpse{}, fmt.Errorf("there is no symmetry %d: use 0 to %d", symmetry, ops.Symmetries-1)
	}
	turned := *w.nodes
	turned.now.symmetry = turned.now.symmetry.Add(symmetry)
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
