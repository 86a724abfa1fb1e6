package env

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// startStream is the ID of the random stream that picks starts. Package train uses those after it.
const startStream = 0

// randomStarts draws a row of the table of starts and a symmetry for each lane.
func (n *nodes) randomStarts() (rows, symmetry expr.X) {
	e, restarts := n.env, n.env.rules.restarts()
	u := n.Of(ops.Uniform(ops.Stream{Seed: e.seed, ID: startStream}, n.clock.Node, e.lanes, 5))
	span := n.table(e.startSpans).Take(u.Column(0).Mul(len(e.cohort.tubes)).Int())
	end, other := u.Column(1).Mul(2).Int(), u.Column(1).Mul(span.Column(1).Float()).Int().Add(2)
	index := span.Column(0).Add(end.Where(u.Column(2).Less(restarts.fromEnd), other))
	symmetry = u.Column(3).Mul(ops.Symmetries).Int().Where(u.Column(4).Less(restarts.turned), 0)
	return n.table(e.starts).Take(index), symmetry
}

// restart begins the episodes of the given rows, in the lanes where a condition holds.
func (n *nodes) restart(where, rows, symmetry expr.X) {
	lanes, columns := n.env.lanes, n.env.startColumns()
	n.beginEpisodes(where, rows, symmetry)
	n.path, n.peaks = n.mask(ops.ClearMask(n.path, where.Node)), n.mask(ops.ClearMask(n.peaks, where.Node))
	n.drawPath(n.now, rows.Columns(columnDrawn, columns).Reshape(lanes, (columns-columnDrawn)/3, 3), where)
}

// beginEpisodes is restart for all but the masks.
func (n *nodes) beginEpisodes(where, rows, symmetry expr.X) {
	zero, none := n.Number(tensor.Float32, 0), n.Number(tensor.Int32, 0)
	fresh := episode{
		caseIndex: rows.Column(columnCase),
		reversed:  rows.Column(columnReversed).Cast(tensor.Bool),
		limit:     rows.Column(columnLimit),
		goal:      rows.Columns(columnGoal, columnGoal+3),
		otherGoal: rows.Columns(columnOtherGoal, columnOtherGoal+3),
		symmetry:  symmetry,
		position:  rows.Columns(columnDrawn, columnDrawn+3),
		lastMove:  none, steps: none, stalled: none,
		best: zero, earned: zero, wallSum: zero, lengthMM: zero,
	}

	freshFields := fresh.fields()
	for i, f := range n.now.fields() {
		*f.x = freshFields[i].x.Where(where.Expand(len(f.shape)), *f.x)
	}
	n.now.best = n.progress(n.now, n.now.position).Where(where, n.now.best)
}

// restartAll is Env.Reset.
func (n *nodes) restartAll(given, useGiven expr.X) {
	rows, symmetry := n.randomStarts()
	n.restart(n.Number(tensor.Bool, 1).Broadcast(n.env.lanes), given.Where(useGiven, rows), given.Column(columnSymmetry).Where(useGiven, symmetry))
	n.store()
}
