package train

import (
	"math"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/ranks"
)

// Metrics describe one iteration. Only the tube environment has goals, causes of endings, and lengths.
//
// A run's metrics.csv has them in snake case, and also steps_per_s since it began or was resumed, reward_TERM before
// reward_scale, endings_CAUSE, and eval_success_rate, eval_tracked_fraction and eval_dice. NaN is an empty cell.
type Metrics struct {
	// Steps counts the run's environment steps so far.
	Steps int
	// Reward is the mean over the iteration's steps. [Learner.RewardTerms] has its parts.
	Reward float64

	// Episodes ended in the iteration; Goals of them at the goal, and NaNActions on an action that was NaN.
	Episodes, Goals, NaNActions int
	endings                     [maxCauses]int
	// The means over those episodes, or NaN if there were none.
	EpisodeReturn, EpisodeSteps, EpisodeLengthMM float64

	// The means over the iteration's minibatches. The value loss is the mean squared error, which CleanRL halves.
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

// readGrown fills l.grown with what the iteration has added, over all the ranks, to the rollout's totals, the update's
// and any endings.
func (l *Learner) readGrown() error {
	if err := l.device.Fetch(l.metricValues...); err != nil {
		return err
	}
	l.grown = l.grown[:0]
	l.grown = l.updateTotals.appendGrown(l.rolloutTotals.appendGrown(l.grown))
	if l.endings != nil {
		for cause, now := range l.endings.Int64s() {
			l.grown, l.seenEndings[cause] = append(l.grown, float64(now-l.seenEndings[cause])), now
		}
	}
	return ranks.Sum(l.ranks(), l.grown)
}

// readMetrics is an iteration's one wait for the device, beside those of an exchange between ranks.
func (l *Learner) readMetrics() (Metrics, error) {
	if err := l.readGrown(); err != nil {
		return Metrics{}, err
	}
	p, m, read := l.ppo, Metrics{Steps: l.steps()}, -1
	next := func() float64 { read++; return l.grown[read] }
	m.Reward, m.Episodes = next()/float64(p.transitions()), int(next())
	m.EpisodeReturn, m.EpisodeSteps, m.EpisodeLengthMM = next()/float64(m.Episodes), next()/float64(m.Episodes), math.NaN()
	for i, name := range l.infoNames {
		sum := next()
		if l.infoMeans[i] = sum / float64(p.transitions()); name == env.InfoLengthMM {
			m.EpisodeLengthMM = sum / float64(m.Episodes)
		}
	}

	// Every epoch takes each transition once, so these are the moments of the whole rollout.
	var advantage, advantageSquared, returns, returnsSquared float64
	for _, mean := range [...]*float64{
		&m.Divergence, &m.OldDivergence, &m.ClippedShare, &advantage, &advantageSquared, &returns, &returnsSquared,
		&m.PolicyLoss, &m.ValueLoss, &m.Entropy, &m.GradNorm, &m.LearningRate,
	} {
		*mean = next() / float64(p.Epochs*p.transitions())
	}
	for cause, n := range l.grown[read+1:] {
		m.endings[cause] = int(n)
	}
	m.endings[env.Running], m.Goals, m.NaNActions = 0, m.endings[env.Goal], m.endings[env.NaNAction]
	m.ExplainedVariance = math.NaN()
	if variance := returnsSquared - returns*returns; variance > 0 {
		m.ExplainedVariance = 1 - (advantageSquared-advantage*advantage)/variance
	}
	return m, nil
}

// RewardTerms returns the mean of each term of the reward over the last iteration's steps, by name.
func (l *Learner) RewardTerms() map[string]float64 { return byName(l.termNames, l.termMeans) }

// Info returns the mean of each of the environment's Transition.Info over the last iteration's steps.
func (l *Learner) Info() map[string]float64 { return byName(l.infoNames, l.infoMeans) }

func byName(names []string, values []float64) map[string]float64 {
	named := map[string]float64{}
	for i, name := range names {
		named[name] = values[i]
	}
	return named
}
