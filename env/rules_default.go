package env

import (
	"errors"
	"math"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/volume"
)

// DefaultRules are the rules for training. Under them no loop of moves earns anything, and quitting is worse
// than tracking. Progress is the geodesic distance from the episode's own end, in voxels.
type DefaultRules struct {
	Geometry

	// A move earns ProgressReward in full for a gain of FullProgressVox over the episode's best. The cap keeps
	// the agent from racing.
	ProgressReward  float64 `toml:"progress_reward" json:"progress_reward"`
	FullProgressVox float64 `toml:"full_progress_vox" json:"full_progress_vox"`
	// It earns CoverageReward in full for adding FullCoverageVoxels of the tube to the path mask.
	CoverageReward     float64 `toml:"coverage_reward" json:"coverage_reward"`
	FullCoverageVoxels float64 `toml:"full_coverage_voxels" json:"full_coverage_voxels"`
	// It earns PeakReward for each peak that its line is the first to come within PeakReachVox of.
	PeakReward   float64 `toml:"peak_reward" json:"peak_reward"`
	PeakReachVox float64 `toml:"peak_reach_vox" json:"peak_reach_vox"`
	// It costs WallCost times the largest wall value on its line, the case's wall map being scaled into [0, 1].
	WallCost float64 `toml:"wall_cost" json:"wall_cost"`
	// It costs RevisitCost if it gains nothing and lands in the path mask.
	RevisitCost float64 `toml:"revisit_cost" json:"revisit_cost"`

	// Landing within GoalRadiusVox of the other end earns GoalReward times the Dice score.
	GoalReward    float64 `toml:"goal_reward" json:"goal_reward"`
	GoalRadiusVox float64 `toml:"goal_radius_vox" json:"goal_radius_vox"`

	// A failure costs FailureCost and ends the episode. A zero move fails, as does a line that leaves the mask,
	// a change in progress of over JumpFactor times the move's length plus JumpSlackVox, and the last of
	// StallSteps steps with no new best.
	FailureCost  float64 `toml:"failure_cost" json:"failure_cost"`
	JumpFactor   float64 `toml:"jump_factor" json:"jump_factor"`
	JumpSlackVox float64 `toml:"jump_slack_vox" json:"jump_slack_vox"`
	StallSteps   int     `toml:"stall_steps" json:"stall_steps"`

	// An episode is truncated after SpareSteps plus StepsPerVox for each voxel of the tube's length.
	StepsPerVox float64 `toml:"steps_per_vox" json:"steps_per_vox"`
	SpareSteps  int     `toml:"spare_steps" json:"spare_steps"`

	// EndStartShare of the episodes begin at an end. The others begin at a peak, with TailVox voxels of path
	// drawn behind them so that the direction can be seen.
	EndStartShare float64 `toml:"end_start_share" json:"end_start_share"`
	TailVox       int     `toml:"tail_vox" json:"tail_vox"`
	// SymmetryShare of the episodes see their case through a random one of the 48 symmetries of the cube, which
	// teaches tubes in general. The others see it as tracking will, which teaches the anatomy where a tube is faint.
	SymmetryShare float64 `toml:"symmetry_share" json:"symmetry_share"`
}

// Default returns the settings that Clew trains with.
func Default() DefaultRules {
	return DefaultRules{
		Geometry:       Geometry{MaxStepVox: 4, PathRadiusVox: 3, PatchVox: [3]int{8, 8, 8}, MaskBricks: defaultMaskBricks},
		ProgressReward: 3, FullProgressVox: 2.5,
		CoverageReward: 1, FullCoverageVoxels: 70,
		PeakReward: 1, PeakReachVox: 1,
		WallCost: 3, RevisitCost: 1,
		GoalReward: 20, GoalRadiusVox: 3,
		FailureCost: 40, JumpFactor: 2, JumpSlackVox: 2, StallSteps: 8,
		StepsPerVox: 1, SpareSteps: 16,
		EndStartShare: 0.4, TailVox: 8, SymmetryShare: 0.5,
	}
}

// Validate returns an error that names each setting that is out of range.
func (r DefaultRules) Validate() error {
	return errors.Join(
		r.Geometry.Validate(),
		setting.NotNegative("progress_reward", r.ProgressReward),
		setting.Positive("full_progress_vox", r.FullProgressVox),
		setting.NotNegative("coverage_reward", r.CoverageReward),
		setting.Positive("full_coverage_voxels", r.FullCoverageVoxels),
		setting.NotNegative("peak_reward", r.PeakReward),
		setting.Between("peak_reach_vox", r.PeakReachVox, 0, 32),
		setting.NotNegative("wall_cost", r.WallCost),
		setting.NotNegative("revisit_cost", r.RevisitCost),
		setting.NotNegative("goal_reward", r.GoalReward),
		setting.Between("goal_radius_vox", r.GoalRadiusVox, 0, 1000),
		setting.NotNegative("failure_cost", r.FailureCost),
		setting.Positive("jump_factor", r.JumpFactor),
		setting.NotNegative("jump_slack_vox", r.JumpSlackVox),
		setting.Between("stall_steps", r.StallSteps, 1, maxSteps),
		setting.NotNegative("steps_per_vox", r.StepsPerVox),
		setting.Between("spare_steps", r.SpareSteps, 1, maxSteps),
		setting.Between("end_start_share", r.EndStartShare, 0, 1),
		setting.Between("symmetry_share", r.SymmetryShare, 0, 1),
		setting.Between("tail_vox", r.TailVox, 0, 256),
	)
}

func (r DefaultRules) restarts() restarts {
	return restarts{fromEnd: r.EndStartShare, tail: r.TailVox, turned: r.SymmetryShare}
}

// starts leaves out a peak that is cut off from the end behind it, or that is at or past the goal.
func (r DefaultRules) starts(c *volume.Case, index int) []Start {
	var starts []Start
	for _, peak := range c.Peaks {
		for _, reversed := range []bool{false, true} {
			s := Start{index, peak, reversed}
			here := s.progressVox(c, peak)
			if c.Seg[c.Shape.Index(peak)] && here >= 0 && here+r.GoalRadiusVox < s.progressVox(c, s.goal(c)) {
				starts = append(starts, s)
			}
		}
	}
	return starts
}

func (r DefaultRules) timeLimit(c *volume.Case, s Start, _ int) int {
	return r.SpareSteps + int(math.Ceil(min(r.StepsPerVox*s.progressVox(c, s.goal(c)), maxSteps-1)))
}

func (r DefaultRules) allows(m *move) expr.X { return m.isZero.Or(m.leavesTube()).Not() }

func (r DefaultRules) judge(m *move) verdict {
	spacing := m.perCase(m.env.cohort.spacing)
	there := m.geodesicAt(m.to)
	gain := there.Sub(m.before.best).Div(spacing)
	gains := gain.Greater(0)
	m.after.best = m.before.best.Max(there)
	m.after.stalled = m.before.stalled.Add(1).Unless(gains, 0)

	change := there.Sub(m.geodesicAt(m.from)).Div(spacing).Map(graph.Abs)
	length := m.offset.Float().Square().Sum(1).Map(graph.Sqrt)
	jumps := change.AtMost(length.Mul(r.JumpFactor).Add(r.JumpSlackVox)).Not()
	endings := []ending{
		{NaNAction, m.isNaN}, {ZeroMove, m.isZero}, {LeftVolume, m.leavesVolume}, {LeftTube, m.leavesTube()}, {Jump, jumps},
		{Goal, m.distanceSquaredToGoal().AtMost(r.GoalRadiusVox * r.GoalRadiusVox)},
		{Stalled, m.after.stalled.AtLeast(r.StallSteps)},
	}
	cause := m.cause(endings)
	goal := cause.Equal(int(Goal))
	fails := cause.Greater(int(Goal)).And(cause.Less(int(TimeLimit)))

	wall := m.wall.Div(m.perCase(m.env.cohort.wallScale)).Max(0)
	revisits := gains.Not().And(m.inOldMask(m.to))
	earned := func(x expr.X) expr.X { return x.Unless(fails, 0) }
	return verdict{endings: endings, terms: []term{
		{"progress", earned(gain.Div(r.FullProgressVox).Min(1).Mul(r.ProgressReward).Where(gains, 0))},
		{"coverage", earned(m.covered.Float().Div(r.FullCoverageVoxels).Min(1).Mul(r.CoverageReward))},
		{"peaks", earned(m.visitPeaks(r.PeakReachVox).Float().Mul(r.PeakReward))},
		{"wall", earned(wall.Mul(-r.WallCost))},
		{"revisit", earned(m.zeros().Unless(revisits, -r.RevisitCost))},
		{"goal", m.dice.Mul(r.GoalReward).Where(goal, 0)},
		{"failure", m.zeros().Unless(fails, -r.FailureCost)},
	}}
}
