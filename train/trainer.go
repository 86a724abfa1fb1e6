package train

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// A Trainer is a Learner on the tube environment, with the policy that it is making.
type Trainer struct {
	*Learner
	config Config
	env    *env.Env
	policy *agent.Policy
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
	config = config.resolved()
	l, err := newLearner(config.recipe(), o)
	if err != nil {
		return nil, err
	}
	t := &Trainer{Learner: l, config: config}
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
	switch {
	case from != nil:
		t.policy.Scaling = from.Scaling
	case t.config.Init != nil:
		err = t.takeOver(t.config.Init, cases)
	default:
		t.policy.Scaling, err = t.measureScaling()
	}
	if err != nil {
		return err
	}
	if err := t.compilePrograms(t.env.Scaled(t.policy.Scaling), t.policy.Network); err != nil {
		return err
	}
	state := t.rollout.State()
	t.endings = state[slices.IndexFunc(state, func(n *G.Node) bool { return n.Name() == "endings" })].Value().(*tensor.Dense)
	t.metricValues = append(t.metricValues, t.endings)
	if from != nil {
		return t.restore(from)
	}
	return nil
}

// Config returns the settings in use, with the network named and the steps rounded up.
func (t *Trainer) Config() Config { return t.config }

// Policy returns the policy in training, with its weights brought to the host. Call it again after an iteration.
func (t *Trainer) Policy() (*agent.Policy, error) {
	if _, err := t.Network(); err != nil {
		return nil, err
	}
	return t.policy, nil
}

// Close releases the Trainer, and its own device if it has one. A policy that it has returned stays usable.
func (t *Trainer) Close() (err error) {
	if t.env != nil {
		err = t.env.Close()
	}
	return errors.Join(err, t.Learner.Close())
}
