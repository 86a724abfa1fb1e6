package train

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/train/internal/run"

	"github.com/clew/clew/agent"
)

// With no checkpoint_every, a checkpoint follows the last after savePause, or after saveRatio times as long as that
// one took if this is longer. No number of steps suits both a large network on a CPU and a small one on a GPU.
const (
	savePause = 30 * time.Second
	saveRatio = 100
)

// train does the iterations that are left, and finishes the folder.
func (r *job) train(ctx context.Context) (*agent.Policy, error) {
	t, begun, first := r.trainer, time.Now(), r.trainer.steps()
	nextSave := begun.Add(savePause)
	// Half an iteration cannot be saved, so one that has begun is finished, with its evaluation and its row.
	uninterrupted := context.WithoutCancel(ctx)
	for t.steps() < r.config.Steps {
		if stop, err := r.mayIterate(ctx); err != nil {
			return nil, err
		} else if stop != nil {
			return nil, r.leaveOff(stop)
		}
		if err := r.iterate(uninterrupted, begun, first); err != nil {
			return nil, err
		}
		every, now := r.config.CheckpointEvery, time.Now()
		if t.steps() < r.config.Steps && (r.passed(every) || every == 0 && now.After(nextSave)) {
			if err := r.save(); err != nil {
				return nil, err
			}
			nextSave = time.Now().Add(max(savePause, saveRatio*time.Since(now)))
		}
	}
	return r.finish()
}

// passed reports whether the last iteration reached a multiple of a number of steps.
func (r *job) passed(every int) bool {
	steps := r.trainer.steps()
	return every > 0 && steps/every > (steps-r.config.PPO.transitions())/every
}

// iterate does an iteration and logs it, with the speed since a time at which the run was at the first step.
func (r *job) iterate(ctx context.Context, begun time.Time, first int) error {
	m, err := r.trainer.Iterate(ctx)
	if err != nil {
		return err
	}
	score := Score{math.NaN(), math.NaN(), math.NaN()}
	if len(r.HeldOut) > 0 && (r.passed(r.config.EvalEvery) || m.Steps == r.config.Steps) {
		if score, err = r.evaluate(ctx); err != nil {
			return err
		}
	}
	stepsPerS := math.Round(float64(m.Steps-first) / max(time.Since(begun), time.Microsecond).Seconds())
	if r.judged() == 0 {
		score.SuccessRate = math.NaN()
	}
	if err := r.logs.Append(row{m, stepsPerS, r.trainer.termMeans, score}); err != nil {
		return err
	}
	if r.Progress != nil {
		r.Progress(m, r.config.Steps)
	}
	return nil
}

// soundPolicy returns the policy, unless the last step of AdamW has spoilt it, which no loss has shown yet.
func (r *job) soundPolicy() (*agent.Policy, error) {
	policy, err := r.trainer.Policy()
	if err == nil && policy.Validate() != nil {
		return nil, diverged(r.trainer.steps(), "a weight", "lower learning_rate")
	}
	return policy, err
}

func (r *job) writePolicy() (*agent.Policy, error) {
	policy, err := r.soundPolicy()
	if err != nil {
		return nil, err
	}
	return policy, policy.Write(r.Path(agent.PolicyFile))
}

// save writes a checkpoint, once the logs that it vouches for are on the disk.
func (r *job) save() error {
	if _, err := r.soundPolicy(); err != nil {
		return err
	}
	if err := r.give(orderSave); err != nil {
		return err
	}
	state, err := r.trainer.gatherSnapshot()
	if err != nil {
		return err
	}
	if err := r.logs.Sync(); err != nil {
		return err
	}
	if err := writeCheckpoint(r.Folder, record{r.identity, state, r.best}); err != nil {
		return err
	}
	r.saved = state.Steps
	return nil
}

func (r *job) leaveOff(why error) error {
	if r.saved != r.trainer.steps() {
		if err := r.save(); err != nil {
			return err
		}
	}
	r.Note(fmt.Sprintf("saved %s at step %d of %d: go on with --resume", r.Folder, r.saved, r.config.Steps))
	return cmp.Or(r.give(orderLeaveOff), why)
}

// finish writes the last checkpoint after all else, since that is what marks the run as finished.
func (r *job) finish() (*agent.Policy, error) {
	history, err := readHistory(r.Path(run.Metrics))
	if err != nil {
		return nil, err
	}
	if err := history.writeCurve(r.Path(run.Curve)); err != nil {
		return nil, err
	}
	err = atomicfile.Write(r.Path(run.Identity), func(w io.Writer) error { return json.NewEncoder(w).Encode(r.identity) })
	if err != nil {
		return nil, err
	}
	policy, err := r.writePolicy()
	if err != nil {
		return nil, err
	}
	if err := r.save(); err != nil {
		return nil, err
	}
	if b := r.best; b.file != nil {
		score := fmt.Sprintf("Dice %.2f", b.Score.Dice)
		if r.judged() > 0 {
			score = fmt.Sprintf("success rate %.2f, tracked fraction %.2f", b.Score.SuccessRate, b.Score.TrackedFraction)
		}
		r.Note(fmt.Sprintf("%s is the policy of step %d: held-out %s", r.Path(run.Best), b.Steps, score))
	}
	return policy, nil
}
