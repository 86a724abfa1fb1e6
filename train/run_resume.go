package train

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/clew/clew/train/internal/run"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/internal/files/casename"
)

// findStart returns the folder's checkpoint, or nil if it has none, provided that it is of this very run.
func (r *job) findStart() (*record, error) {
	from, err := readCheckpoint(r.Folder)
	if err != nil {
		return nil, err
	}
	was := r.identity
	if from != nil {
		was = from.identity
		for _, cases := range [][]run.Fingerprint{was.Cases, was.HeldOut} {
			for i := range cases {
				cases[i].Name = casename.Of(cases[i].Name) // the first release stored their paths
			}
		}
	} else if text, err := os.ReadFile(r.Path(run.Identity)); err == nil {
		var stored identity
		if err := json.Unmarshal(text, &stored); err != nil {
			return nil, fmt.Errorf("%s: %w", r.Path(run.Identity), err)
		}
		was = stored
	} else if text, err := os.ReadFile(r.Path(ConfigFile)); err == nil {
		was.Config = string(text)
	}
	found, err := r.identity.differences(was)
	if err != nil {
		return nil, fmt.Errorf("cannot resume %s: %w", r.Folder, err)
	}
	if len(found) > 0 {
		return nil, fmt.Errorf("cannot resume %s with other cases or settings:\n  %s\nGive it its own, or train in another folder",
			r.Folder, strings.Join(found, "\n  "))
	}
	if from == nil && !r.Has(agent.PolicyFile) {
		if err := r.CheckLogs(true); err != nil {
			return nil, err
		}
	}
	r.cases, r.HeldOut = run.InOrderOf(was.Cases, r.identity.Cases, r.cases), run.InOrderOf(was.HeldOut, r.identity.HeldOut, r.HeldOut)
	r.identity.Cases, r.identity.HeldOut, r.identity.Init = was.Cases, was.HeldOut, was.Init
	return from, nil
}

// keepLastGood writes the weights from before the iteration that diverged. It gets them by repeating the run from
// its checkpoint, which spares a sound run a copy of its weights in every iteration.
func (r *job) keepLastGood(ctx context.Context, cause error) error {
	steps, err := r.repeat(ctx, r.trainer.iterations-1)
	if err != nil {
		return fmt.Errorf("%w; the checkpoint of step %d has good weights, but they were not written as a policy: %w", cause, r.saved, err)
	}
	return fmt.Errorf("%w. The last good weights, of step %d, are in %s", cause, steps, r.Path(agent.PolicyFile))
}

// repeat writes the policy as it was after the given iterations, or failing that the checkpoint's, and returns its step.
func (r *job) repeat(ctx context.Context, iterations int) (steps int, err error) {
	from, err := readCheckpoint(r.Folder)
	if err == nil && from == nil {
		err = errors.New("it is gone")
	}
	if err == nil {
		err = r.build(&from.snapshot)
	}
	if err != nil {
		return 0, err
	}
	if _, err := r.writePolicy(); err != nil {
		return 0, err
	}
	for err == nil && r.trainer.iterations < iterations {
		var stop error
		if stop, err = r.mayIterate(ctx); cmp.Or(stop, err) != nil {
			return from.Steps, nil
		}
		_, err = r.trainer.Iterate(context.WithoutCancel(ctx))
	}
	if err == nil {
		_, err = r.writePolicy()
	}
	if err != nil {
		return from.Steps, nil
	}
	return r.trainer.steps(), nil
}
