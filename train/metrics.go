package train

import (
	"gorgonia.org/tensor"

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
	state *tensor.Dense
	seen  []float64
	next  int // the total that grown reads
}

// add makes the totals, and returns the write that adds a scalar to each.
func (t *totals) add(s *expr.Scope, scalars ...expr.X) expr.X {
	n := len(scalars)
	t.state, t.seen = tensor.New(tensor.Of(tensor.Float64), tensor.WithShape(n)), make([]float64, n)
	sums := s.State("metric totals", t.state)
	return sums.Assign(sums.Add(s.Stack(scalars...).Reshape(n).Cast(tensor.Float64)))
}

// grown returns how much a total has grown since it was last read. Calls go round the totals in order.
func (t *totals) grown() float64 {
	now, before := t.state.Float64s()[t.next], t.seen[t.next]
	t.seen[t.next], t.next = now, (t.next+1)%len(t.seen)
	return now - before
}

// readMetrics is an iteration's one wait for the device.
func (t *Trainer) readMetrics() (Metrics, error) {
	if err := t.device.Fetch(t.metricValues...); err != nil {
		return Metrics{}, err
	}
	p, rollout := t.config.PPO, &t.rolloutTotals
	m := Metrics{
		Steps:    t.iterations * p.transitions(),
		Episodes: int(rollout.grown()), Goals: int(rollout.grown()), NaNActions: int(rollout.grown()),
		Reward: rollout.grown() / float64(p.transitions()),
	}
	for _, mean := range [...]*float64{&m.EpisodeReturn, &m.EpisodeSteps, &m.EpisodeLengthMM} {
		*mean = rollout.grown() / float64(m.Episodes)
	}
	for _, mean := range [...]*float64{&m.PolicyLoss, &m.ValueLoss, &m.Entropy, &m.Divergence, &m.ClippedShare, &m.GradNorm, &m.LearningRate} {
		*mean = t.updateTotals.grown() / float64(p.Epochs*p.minibatches())
	}
	return m, nil
}
