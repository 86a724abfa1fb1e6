package train

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/clew/clew/train/internal/run"

	"github.com/clew/clew/internal/files/atomicfile"
)

// A Score says how well a policy tracks. Each part is a mean over episodes, from 0 to 1, and decides between two
// policies only if those before it are equal.
type Score struct {
	// SuccessRate counts only for a case with a true centreline, since nothing else can judge it.
	SuccessRate float64 `json:"success_rate"`
	// TrackedFraction takes Dice in its place where a case has no centreline.
	TrackedFraction float64 `json:"tracked_fraction"`
	Dice            float64 `json:"dice"`
}

func (s Score) beats(other Score) bool {
	return cmp.Or(cmp.Compare(s.SuccessRate, other.SuccessRate), cmp.Compare(s.TrackedFraction, other.TrackedFraction),
		cmp.Compare(s.Dice, other.Dice)) > 0
}

// best is the best policy that a run has evaluated. Its file is nil before the first.
type best struct {
	Steps int   `json:"steps"`
	Score Score `json:"score"`
	file  []byte
}

// evaluate scores the policy on the held-out cases, and keeps it if it is the best so far.
func (r *job) evaluate(ctx context.Context) (Score, error) {
	policy, err := r.soundPolicy()
	if err != nil {
		return Score{}, err
	}
	var mean Score
	for _, c := range r.HeldOut {
		s, err := r.Evaluate(ctx, policy, c)
		if err == nil && notFinite(s.SuccessRate+s.TrackedFraction+s.Dice) {
			err = fmt.Errorf("its score is %+v", s)
		}
		if err != nil {
			return Score{}, fmt.Errorf("evaluate on %s: %w", c.Name, err)
		}
		if c.Centerline == nil {
			s.SuccessRate = 0
		}
		mean = Score{mean.SuccessRate + s.SuccessRate, mean.TrackedFraction + s.TrackedFraction, mean.Dice + s.Dice}
	}
	n := float64(len(r.HeldOut))
	mean = Score{mean.SuccessRate / float64(max(r.judged(), 1)), mean.TrackedFraction / n, mean.Dice / n}
	if r.best.file != nil && !mean.beats(r.best.Score) {
		return mean, nil
	}
	if err := policy.Write(r.Path(run.Best)); err != nil {
		return Score{}, err
	}
	file, err := os.ReadFile(r.Path(run.Best))
	r.best = best{r.trainer.steps(), mean, file}
	return mean, err
}

// judged counts the held-out cases that have a true centreline.
func (r *job) judged() (n int) {
	for _, c := range r.HeldOut {
		if c.Centerline != nil {
			n++
		}
	}
	return n
}

// putBack makes the folder hold this policy as its best, in place of one from after the checkpoint.
func (b best) putBack(f run.Folder) error {
	if b.file == nil {
		return f.Remove(run.Best)
	}
	return atomicfile.Write(f.Path(run.Best), func(w io.Writer) error {
		_, err := w.Write(b.file)
		return err
	})
}
