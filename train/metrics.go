package train

import (
	"math"

	"github.com/clew/clew/env"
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
	endings                     [maxCauses]int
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

// maxCauses bounds the numbers of causes, so that Metrics needs no allocation.
const maxCauses = 32

// Endings returns how many of the iteration's episodes ended for a cause.
func (m Metrics) Endings(cause env.Cause) int {
	if cause < 0 || cause >= maxCauses {
		return 0
	}
	return m.endings[cause]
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
	p, m, read := t.config.PPO, Metrics{Steps: t.steps()}, t.endings.Size()-1
	next := func() float64 { read++; return t.grown[read] }
	for cause := env.Running + 1; int(cause) < t.endings.Size(); cause++ {
		m.endings[cause] = int(t.grown[cause])
		m.Episodes += m.endings[cause]
	}
	m.Goals, m.NaNActions = m.endings[env.Goal], m.endings[env.NaNAction]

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
