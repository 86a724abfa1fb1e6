package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clew/clew/train/internal/run"

	"github.com/gofrs/flock"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

// RunOptions say where Run computes and how it reports. All may be left zero.
type RunOptions struct {
	// Device is a CPU device of the run's own if it is nil.
	Device graph.Device
	// Group shares the run between ranks, which each call Run with the same cases and settings. Rank 0 alone uses the
	// folder and the fields below, and alone returns the policy. If the context of any rank ends, all leave off together.
	// After any other error, return it from the job of [cluster.Run], which is what ends the other ranks.
	Group *cluster.Group

	// Resume takes up the run in the folder from its last checkpoint, or from the beginning if it had saved none. The
	// cases and settings must be the run's own. Of a finished run, it returns the policy and changes nothing.
	// A folder that holds no run is an error.
	Resume bool
	// ResumeOrStart is Resume if the folder holds a run, and otherwise begins one.
	ResumeOrStart bool
	// Overwrite lets a new run replace one that is in its folder, and any other files that have a run's names.
	Overwrite bool

	// Evaluate scores the policy on each HeldOut case, every Config.EvalEvery steps and at the end. It must not
	// change or keep the policy.
	HeldOut  []*volume.Case
	Evaluate func(ctx context.Context, policy *agent.Policy, c *volume.Case) (Score, error)

	// Warn is told of what may spoil the run, such as cases that were prepared unlike the first.
	Warn func(message string)
	// Note is told where the run is taken up and left off, and which policy was the best.
	Note func(message string)
	// Progress is called after every iteration, with the number of steps that the run will take.
	Progress func(m Metrics, totalSteps int)
}

// A job is a Trainer at work in a folder.
type job struct {
	RunOptions
	run.Folder
	cases    []*volume.Case
	config   Config
	identity identity

	held    *flock.Flock
	trainer *Trainer
	logs    *run.Logs[row]
	best    best
	saved   int // the step of the last checkpoint
	votes   [2]float32
}

// Run trains a policy into a run folder, which it locks. It logs every iteration and saves checkpoints as it goes,
// and writes policy.safetensors and learning-curve.png at the end. Bad settings or cases make no folder.
//
// If ctx ends, it finishes the iteration, saves a checkpoint and returns ctx's error. If training diverges, it
// writes the last good weights as the policy and returns [ErrDiverged].
func Run(ctx context.Context, dir string, cases []*volume.Case, config Config, o RunOptions) (_ *agent.Policy, err error) {
	r, err := newJob(dir, cases, config, o)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	if r.Group.Rank() > 0 {
		return nil, r.follow(ctx)
	}
	policy, err := r.lead(ctx)
	if err != nil {
		return nil, err
	}
	return policy, r.give(orderEnd)
}

// lead is the run of rank 0, or of a process that is alone.
func (r *job) lead(ctx context.Context) (_ *agent.Policy, err error) {
	switch {
	case r.ResumeOrStart:
		r.Resume = r.HoldsRun()
	case r.Resume && !r.HoldsRun():
		return nil, fmt.Errorf("%s holds no run to resume: check the folder's name, or give --resume-or-start to begin one there", r.Folder)
	}
	var from *record
	if r.Has(".") {
		if from, err = r.claim(); err != nil {
			return nil, err
		}
		if r.Resume && r.Has(agent.PolicyFile) && (from == nil || from.Steps == r.config.Steps) {
			r.Note(fmt.Sprintf("%s is already finished: there is nothing to resume", r.Folder))
			return agent.ReadPolicy(string(r.Folder))
		}
	}
	if err := r.setUp(from); err != nil {
		return nil, err
	}
	policy, err := r.train(ctx)
	switch {
	case err == nil || err == ctx.Err() || err == context.Canceled:
		return policy, err
	case errors.Is(err, ErrDiverged):
		return nil, r.keepLastGood(ctx, err)
	}
	return nil, fmt.Errorf("%w; the checkpoint of step %d is intact, so mend that and go on with --resume", err, r.saved)
}

func newJob(dir string, cases []*volume.Case, config Config, o RunOptions) (_ *job, err error) {
	if slices.Contains(cases, nil) || slices.Contains(o.HeldOut, nil) {
		return nil, errors.New("a case is nil")
	}
	if len(o.HeldOut) > 0 && o.Evaluate == nil {
		return nil, errors.New("there are held-out cases, but RunOptions.Evaluate is nil")
	}
	for _, c := range o.HeldOut {
		if err := c.Validate(); err != nil {
			return nil, err
		}
	}
	if err := config.checkMemoryFor(cases, o.HeldOut, o.Group); err != nil {
		return nil, err
	}
	r := &job{RunOptions: o, Folder: run.Folder(dir), cases: cases, config: config.resolved()}
	for _, tell := range []*func(string){&r.Warn, &r.Note} {
		if *tell == nil {
			*tell = func(string) {}
		}
	}
	r.identity, err = identify(r.config, cases, o.HeldOut)
	return r, err
}

// claim locks the folder and checks that the run may use it. It returns the checkpoint to go on from, if any.
func (r *job) claim() (from *record, err error) {
	isNew := !r.Resume && !r.Overwrite
	if isNew && !r.Has(run.Lock) { // a folder of the user's is not to be left with a lock in it
		if err := r.checkUnused(); err != nil {
			return nil, err
		}
	}
	if r.held, err = r.Lock(r.Warn); err != nil {
		return nil, err
	}
	switch {
	case r.Resume:
		return r.findStart()
	case isNew:
		return nil, r.checkUnused()
	}
	return nil, nil
}

// setUp makes the Trainer, and only then changes the folder.
func (r *job) setUp(from *record) (err error) {
	var state *snapshot
	if from != nil {
		state, r.best, r.saved = &from.snapshot, from.Best, from.Steps
		r.Note(fmt.Sprintf("resuming %s from step %d of %d", r.Folder, from.Steps, r.config.Steps))
		if was, now := from.ranks(), r.Group.Size(); was != now {
			r.Warn(fmt.Sprintf("the number of ranks was %d, and is now %d, so the episodes under way start afresh", was, now))
		}
	} else if r.Resume {
		r.Note(fmt.Sprintf("%s has no checkpoint, so the run starts from the beginning", r.Folder))
	}
	if err := r.build(state); err != nil {
		return err
	}
	r.warnOfCases()
	if r.held == nil {
		// There was no folder, so whatever is there now is another run's.
		if _, err := r.claim(); err != nil {
			return err
		}
	}
	if from == nil {
		err = r.Clear()
	} else {
		err = r.best.putBack(r.Folder)
	}
	if err != nil {
		return err
	}
	if r.Overwrite && !r.Resume || !r.hasOwnConfig() {
		if err := r.config.write(r.Path(ConfigFile)); err != nil {
			return err
		}
	}
	if r.logs, err = run.OpenLogs(r.Folder, columnsFor(r.trainer.termNames, len(r.HeldOut) > 0), r.saved, r.trainer.iterations); err != nil {
		return err
	}
	if !r.logs.Whole {
		r.Warn(fmt.Sprintf("the logs in %s lack some of the steps before %d, and will have a gap", r.Folder, r.saved))
	}
	if from != nil {
		return nil
	}
	// A first checkpoint records the cases, and finds a disk with no room before the work and not after it.
	return r.save()
}

func (r *job) warnOfCases() {
	for _, warning := range r.config.warnings(r.cases) {
		r.Warn(warning)
	}
	for i, place := range run.Match(r.identity.HeldOut, r.identity.Cases) {
		if place >= 0 {
			r.Warn(fmt.Sprintf("held-out case %s is also trained on, so its score will be too high", r.identity.HeldOut[i].Name))
		}
	}
}

func (r *job) close() (err error) {
	if r.trainer != nil {
		err = r.trainer.Close()
	}
	if r.logs != nil {
		err = errors.Join(err, r.logs.Close())
	}
	if r.held != nil {
		err = errors.Join(err, r.held.Close())
	}
	return err
}
