package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cluster"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

// A Trainer holds a run's state and its two programs.
type Trainer struct {
	share
	config     Config
	device     graph.Device
	ownsDevice bool
	env        *env.Env
	policy     *agent.Policy

	rollout, update             *graph.Program
	storage                     storage
	rolloutClock, updateClock   G.I64 // the runs of each program so far
	rolloutTotals, updateTotals totals
	endings                     *tensor.Dense // the environment's count of each cause
	seenEndings                 [maxCauses]int64
	termNames                   []string
	termMeans, grown            []float64
	metricValues, weights       []G.Value
	iterations                  int
	broken                      error // why no further iteration is possible
}

// Options say where a Trainer computes. The zero value is one process on the CPU.
type Options struct {
	// Device stays the caller's to close. If it is nil, the Trainer has a CPU device of its own.
	Device graph.Device
	// Group shares the work between ranks, which each make a Trainer of the same cases and settings, and iterate
	// together. All get the same weights and metrics.
	Group *cluster.Group
}

// New sets up training on the cases.
func New(cases []*volume.Case, config Config, o Options) (*Trainer, error) {
	return newFrom(nil, cases, config, o)
}

// newFrom is New, but takes up a snapshot unless that is nil.
func newFrom(from *snapshot, cases []*volume.Case, config Config, o Options) (*Trainer, error) {
	if err := config.checkMemoryFor(cases, nil, o.Group); err != nil {
		return nil, err
	}
	own, err := config.shareOf(o.Group)
	if err != nil {
		return nil, err
	}
	t := &Trainer{share: own, config: config.resolved(), device: o.Device, storage: storage{steps: config.PPO.RolloutSteps}}
	if o.Device == nil {
		t.device, t.ownsDevice = graph.NewCPU(0), true
	}
	if err := t.setUp(from, cases); err != nil {
		return nil, errors.Join(t.advise(err), t.Close())
	}
	return t, nil
}

func (t *Trainer) setUp(from *snapshot, cases []*volume.Case) (err error) {
	rules, geometry := t.config.rules()
	options := env.Options{Lanes: t.envs, Seed: t.seed, Device: t.device, Terms: t.config.Terms}
	if t.env, err = env.New(cases, rules, options); err != nil {
		return err
	}
	t.policy = &agent.Policy{Geometry: geometry, Preparation: agent.PreparationOf(cases[0])}
	t.policy.Scope = agent.Scope{
		AnyPreparation: len(unlike(cases)) > 0,
		OptionalMask:   t.config.Rules == "default" && t.config.Default.HiddenMaskShare*float64(len(cases)) >= 1,
	}
	if t.policy.Network, err = agent.NewNetwork(t.config.Network, geometry, t.config.Seed); err != nil {
		return err
	}
	if from != nil {
		t.policy.Scaling = from.Scaling
	} else if t.policy.Scaling, err = t.measureScaling(); err != nil {
		return err
	}
	if t.rollout, err = t.compileRollout(); err != nil {
		return fmt.Errorf("the rollout: %w", err)
	}
	if t.update, err = t.compileUpdate(); err != nil {
		return fmt.Errorf("the update: %w", err)
	}
	state := t.rollout.State()
	t.endings = state[slices.IndexFunc(state, func(n *G.Node) bool { return n.Name() == "endings" })].Value().(*tensor.Dense)
	t.metricValues = []G.Value{t.rolloutTotals.state, t.updateTotals.state, t.endings}
	if from != nil {
		return t.restore(from)
	}
	return nil
}

func (t *Trainer) steps() int { return t.iterations * t.config.PPO.transitions() }

func (t *Trainer) compile(s *expr.Scope, outputs []*G.Node, more ...graph.Option) (*graph.Program, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	return graph.Compile(s.Graph, append(more, graph.On(t.device), graph.Only(outputs...), graph.Resident())...)
}

// Iterate does one rollout and the updates on it. An error, a cancelled context included, leaves an iteration
// half done, and every later call returns it again.
func (t *Trainer) Iterate(ctx context.Context) (m Metrics, _ error) {
	if t.broken == nil {
		m, t.broken = t.iterate(ctx)
		t.broken = t.advise(t.broken)
	}
	return m, t.broken
}

func (t *Trainer) iterate(ctx context.Context) (Metrics, error) {
	p := t.config.PPO
	if err := t.rollout.Run(ctx, p.RolloutSteps); err != nil {
		return Metrics{}, err
	}
	if err := t.update.Run(ctx, p.Epochs*p.minibatches()); err != nil {
		return Metrics{}, err
	}
	t.iterations++
	m, err := t.readMetrics()
	if err != nil {
		return m, err
	}
	return m, t.checkFinite(m)
}

// advise adds, to a GPU's running out of memory, the settings that size things. Another rank's failure it gives
// without the node that met it.
func (t *Trainer) advise(err error) error {
	if lost := t.ranks().Failure(); lost != nil && errors.Is(err, lost) {
		return lost
	}
	if !errors.Is(err, graph.ErrOutOfMemory) {
		return err
	}
	p := t.config.PPO
	return fmt.Errorf("%w; lower envs (%d) for the masks and the rollout, rollout_steps (%d) for the storage, "+
		"minibatch (%d) for the update, or the number of cases for the constants", err, p.Envs, p.RolloutSteps, p.Minibatch)
}

// Programs returns the rollout program, of which a run is one step of every environment, and the update program,
// of which a run is one minibatch. They are for Explain and Profile; running them puts Iterate out of step.
func (t *Trainer) Programs() (rollout, update *graph.Program) { return t.rollout, t.update }

// Config returns the settings in use, with the network named and the steps rounded up.
func (t *Trainer) Config() Config { return t.config }

// Policy returns the policy in training, with its weights brought to the host. Call it again after an iteration.
func (t *Trainer) Policy() (*agent.Policy, error) {
	if err := t.device.Fetch(t.weights...); err != nil {
		return nil, err
	}
	return t.policy, nil
}

// Close releases the Trainer, and its own device if it has one. A policy that it has returned stays usable.
func (t *Trainer) Close() error {
	var errs []error
	for _, program := range []*graph.Program{t.rollout, t.update} {
		if program != nil {
			errs = append(errs, program.Close())
		}
	}
	if t.env != nil {
		errs = append(errs, t.env.Close())
	}
	if t.ownsDevice {
		errs = append(errs, t.device.Close())
	}
	return errors.Join(errs...)
}
