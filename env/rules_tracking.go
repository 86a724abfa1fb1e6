package env

import (
	"errors"
	"math"

	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/volume"
)

// TrackingRules are for running a trained policy. They pay nothing, draw no tail, and take nothing from the
// geodesics or the centreline. Leaving the mask does not itself end an episode.
type TrackingRules struct {
	Geometry

	// GoalRadiusVox is how near the other end a path must land.
	GoalRadiusVox float64
	// StallSteps in a row that add none of the tube to the path mask end an episode.
	StallSteps int
	// An episode is truncated after SpareSteps plus one step for every VoxelsPerStep voxels of the mask.
	VoxelsPerStep float64
	SpareSteps    int
}

// Tracking returns the rules for a policy that was trained with the given geometry.
func Tracking(g Geometry) TrackingRules {
	// A tube of radius 1.5 has 7 voxels to a voxel of length, and a policy covers two or more of those a step.
	return TrackingRules{Geometry: g, GoalRadiusVox: 3, StallSteps: 8, VoxelsPerStep: 8, SpareSteps: 64}
}

// Validate returns an error that names each setting that is out of range.
func (r TrackingRules) Validate() error {
	return errors.Join(
		r.Geometry.Validate(),
		setting.Between("GoalRadiusVox", r.GoalRadiusVox, 0, 1000),
		setting.Between("StallSteps", r.StallSteps, 1, maxSteps),
		setting.Positive("VoxelsPerStep", r.VoxelsPerStep),
		setting.Between("SpareSteps", r.SpareSteps, 1, maxSteps),
	)
}

func (r TrackingRules) restarts() restarts               { return restarts{fromEnd: 1} }
func (r TrackingRules) starts(*volume.Case, int) []Start { return nil }

func (r TrackingRules) timeLimit(_ *volume.Case, _ Start, segVoxels int) int {
	return r.SpareSteps + int(math.Ceil(min(float64(segVoxels)/r.VoxelsPerStep, maxSteps-1)))
}

func (r TrackingRules) allows(m *move) expr.X { return m.isZero.Or(m.leavesVolume).Not() }

func (r TrackingRules) judge(m *move) verdict {
	m.after.stalled = m.before.stalled.Add(1).Unless(m.covered.Greater(0), 0)
	return verdict{endings: []ending{
		{NaNAction, m.isNaN}, {ZeroMove, m.isZero}, {LeftVolume, m.leavesVolume},
		{Goal, m.distanceSquaredToGoal().AtMost(r.GoalRadiusVox * r.GoalRadiusVox)},
		{Stalled, m.after.stalled.AtLeast(r.StallSteps)},
	}}
}
