package train

import (
	"math"

	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/expr"
)

// Metrics describe one iteration.
type Metrics struct {
	// Steps counts the run's environment steps so far.
	Steps int
	// Reward is the mean over the iteration's steps.
	Reward float64

	// Episodes ended in the iteration; Goals of them at the goal, and NaNActions on an action that was NaN.
	Episodes, Goals, NaNActions int
	// The means over those episodes, or NaN if there were none.
	EpisodeReturn, EpisodeSteps, EpisodeLengthMM float64

	// The means over the iteration's minibatches.
	PolicyLoss, ValueLoss, Entropy float64
	// Divergence estimates the KL divergence from the policy that acted, and ClippedShare is the share of
	// probability ratios outside the clip range.
	Divergence, ClippedShare float64
	GradNorm                 float64 // before clipping
	LearningRate             float64
}

// totals are running sums that a program keeps, so that the host reads them once an iteration and never has
// to write them.
type totals struct {
	sums, seen []float64
}

// add makes the totals, and returns the write that adds a scalar to each.
func (t *totals) add(s *expr.Scope, scalars ...expr.X) expr.X {
	n := len(scalars)
	t.sums, t.seen = make([]float64, n), make([]float64, n)
	sums := s.State("metric totals", tensor.New(tensor.WithShape(n), tensor.WithBacking(t.sums)))
	return sums.Assign(sums.Add(s.Stack(scalars...).Reshape(n).Cast(tensor.Float64)))
}

// since returns how much total i has grown since it was last asked for, divided by count.
func (t *totals) since(i, count int) float64 {
	grown := t.sums[i] - t.seen[i]
	t.seen[i] = t.sums[i]
	if count == 0 {
		return math.NaN()
	}
	return grown / float64(count)
}

func (t *Trainer) readMetrics() Metrics {
	p := t.config.PPO
	m := Metrics{Steps: int(t.rolloutClock) * p.Envs}
	for cause := env.Goal; cause <= env.MaskFull; cause++ {
		ended := t.env.Endings(cause) - t.endings[cause]
		t.endings[cause] += ended
		m.Episodes += ended
		switch cause {
		case env.Goal:
			m.Goals = ended
		case env.NaNAction:
			m.NaNActions = ended
		}
	}

	m.Reward = t.rolloutTotals.since(0, p.transitions())
	for i, mean := range [...]*float64{&m.EpisodeReturn, &m.EpisodeSteps, &m.EpisodeLengthMM} {
		*mean = t.rolloutTotals.since(1+i, m.Episodes)
	}
	for i, mean := range [...]*float64{&m.PolicyLoss, &m.ValueLoss, &m.Entropy, &m.Divergence, &m.ClippedShare, &m.GradNorm, &m.LearningRate} {
		*mean = t.updateTotals.since(i, p.Epochs*p.minibatches())
	}
	return m
}
