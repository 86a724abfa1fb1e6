package env

import (
	"math"
	"slices"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

func (r DefaultRules) restarts() restarts {
	return restarts{fromEnd: r.EndStartShare, tail: r.TailVox, turned: r.SymmetryShare}
}

func (r DefaultRules) teaching() teaching {
	return teaching{progress: r.Progress, hiddenMasks: r.HiddenMaskShare}
}

// starts leaves out a voxel that is cut off from the end behind it, or that is at or past a goal.
func (r DefaultRules) starts(k *tube, index int) []Start {
	var starts []Start
	for _, v := range k.middles() {
		for _, reversed := range []bool{false, true} {
			s := Start{Case: index, Voxel: v, Reversed: reversed}
			here := k.progressVox(s, v)
			fits := here >= 0 && here+r.GoalRadiusVox < k.progressVox(s, s.goal(k.Case))
			if k.progress == Coverage {
				fits = min(distance(v.Point(), k.Start.Point()), distance(v.Point(), k.End.Point())) > r.GoalRadiusVox+r.MaxStepVox
			}
			if fits && k.Seg[k.Shape.Index(v)] {
				starts = append(starts, s)
			}
		}
	}
	return starts
}

func (r DefaultRules) timeLimit(k *tube, s Start) int {
	lengthVox := k.progressVox(s, s.goal(k.Case))
	if k.progress == Coverage {
		lengthVox = float64(k.segVoxels) / float64(r.StallVoxels)
	}
	return r.SpareSteps + int(math.Ceil(min(r.StepsPerVox*lengthVox, maxSteps-1)))
}

func (r DefaultRules) allows(m *move) expr.X { return m.isZero.Or(m.leavesTube()).Not() }

// An advance is what a source of progress makes of a move.
type advance struct {
	gains, revisits, jumps, hitsWall expr.X // bool
	progress, coverage, peaks        expr.X // earned
}

// alongMap judges a move by a map of progress: the geodesic, or arc length along the centreline.
func (r DefaultRules) alongMap(m *move) advance {
	spacing := m.perCase(m.env.cohort.spacing)
	there := m.progressAt(m.to)
	gain := there.Sub(m.before.best).Div(spacing)
	gains := gain.Greater(0)
	m.after.best = m.before.best.Max(there)
	change := there.Sub(m.progressAt(m.from)).Div(spacing).Map(graph.Abs)
	length := m.offset.Float().Square().Sum(1).Map(graph.Sqrt)
	return advance{
		gains: gains, revisits: gains.Not().And(m.inOldMask(m.to)),
		jumps: change.AtMost(length.Mul(r.JumpFactor).Add(r.JumpSlackVox)).Not(), hitsWall: m.zeros().Greater(0),
		progress: gain.Div(r.FullProgressVox).Min(1).Mul(r.ProgressReward).Where(gains, 0),
		coverage: r.coverage(m).Mul(r.CoverageReward),
		peaks:    m.visitPeaks(r.PeakReachVox).Float().Mul(r.PeakReward),
	}
}

func (r DefaultRules) byCoverage(m *move) advance {
	gains := m.covered.AtLeast(r.StallVoxels)
	return advance{
		gains: gains, revisits: gains.Not(), jumps: m.zeros().Greater(0), hitsWall: m.scaledWall().Greater(r.WallLimit),
		progress: m.zeros(), coverage: r.coverage(m).Mul(r.CoverageOnlyReward), peaks: m.zeros(),
	}
}

func (r DefaultRules) coverage(m *move) expr.X {
	return m.covered.Float().Div(r.FullCoverageVoxels).Min(1)
}

// advance judges each lane by its own case's source of progress.
func (r DefaultRules) advance(m *move) advance {
	h := m.env.cohort
	switch h.coverageCases {
	case 0:
		return r.alongMap(m)
	case len(h.tubes):
		return r.byCoverage(m)
	}
	a, b, covers := r.byCoverage(m), r.alongMap(m), m.perCase(h.byCoverage).Equal(1)
	either := func(a, b expr.X) expr.X { return a.Where(covers, b) }
	return advance{
		either(a.gains, b.gains), either(a.revisits, b.revisits), either(a.jumps, b.jumps), either(a.hitsWall, b.hitsWall),
		either(a.progress, b.progress), either(a.coverage, b.coverage), either(a.peaks, b.peaks),
	}
}

func (r DefaultRules) judge(m *move) judgement {
	a := r.advance(m)
	m.after.stalled = m.before.stalled.Add(1).MaskedFill(a.gains, 0)
	endings := slices.Concat(m.invalidMoves(), []ending{
		{LeftTube, m.leavesTube()}, {Jump, a.jumps}, {HitWall, a.hitsWall},
		{Goal, m.distanceSquaredToGoal().AtMost(r.GoalRadiusVox * r.GoalRadiusVox)},
		{Stalled, m.after.stalled.AtLeast(r.StallSteps)},
	})
	cause := m.cause(endings)
	failed := fails(cause)

	earned := func(x expr.X) expr.X { return x.MaskedFill(failed, 0) }
	return judgement{endings: endings, terms: []term{
		{"progress", earned(a.progress)},
		{"coverage", earned(a.coverage)},
		{"peaks", earned(a.peaks)},
		{"wall", earned(m.scaledWall().Mul(-r.WallCost))},
		{"revisit", earned(m.zeros().MaskedFill(a.revisits, -r.RevisitCost))},
		{"goal", m.dice.Mul(r.GoalReward).Where(cause.Equal(int(Goal)), 0)},
		{"failure", m.zeros().MaskedFill(failed, -r.FailureCost)},
	}}
}
