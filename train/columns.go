package train

import (
	"github.com/clew/clew/env"
	"github.com/clew/clew/train/internal/run"
)

// A row is what the logs hold of an iteration.
type row struct {
	Metrics
	stepsPerS float64
	terms     []float64
	score     Score // NaN unless the iteration ended in an evaluation
}

type column = run.Column[row]

func newColumn(name, tag string, value func(r *row) float64) column {
	return column{Name: name, Tag: tag, Value: value}
}

// columnsFor lists the columns of a run. The tags under charts/ and losses/ are CleanRL's, where it has the number.
func columnsFor(terms []string, evaluates bool) []column {
	columns := []column{
		newColumn("steps", "", func(r *row) float64 { return float64(r.Steps) }),
		newColumn("reward", "charts/reward", func(r *row) float64 { return r.Reward }),
		newColumn("episodes", "charts/episodes", func(r *row) float64 { return float64(r.Episodes) }),
		newColumn("goals", "", func(r *row) float64 { return float64(r.Goals) }),
		newColumn("nan_actions", "", func(r *row) float64 { return float64(r.NaNActions) }),
		newColumn("episode_return", "charts/episodic_return", func(r *row) float64 { return r.EpisodeReturn }),
		newColumn("episode_steps", "charts/episodic_length", func(r *row) float64 { return r.EpisodeSteps }),
		newColumn("episode_length_mm", "charts/episodic_length_mm", func(r *row) float64 { return r.EpisodeLengthMM }),
		newColumn("policy_loss", "losses/policy_loss", func(r *row) float64 { return r.PolicyLoss }),
		newColumn("value_loss", "losses/value_loss", func(r *row) float64 { return r.ValueLoss }),
		newColumn("entropy", "losses/entropy", func(r *row) float64 { return r.Entropy }),
		newColumn("divergence", "losses/approx_kl", func(r *row) float64 { return r.Divergence }),
		newColumn("clipped_share", "losses/clipfrac", func(r *row) float64 { return r.ClippedShare }),
		newColumn("grad_norm", "losses/grad_norm", func(r *row) float64 { return r.GradNorm }),
		newColumn("learning_rate", "charts/learning_rate", func(r *row) float64 { return r.LearningRate }),
		newColumn("old_divergence", "losses/old_approx_kl", func(r *row) float64 { return r.OldDivergence }),
		newColumn("explained_variance", "losses/explained_variance", func(r *row) float64 { return r.ExplainedVariance }),
		newColumn("steps_per_s", "charts/SPS", func(r *row) float64 { return r.stepsPerS }),
	}
	add := func(group, name string, value func(r *row) float64) {
		columns = append(columns, newColumn(group+"_"+name, group+"/"+name, value))
	}
	for i, name := range terms {
		add("reward", name, func(r *row) float64 { return r.terms[i] })
	}
	for _, cause := range env.Causes() {
		add("endings", cause.String(), func(r *row) float64 { return float64(r.Endings(cause)) })
	}
	if evaluates {
		add("eval", "success_rate", func(r *row) float64 { return r.score.SuccessRate })
		add("eval", "tracked_fraction", func(r *row) float64 { return r.score.TrackedFraction })
		add("eval", "dice", func(r *row) float64 { return r.score.Dice })
	}
	return columns
}
