package env

import (
	"errors"

	"github.com/clew/clew/internal/setting"
)

// DefaultRules are the rules for training. Under them no loop of moves earns anything, and quitting is worse
// than tracking. Progress is counted in voxels.
type DefaultRules struct {
	Geometry

	// Progress is what a move is paid for. Under Centerline, starts and tails lie along that, and peaks earn nothing.
	Progress Progress `toml:"progress" json:"progress"`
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

	// Where progress is Coverage, a move earns only for covering, and CoverageOnlyReward in full. One that covers
	// under StallVoxels gains nothing and costs RevisitCost, and one that crosses over WallLimit fails. Starts are then peaks
	// moved off the walls, from which either end is the goal, and the tube counts a voxel of length for every StallVoxels.
	CoverageOnlyReward float64 `toml:"coverage_only_reward" json:"coverage_only_reward"`
	StallVoxels        int     `toml:"stall_voxels" json:"stall_voxels"`
	WallLimit          float64 `toml:"wall_limit" json:"wall_limit"`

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
	// HiddenMaskShare of the cases show a blank mask channel, which teaches a policy to track without one too.
	HiddenMaskShare float64 `toml:"hidden_mask_share" json:"hidden_mask_share"`
}

// Default returns the settings that Clew trains with.
func Default() DefaultRules {
	return DefaultRules{
		Geometry: Geometry{MaxStepVox: 4, PathRadiusVox: 3, PatchVox: [3]int{8, 8, 8}, Channels: standardChannels(), MaskBricks: defaultMaskBricks},
		Progress: Geodesic, ProgressReward: 3, FullProgressVox: 2.5,
		CoverageReward: 1, FullCoverageVoxels: 70,
		PeakReward: 1, PeakReachVox: 1,
		WallCost: 3, RevisitCost: 1,
		CoverageOnlyReward: 4, StallVoxels: 30, WallLimit: 0.75,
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
		r.Progress.validate(),
		setting.NotNegative("progress_reward", r.ProgressReward),
		setting.Positive("full_progress_vox", r.FullProgressVox),
		setting.NotNegative("coverage_reward", r.CoverageReward),
		setting.Positive("full_coverage_voxels", r.FullCoverageVoxels),
		setting.NotNegative("peak_reward", r.PeakReward),
		setting.Between("peak_reach_vox", r.PeakReachVox, 0, 32),
		setting.NotNegative("wall_cost", r.WallCost),
		setting.NotNegative("revisit_cost", r.RevisitCost),
		setting.NotNegative("coverage_only_reward", r.CoverageOnlyReward),
		setting.Between("stall_voxels", r.StallVoxels, 1, maxSteps),
		setting.Positive("wall_limit", r.WallLimit),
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
		setting.Between("hidden_mask_share", r.HiddenMaskShare, 0, 1),
		setting.Between("tail_vox", r.TailVox, 0, 256),
	)
}
