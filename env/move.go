package env

import (
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A move is one step of every lane, as the rules see it. A node that no rule uses costs nothing.
type move struct {
	*nodes
	before, after episode // the rules set after.best and after.stalled
	oldPath       ops.Mask

	offset, from, to            expr.X // (N, 3)
	line, counts                expr.X // as ops.Line gives them
	isNaN, isZero, leavesVolume expr.X // a NaN action is also a zero move

	// Set by draw.
	drawn    expr.X // whether the rules allowed the move
	wall     expr.X // the largest wall value on the line, or 0 if it was not drawn
	covered  expr.X // the voxels of the tube that it added to the path mask
	added    expr.X // and all that it added
	dice     expr.X
	voxels   expr.X // in the path mask
	maskFull expr.X
}

func (n *nodes) newMove(actions expr.X) *move {
	g := n.env.geometry
	m := &move{nodes: n, before: n.now, after: n.now, oldPath: n.path, from: n.now.position}

	m.isNaN = actions.Map(graph.NotEqual, actions).Fold(graph.Or, 1)
	m.offset = actions.Clamp(0, 1).Mul(2).Sub(1).Mul(g.MaxStepVox).Map(graph.Round).Int().MaskedFill(m.isNaN.Expand(1), 0)
	if n.env.rules.restarts().hasSymmetries() {
		m.offset = n.Of(ops.Orient(m.offset.Node, m.before.symmetry.Node))
	}
	m.to = m.from.Add(m.offset)
	m.isZero = m.offset.Equal(0).Fold(graph.And, 1)
	m.leavesVolume = m.to.Less(0).Or(m.to.AtLeast(m.perCase(n.env.cohort.shape))).Fold(graph.Or, 1)

	line, counts, err := ops.Line(m.from.Node, m.offset.Node, g.reach(), g.LineSamples)
	m.line, m.counts = n.Of(line, err), n.Of(counts, err)
	return m
}

// draw puts the moves that the rules allow into the path mask, and brings the episode's totals up to date.
func (m *move) draw() {
	m.drawn = m.env.rules.allows(m)
	m.drawPath(m.before, m.line, m.drawn)
	old, now := m.countsOf(m.oldPath), m.countsOf(m.path)
	inTube := m.Wrap(now.InRegion)
	m.covered, m.voxels, m.maskFull = inTube.Sub(m.Wrap(old.InRegion)), m.Wrap(now.Voxels), m.Wrap(now.Full)
	m.added = m.voxels.Sub(m.Wrap(old.Voxels))
	m.dice = inTube.Float().Mul(2).Div(m.voxels.Float().Add(m.perCase(m.env.cohort.segVoxels)))

	wall := m.Of(ops.Gather(m.env.cohort.wall, m.before.caseIndex.Node, m.line.Node))
	m.wall = wall.Where(m.counts.Greater(0), math.Inf(-1)).Fold(graph.Max, 1).Where(m.drawn, 0)
	lengthMM := m.offset.Float().Mul(m.perCase(m.env.cohort.voxelMM)).Square().Sum(1).Map(graph.Sqrt)

	m.after.position, m.after.lastMove = m.to, m.offset
	m.after.steps = m.before.steps.Add(1)
	m.after.wallSum = m.before.wallSum.Add(m.wall)
	m.after.lengthMM = m.before.lengthMM.Add(lengthMM.Where(m.drawn, 0))
}

func (m *move) countsOf(mask ops.Mask) ops.MaskCounts {
	counts, err := mask.Counts()
	m.Check(err)
	return counts
}

// cause returns the cause of the first ending that holds, or else of a truncation.
func (m *move) cause(endings []ending) expr.X {
	all := append(slices.Clone(endings), ending{MaskFull, m.maskFull}, ending{TimeLimit, m.after.steps.AtLeast(m.before.limit)})
	cause := m.Number(tensor.Int32, float64(Running))
	for _, e := range slices.Backward(all) {
		cause = cause.MaskedFill(e.holds, int(e.cause))
	}
	return cause
}

func (m *move) invalidMoves() []ending {
	return []ending{{NaNAction, m.isNaN}, {ZeroMove, m.isZero}, {LeftVolume, m.leavesVolume}}
}

func (m *move) perCase(t table) expr.X { return m.table(t).Take(m.before.caseIndex) }

func (m *move) progressAt(voxels expr.X) expr.X { return m.progress(m.before, voxels) }

func (m *move) bitsAt(source ops.Bits, voxels expr.X) expr.X {
	return m.Of(ops.GatherBits(source, m.before.caseIndex.Node, voxels.Node))
}

func (m *move) inOldMask(voxels expr.X) expr.X { return m.bitsAt(m.oldPath, voxels) }

func (m *move) leavesTube() expr.X {
	outside := m.bitsAt(m.env.cohort.seg, m.line).Not().And(m.counts.Greater(0)).Fold(graph.Or, 1)
	return outside.Or(m.leavesVolume)
}

func (m *move) distanceSquaredToGoal() expr.X {
	to := func(goal expr.X) expr.X { return m.to.Sub(goal).Float().Square().Sum(1) }
	if m.env.cohort.coverageCases == 0 {
		return to(m.before.goal)
	}
	return to(m.before.goal).Min(to(m.before.otherGoal))
}

// scaledWall returns the largest wall value on the line, with the case's wall map scaled into [0, 1].
func (m *move) scaledWall() expr.X { return m.wall.Div(m.perCase(m.env.cohort.wallScale)).Max(0) }

func (m *move) livePeaksOnLine() expr.X {
	return m.bitsAt(m.env.cohort.peaks, m.line).And(m.bitsAt(m.peaks, m.line).Not())
}

// visitPeaks ends the life of the peaks within reach of each line that was drawn, and returns how many were live.
func (m *move) visitPeaks(reachVox float64) expr.X {
	old := m.countsOf(m.peaks)
	spheres := ops.Spheres{RadiusVox: reachVox, Region: m.env.cohort.peaks, OnlyInRegion: true}
	m.peaks = m.mask(ops.DrawSpheres(m.peaks, m.before.caseIndex.Node, m.line.Where(m.drawn.Expand(2), -1).Node, spheres))
	return m.Wrap(m.countsOf(m.peaks).Voxels).Sub(m.Wrap(old.Voxels))
}
