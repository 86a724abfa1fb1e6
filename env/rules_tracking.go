package env

import (
	"cmp"
	"errors"
	"math"

	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops/expr"
)

// TrackingRules are for running a trained policy. They pay nothing, draw no tail, and take nothing from the
// geodesics or the centreline. They take a case with no mask too.
type TrackingRules struct {
	Geometry

	// GoalRadiusVox is how near the other end a path must land. On the way there it may leave the mask.
	GoalRadiusVox float64
	// Open episodes have no goal, and need a sign of the tube's end. They end on a line that leaves the mask.
	Open bool
	// WallLimit ends an open episode in a case with no mask, on a line that crosses a higher wall value.
	WallLimit float64
	// StallSteps in a row that each add under StallVoxels to the path mask end an episode. In a case with a mask,
	// only the mask's voxels count.
	StallSteps, StallVoxels int
	// An episode is truncated after SpareSteps plus one step for every VoxelsPerStep voxels of the mask, or else of
	// the volume.
	VoxelsPerStep float64
	SpareSteps    int
}

// settlingSteps of an open episode may graze the tube's edge, where a start that was picked by eye often lies.
const settlingSteps = 2

// Tracking returns the rules for a policy that was trained with the given geometry.
func Tracking(g Geometry) TrackingRules {
	// A tube of radius 1.5 has 7 voxels to a voxel of length, and a policy covers two or more of those a step.
	return TrackingRules{Geometry: g, GoalRadiusVox: 3, WallLimit: 0.9, StallSteps: 8, StallVoxels: 1, VoxelsPerStep: 8, SpareSteps: 64}
}

// Exploring returns the open rules for such a policy. At the tube's end a policy turns back over its own path, and
// that adds a few voxels a step.
func Exploring(g Geometry) TrackingRules {
	r := Tracking(g)
	r.Open, r.StallSteps, r.StallVoxels = true, 4, 15
	return r
}

// Validate returns an error that names each setting that is out of range.
func (r TrackingRules) Validate() error {
	return errors.Join(
		r.Geometry.Validate(),
		setting.Between("GoalRadiusVox", r.GoalRadiusVox, 0, 1000),
		setting.Between("StallSteps", r.StallSteps, 1, maxSteps),
		setting.Between("StallVoxels", r.StallVoxels, 1, maxSteps),
		setting.Positive("WallLimit", r.WallLimit),
		setting.Positive("VoxelsPerStep", r.VoxelsPerStep),
		setting.Between("SpareSteps", r.SpareSteps, 1, maxSteps),
	)
}

func (r TrackingRules) restarts() restarts        { return restarts{fromEnd: 1, given: true} }
func (r TrackingRules) teaching() teaching        { return teaching{open: r.Open} }
func (r TrackingRules) starts(*tube, int) []Start { return nil }

func (r TrackingRules) timeLimit(k *tube, _ Start) int {
	return r.SpareSteps + int(math.Ceil(min(float64(cmp.Or(k.segVoxels, k.Shape.Len()))/r.VoxelsPerStep, maxSteps-1)))
}

func (r TrackingRules) allows(m *move) expr.X { return m.isZero.Or(m.leavesVolume).Not() }

func (r TrackingRules) judge(m *move) judgement {
	masked := m.perCase(m.env.cohort.segVoxels).Greater(0)
	m.after.stalled = m.before.stalled.Add(1).MaskedFill(m.covered.Where(masked, m.added).AtLeast(r.StallVoxels), 0)
	endings := m.invalidMoves()
	if r.Open {
		settled := m.before.steps.AtLeast(settlingSteps)
		endings = append(endings, ending{LeftTube, m.leavesTube().And(masked).And(settled)},
			ending{HitWall, m.scaledWall().Greater(r.WallLimit).And(masked.Not()).And(settled)})
	} else {
		endings = append(endings, ending{Goal, m.distanceSquaredToGoal().AtMost(r.GoalRadiusVox * r.GoalRadiusVox).And(masked)})
	}
	return judgement{endings: append(endings, ending{Stalled, m.after.stalled.AtLeast(r.StallSteps)})}
}
