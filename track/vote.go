package track

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// vote returns actions that move each group of lanes together, by the mean of the moves that its lanes want. The
// lanes of a group stand on one voxel and see it through different symmetries, so their errors partly cancel.
func vote(s *expr.Scope, actions, symmetries expr.X, views int, maxStepVox float64) expr.X {
	if s.Err() != nil || views == 1 {
		return actions
	}
	lanes := actions.Shape()[0]
	groups := lanes / views
	inCase, axes := movesInCase(s, actions, symmetries, maxStepVox)
	move := wholeMoves(inCase.Reshape(groups, views, 3).Sum(1).Div(views))
	move = move.Reshape(groups, 1, 3).Broadcast(groups, views, 3).Reshape(lanes, 3)

	inView := s.Stack(move.Mul(axes[0]).Sum(1), move.Mul(axes[1]).Sum(1), move.Mul(axes[2]).Sum(1))
	return inView.Div(maxStepVox).Add(1).Div(2)
}

// movesInCase returns the moves that actions want, and where each axis of a lane's view points, along the case's axes.
func movesInCase(s *expr.Scope, actions, symmetries expr.X, maxStepVox float64) (moves expr.X, axes [3]expr.X) {
	wanted := actions.Mul(2).Sub(1).Mul(maxStepVox)
	moves = s.Number(tensor.Float32, 0)
	for a := range axes {
		unit := make([]int32, 3)
		unit[a] = 1
		units := s.Input("axis", tensor.New(tensor.WithShape(3), tensor.WithBacking(unit))).Broadcast(actions.Shape()...)
		axes[a] = s.Of(ops.Orient(units.Node, symmetries.Node)).Float()
		moves = axes[a].Mul(wanted.Columns(a, a+1)).Add(moves)
	}
	return moves, axes
}

// wholeMoves rounds mean moves. One of a tenth of a voxel or more goes a whole one, which often shows the policy the way on.
func wholeMoves(mean expr.X) expr.X {
	return mean.Div(mean.Map(graph.Abs).Fold(graph.Max, 1).Clamp(0.2, 1).Expand(1)).Map(graph.Round)
}
