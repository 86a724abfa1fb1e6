package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/volume"
)

// A Trainer holds a run's state and its two programs.
type Trainer struct {
	config     Config
	device     graph.Device
	ownsDevice bool
	env        *env.Env
	policy     *agent.Policy

	rollout, update             *graph.Program
	storage                     storage
	rolloutClock, updateClock   G.I64 // the runs of each program so far
	rolloutTotals, updateTotals totals
	endings                     [env.MaskFull + 1]int // as of the last iteration
	broken                      error                 // why no further iteration is possible
}

// New sets up training on the cases. With a nil device, the Trainer has a CPU device of its own.
func New(cases []*volume.Case, config Config, device graph.Device) (*Trainer, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	t := &Trainer{config: config.resolved(), device: device, storage: storage{steps: config.PPO.RolloutSteps}}
	if device == nil {
		t.device, t.ownsDevice = graph.NewCPU(0), true
	}
	if err := t.setUp(cases); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Trainer) setUp(cases []*volume.Case) (err error) {
	rules, geometry := t.config.rules()
	if t.env, err = env.New(cases, rules, env.Options{Lanes: t.config.PPO.Envs, Seed: t.config.Seed, Device: t.device}); err != nil {
		return err
	}
	t.policy = &agent.Policy{Geometry: geometry, Preparation: agent.PreparationOf(cases[0])}
	if t.policy.Network, err = agent.NewNetwork(t.config.Network, geometry.PatchVox, t.config.Seed); err != nil {
		return err
	}
	if t.policy.Scaling, err = t.measureScaling(); err != nil {
		return err
	}
	if t.rollout, err = t.compileRollout(); err != nil {
		return fmt.Errorf("the rollout: %w", err)
	}
	if t.update, err = t.compileUpdate(); err != nil {
		return fmt.Errorf("the update: %w", err)
	}
	return nil
}

func (t *Trainer) compile(s *expr.Scope, outputs ...[]*G.Node) (*graph.Program, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	return graph.Compile(s.Graph, graph.On(t.device), graph.Only(slices.Concat(outputs...)...))
}

// Iterate does one rollout and the updates on it. An error, a cancelled context included, leaves an iteration
// half done, and every later call returns it again.
func (t *Trainer) Iterate(ctx context.Context) (Metrics, error) {
	p := t.config.PPO
	if t.broken == nil {
		t.broken = t.rollout.Run(ctx, p.RolloutSteps)
	}
	if t.broken == nil {
		t.broken = t.update.Run(ctx, p.Epochs*p.minibatches())
	}
	if t.broken != nil {
		return Metrics{}, t.broken
	}
	m := t.readMetrics()
	if math.IsNaN(m.GradNorm) || math.IsInf(m.GradNorm, 0) {
		t.broken = fmt.Errorf("training diverged by step %d: the gradient is not finite; lower learning_rate or reward_scale", m.Steps)
	}
	return m, t.broken
}

// Config returns the settings in use, with the network named and the steps rounded up.
func (t *Trainer) Config() Config { return t.config }

// Policy returns the policy in training. Its weights change with every iteration.
func (t *Trainer) Policy() *agent.Policy { return t.policy }

// Close releases the Trainer's own device, if it has one. The policy stays usable.
func (t *Trainer) Close() error {
	if t.ownsDevice {
		return t.device.Close()
	}
	return nil
}
