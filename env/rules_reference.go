package env

import (
	"errors"
	"math"

	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops/expr"
)

// ReferenceRules reproduce the published JAX small-bowel environment step by step, with its names for the
// settings and with its faults: they pay for going to and fro, and leaving the tube is free.
//
// Δ is the gain in geodesic distance, as stored, over the episode's best. A zero move, or one that ends outside the volume,
// is invalid and draws nothing. The terms are:
//
//	invalid   −RZeroMov, in place of the next five
//	progress  0 if Δ ≤ 0; −RVal2 if Δ > Theta; else RVal2 · Δ / Theta
//	peaks     RPeaks for each sample of the line on a live peak whose preceding sample is not on one; all those then die
//	overlap   RVal2 · 2o / (o + 256), where o of the line's 256 samples lie in the old path mask
//	wall      −WallFactor · RVal2 · the largest wall value on the line
//	revisit   −RVal1, always
//	final     RFinal · Dice at the goal, and RFinal · (Dice − 1) at any other ending
//
// An episode ends on an invalid move, nearer to the goal than the spheres' radius, or by MaxSteps. A start at a peak outside
// the mask stands for the case's start.
type ReferenceRules struct {
	Geometry

	RZeroMov float64 `toml:"r_zero_mov" json:"r_zero_mov"` // the cost of an invalid move
	RVal1    float64 `toml:"r_val1" json:"r_val1"`         // the cost of every valid move
	RVal2    float64 `toml:"r_val2" json:"r_val2"`         // the scale of progress, overlap and wall
	RFinal   float64 `toml:"r_final" json:"r_final"`       // the scale of the last step's Dice term
	RPeaks   float64 `toml:"r_peaks" json:"r_peaks"`       // the pay for entering live peaks
	// WallFactor times RVal2 times the largest wall value on the line is the wall's cost.
	WallFactor float64 `toml:"wall_factor" json:"wall_factor"`
	// Theta is the largest gain in the geodesic map that is paid; a larger one costs RVal2.
	Theta float64 `toml:"gdt_max_increase_theta" json:"gdt_max_increase_theta"`
	// MaxSteps truncates an episode on the step after it has taken this many.
	MaxSteps int `toml:"max_steps_in_episode" json:"max_steps_in_episode"`
	// EndStartShare of the episodes begin at an end, and the others at a peak.
	EndStartShare float64 `toml:"end_start_share" json:"end_start_share"`
}

// Reference returns the published settings.
func Reference() ReferenceRules {
	return ReferenceRules{
		Geometry: Geometry{
			MaxStepVox: 10, PathRadiusVox: 3, PatchVox: [3]int{32, 32, 32}, SlidePatch: true, LineSamples: 256,
			MaskBricks: defaultMaskBricks, Channels: standardChannels(),
		},
		RZeroMov: 10, RVal1: 4, RVal2: 6, RFinal: 100, RPeaks: 4, WallFactor: 30,
		Theta: 10 * math.Sqrt(3), MaxSteps: 2048, EndStartShare: 0.8,
	}
}

// Validate returns an error that names each setting that is out of range.
func (r ReferenceRules) Validate() error {
	return errors.Join(
		r.Geometry.Validate(),
		setting.NotNegative("r_zero_mov", r.RZeroMov),
		setting.NotNegative("r_val1", r.RVal1),
		setting.NotNegative("r_val2", r.RVal2),
		setting.NotNegative("r_final", r.RFinal),
		setting.NotNegative("r_peaks", r.RPeaks),
		setting.NotNegative("wall_factor", r.WallFactor),
		setting.Positive("gdt_max_increase_theta", r.Theta),
		setting.Between("max_steps_in_episode", r.MaxSteps, 0, maxSteps),
		setting.Between("end_start_share", r.EndStartShare, 0, 1),
	)
}

func (r ReferenceRules) restarts() restarts { return restarts{fromEnd: r.EndStartShare} }

func (r ReferenceRules) teaching() teaching { return teaching{progress: Geodesic} }

func (r ReferenceRules) starts(k *tube, index int) []Start {
	var starts []Start
	for _, peak := range k.Peaks {
		for _, reversed := range []bool{false, true} {
			if k.Seg[k.Shape.Index(peak)] {
				starts = append(starts, Start{Case: index, Voxel: peak, Reversed: reversed})
			} else {
				starts = append(starts, Start{Case: index, Voxel: k.Start})
			}
		}
	}
	return starts
}

func (r ReferenceRules) timeLimit(*tube, Start) int { return r.MaxSteps + 1 }

func (r ReferenceRules) allows(m *move) expr.X { return m.isZero.Or(m.leavesVolume).Not() }

func (r ReferenceRules) judge(m *move) judgement {
	there := m.progressAt(m.to)
	gain := there.Sub(m.before.best)
	progress := gain.Mul(r.RVal2).Div(r.Theta).MaskedFill(gain.Greater(r.Theta), -r.RVal2).Where(gain.Greater(0), 0)
	m.after.best = m.before.best.Max(there)

	// A run of live peaks counts once, and not at all if the line begins on it.
	live := m.livePeaksOnLine()
	m.visitPeaks(0)
	entered := m.zeros()
	if shape := live.Shape(); len(shape) == 2 && shape[1] > 1 {
		entered = live.Columns(1, shape[1]).And(live.Columns(0, shape[1]-1).Not()).Float().Sum(1)
	}

	counts := m.counts.Float()
	inMask := counts.Where(m.inOldMask(m.line), 0).Sum(1)
	overlap := inMask.Mul(2).Div(inMask.Add(counts.Sum(1))).Mul(r.RVal2)

	goal := m.distanceSquaredToGoal().Less(r.PathRadiusVox * r.PathRadiusVox)
	endings := []ending{{NaNAction, m.isNaN}, {Goal, goal}, {ZeroMove, m.isZero}, {LeftVolume, m.leavesVolume}}
	atGoal := goal.And(m.isNaN.Not())
	final := m.dice.Sub(atGoal.Not().Cast(tensor.Float32)).Mul(r.RFinal)

	return judgement{endings: endings, terms: []term{
		{"progress", progress.Where(m.drawn, 0)},
		{"peaks", entered.Mul(r.RPeaks).Where(m.drawn, 0)},
		{"overlap", overlap.Where(m.drawn, 0)},
		{"wall", m.wall.Mul(-r.WallFactor * r.RVal2)},
		{"revisit", m.zeros().MaskedFill(m.drawn, -r.RVal1)},
		{"invalid", m.zeros().Where(m.drawn, -r.RZeroMov)},
		{"final", final.Where(ends(m.cause(endings)), 0)},
	}}
}
