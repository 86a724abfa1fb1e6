package walker

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track/internal/engine"
)

// voters is the number of views of the case that share a lane.
const voters = 4

// MaxAttempts is the number of attempts from one point that have views of their own.
const MaxAttempts = ops.Symmetries / voters

// symmetryStride is prime to the number of symmetries, so that successive views get different turns and mirrors.
const symmetryStride = 13

// views returns how many views each lane has. The only attempt at a goal sees the case as it is, so it needs one.
func (w *Walker) views() int {
	if w.attempts == 1 && !w.rules.Open {
		return 1
	}
	return voters
}

// symmetries returns those of one view of the lanes, given which attempt each is.
func (w *Walker) symmetries(attempts expr.X, view int) expr.X {
	turned := attempts.Mul(voters).Add(view).Mul(symmetryStride).Mod(ops.Symmetries)
	if w.rules.Open {
		return turned
	}
	return turned.MaskedFill(attempts.Equal(0), 0)
}

// consult returns the move that the policy votes for in each lane, and the critic's mean value, which is nil if it has none.
func (w *Walker) consult(s *expr.Scope, e *env.Env, walk *env.Walk, l engine.Lanes) (move expr.X, value *G.Node) {
	// The rows are the first view of every lane, then the second, and so on. Each keeps its lane and its symmetry for an episode.
	views, lanes := w.views(), e.Lanes()
	glimpses := make([]env.Glimpse, views)
	for view := range glimpses {
		var err error
		glimpses[view], err = walk.Glimpse(w.symmetries(s.Wrap(l.Branch), view).Node)
		s.Check(err)
	}
	all := glimpses[0]
	for i, part := range all.Parts() {
		var rows []expr.X
		for view := 0; view < views && s.Err() == nil; view++ {
			rows = append(rows, s.Wrap(*glimpses[view].Parts()[i]))
		}
		*part = s.Concat(0, rows...).Node
	}
	out := w.applyNetwork(s, e, all, s.Wrap(l.Steps).Equal(0).Broadcast(views, lanes).Reshape(views*lanes))
	if s.Err() != nil {
		return s.Wrap(nil), nil
	}
	if out.Value != nil {
		value = s.Wrap(out.Value).Reshape(views, lanes).Sum(0).Div(views).Node
	}
	return vote(s, s.Wrap(out.Mean), s.Wrap(all.Symmetries), views, w.rules.MaxStepVox), value
}

// applyNetwork runs the policy on views. A recurrent one has a state for each, which is cleared where an episode begins.
func (w *Walker) applyNetwork(s *expr.Scope, e *env.Env, views env.Glimpse, begins expr.X) agent.Outputs {
	in := agent.Inputs{Observation: env.Observation{Array: s.Of(e.Observe(views, w.policy.Scaling))}, Fresh: begins}
	if views.Vector != nil {
		in.Vector = s.Wrap(views.Vector)
	}
	if size := w.policy.Network.Footprint().State; size > 0 && s.Err() == nil {
		in.State = s.State("network state", tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(begins.Shape()[0], size)))
	}
	out := w.policy.Network.Nodes(s.Graph).Apply(s, in)
	if out.State != nil {
		in.State.Assign(out.State)
	}
	return out
}

// vote returns each lane's move in whole voxels along the case's axes: the mean of those that its views want, whose
// errors partly cancel. actions: (views × lanes, 3).
func vote(s *expr.Scope, actions, symmetries expr.X, views int, maxStepVox float64) expr.X {
	moves := movesInCase(s, actions, symmetries, maxStepVox)
	if s.Err() != nil || views == 1 {
		return moves.Map(graph.Round)
	}
	return wholeMoves(moves.Reshape(views, actions.Shape()[0]/views, 3).Sum(0).Div(views))
}

// movesInCase returns the moves that actions want, along the case's axes.
func movesInCase(s *expr.Scope, actions, symmetries expr.X, maxStepVox float64) expr.X {
	wanted := actions.Mul(2).Sub(1).Mul(maxStepVox)
	moves := s.Number(tensor.Float32, 0)
	for a := range 3 {
		unit := make([]int32, 3)
		unit[a] = 1
		units := s.Input("axis", tensor.New(tensor.WithShape(3), tensor.WithBacking(unit))).Broadcast(actions.Shape()...)
		axis := s.Of(ops.Orient(units.Node, symmetries.Node)).Float()
		moves = axis.Mul(wanted.Columns(a, a+1)).Add(moves)
	}
	return moves
}

// wholeMoves rounds mean moves. One of a tenth of a voxel or more goes a whole one, which often shows the policy the way on.
func wholeMoves(mean expr.X) expr.X {
	return mean.Div(mean.Map(graph.Abs).Fold(graph.Max, 1).Clamp(0.2, 1).Expand(1)).Map(graph.Round)
}
