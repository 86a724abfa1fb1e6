package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/internal/ranks"
)

// Metrics describe one iteration.
type Metrics struct {
	// Steps counts the run's environment steps so far.
	Steps int
	// Reward is the mean over the iteration's steps. [Trainer.RewardTerms] has its parts.
	Reward float64

	// Episodes ended in the iteration; Goals of them at the goal, and NaNActions on an action that was NaN.
	Episodes, Goals, NaNActions int
	// Endings counts those episodes by their env.Cause.
	Endings [env.Causes]int
	// The means over those episodes, or NaN if there were none.
	EpisodeReturn, EpisodeSteps, EpisodeLengthMM float64

	// The means over the iteration's minibatches.
	PolicyLoss, ValueLoss, Entropy float64
	// Divergence and OldDivergence estimate the KL divergence from the policy that acted, as the means of
	// r - 1 - log r and of -log r over the probability ratios r. ClippedShare of those lie outside the clip range.
	Divergence, OldDivergence, ClippedShare float64
	GradNorm                                float64 // before clipping
	LearningRate                            float64

	// ExplainedVariance is the share of the returns' variance that the critic foresaw, or NaN if they have none.
	ExplainedVariance float64
}

// A total is something to keep a running sum of. Checkpoints hold it by its name.
type total struct {
	name  string
	value expr.X
}

// totals are running sums that a program keeps, so that the host reads them once an iteration and never has
// to write them.
type totals struct {
	names []string
	state *tensor.Dense
	seen  []float64
}

// add makes the totals, and returns the write that adds to each the sum of its value over some rows. A scalar counts
// once in every row, so that one launch does all the sums.
func (t *totals) add(s *expr.Scope, rows int, parts ...total) expr.X {
	var values []expr.X
	for _, part := range parts {
		t.names, values = append(t.names, part.name), append(values, part.value.Broadcast(rows))
	}
	n := len(parts)
	t.state, t.seen = tensor.New(tensor.Of(tensor.Float64), tensor.WithShape(n)), make([]float64, n)
	sums := s.State("metric totals", t.state)
	return sums.Assign(sums.Add(s.Stack(values...).Sum(0).Cast(tensor.Float64)))
}

// appendGrown appends how much each total has grown since the last call.
func (t *totals) appendGrown(grown []float64) []float64 {
	for i, now := range t.state.Float64s() {
		grown, t.seen[i] = append(grown, now-t.seen[i]), now
	}
	return grown
}

// readGrown fills t.grown with what the iteration has added, over all the ranks, to the endings, the rollout's totals
// and the update's.
func (t *Trainer) readGrown() error {
	if err := t.device.Fetch(t.metricValues...); err != nil {
		return err
	}
	t.grown = t.grown[:0]
	for cause, now := range t.endings.Int64s() {
		t.grown, t.seenEndings[cause] = append(t.grown, float64(now-t.seenEndings[cause])), now
	}
	t.grown = t.updateTotals.appendGrown(t.rolloutTotals.appendGrown(t.grown))
	return ranks.Sum(t.ranks(), t.grown)
}

// readMetrics is an iteration's one wait for the device, beside those of an exchange between ranks.
func (t *Trainer) readMetrics() (Metrics, error) {
	if err := t.readGrown(); err != nil {
		return Metrics{}, err
	}
	p, m, read := t.config.PPO, Metrics{Steps: t.steps()}, env.Causes-1
	next := func() float64 { read++; return t.grown[read] }
	for cause := env.Running + 1; int(cause) < env.Causes; cause++ {
		m.Endings[cause] = int(t.grown[cause])
		m.Episodes += m.Endings[cause]
	}
	m.Goals, m.NaNActions = m.Endings[env.Goal], m.Endings[env.NaNAction]

	m.Reward = next() / float64(p.transitions())
	for _, mean := range [...]*float64{&m.EpisodeReturn, &m.EpisodeSteps, &m.EpisodeLengthMM} {
		*mean = next() / float64(m.Episodes)
	}
	for i := range t.termMeans {
		t.termMeans[i] = next() / float64(p.transitions())
	}

	// Every epoch takes each transition once, so these are the moments of the whole rollout.
	var advantage, advantageSquared, returns, returnsSquared float64
	for _, mean := range [...]*float64{
		&m.PolicyLoss, &m.ValueLoss, &m.Entropy, &m.Divergence, &m.OldDivergence, &m.ClippedShare, &m.GradNorm, &m.LearningRate,
		&advantage, &advantageSquared, &returns, &returnsSquared,
	} {
		*mean = next() / float64(p.Epochs*p.transitions())
	}
	m.ExplainedVariance = math.NaN()
	if variance := returnsSquared - returns*returns; variance > 0 {
		m.ExplainedVariance = 1 - (advantageSquared-advantage*advantage)/variance
	}
	return m, nil
}

// RewardTerms returns the mean of each term of the reward over the last iteration's steps, by name.
func (t *Trainer) RewardTerms() map[string]float64 {
	means := map[string]float64{}
	for i, name := range t.termNames {
		means[name] = t.termMeans[i]
	}
	return means
}

// ErrDiverged is in the error of an iteration whose rewards, losses or gradients are not finite.
var ErrDiverged = errors.New("training diverged")

func diverged(steps int, cause, mend string) error {
	return fmt.Errorf("%w by step %d: %s is not finite; %s", ErrDiverged, steps, cause, mend)
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// checkFinite names the first thing that is not finite, in the order in which one spoils the next.
func (t *Trainer) checkFinite(m Metrics) error {
	const mend = "lower learning_rate or reward_scale"
	switch term := slices.IndexFunc(t.termMeans, notFinite); {
	case term >= 0:
		return diverged(m.Steps, fmt.Sprintf("the reward term %q", t.termNames[term]), "check its settings and the cases")
	case notFinite(m.ValueLoss):
		return diverged(m.Steps, "the value loss", mend)
	case notFinite(m.PolicyLoss):
		return diverged(m.Steps, "the policy loss", mend)
	case notFinite(m.Entropy):
		return diverged(m.Steps, "the entropy", mend)
	case notFinite(m.GradNorm):
		return diverged(m.Steps, "the gradient", mend)
	}
	return nil
}
