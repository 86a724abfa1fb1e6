package train

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// The IDs of the random streams. The environment has 0.
const (
	actionStream = 1 + iota
	shuffleStream
)

// compileRollout builds the program for one step of every environment.
func (l *Learner) compileRollout() (*graph.Program, error) {
	s := expr.In(G.NewGraph())
	model, clock := l.network.Nodes(s.Graph), s.State("rollout clock", &l.rolloutClock)
	var memory expr.X // a recurrent network's state
	if l.isRecurrent() {
		memory = l.laneState(s, "network state", l.network.Footprint().State)
	}
	forward := func(r env.Record, state expr.X) agent.Outputs {
		return model.Apply(s, agent.Inputs{Observation: l.environment.Observe(s, r), State: state})
	}

	var t transition
	var out agent.Outputs
	step := l.environment.Step(s, func(r env.Record) expr.X {
		if t.record, out = r, forward(r, memory); s.Err() != nil {
			return s.Wrap(nil)
		}
		t.action = out.Policy.Sample(ops.Stream{Seed: l.seed, ID: actionStream}, clock)
		return t.action
	})
	if s.Err() == nil {
		s.Check(l.checkTransition(t.record, step))
	}
	if err := s.Err(); err != nil {
		return nil, err
	}
	ends := step.Terminated.Or(step.Truncated)
	var next expr.X
	if l.isRecurrent() {
		next, t.state = s.Wrap(out.State), memory
		memory.Assign(next.MaskedFill(ends.Expand(1), 0))
	}

	// The value of the observation before any reset is the next step's own value, unless the rollout ends here or
	// the episode is truncated. Only then does the CPU run the network a second time.
	row := clock.Mod(l.ppo.RolloutSteps).Int()
	bootstraps := row.Equal(l.ppo.RolloutSteps - 1).Or(step.Truncated.Fold(graph.Or, 0))
	t.finalValue = s.Wrap(forward(step.Final, next).Value).Where(bootstraps, 0)
	t.logProb, t.reward, t.value = out.Policy.LogProb(t.action), step.Reward.Mul(l.ppo.RewardScale), s.Wrap(out.Value)
	t.terminated, t.truncated = step.Terminated, step.Truncated

	l.storage.append(s, row, t)
	l.tally(s, step, ends)
	return l.compile(s, expr.Nodes(clock.Assign(clock.Add(1))), graph.Strict())
}

// laneState adds a float32 state with a row for each lane.
func (l *Learner) laneState(s *expr.Scope, name string, row ...int) expr.X {
	return s.State(name, tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(append([]int{l.envs}, row...)...)))
}

func (l *Learner) checkTransition(first env.Record, t env.Transition) error {
	if len(first) == 0 {
		return errors.New("the environment's Step must call act with a record")
	}
	sameShape := func(a, b expr.X) bool { return a.Node != nil && slices.Equal(a.Shape(), b.Shape()) }
	if !slices.EqualFunc(first, t.Final, sameShape) {
		return errors.New("the environment's Final must have the shapes of the record that it gave to act")
	}
	check := func(name string, x expr.X, dtype tensor.Dtype) error {
		if !slices.Equal(x.Shape(), []int{l.envs}) || x.Node.Dtype() != dtype {
			return fmt.Errorf("the environment's %s must be %v of shape (%d), which is this rank's envs, but has the shape %v", name, dtype, l.envs, x.Shape())
		}
		return nil
	}
	err := errors.Join(check("Reward", t.Reward, tensor.Float32), check("Terminated", t.Terminated, tensor.Bool), check("Truncated", t.Truncated, tensor.Bool))
	for name, x := range t.Info {
		err = errors.Join(err, check("Info "+name, x, tensor.Float32))
	}
	return err
}

// tally adds a step to the rollout's totals.
func (l *Learner) tally(s *expr.Scope, step env.Transition, ends expr.X) {
	ofEnded := func(name string, soFar, added expr.X) total {
		if soFar.Node == nil {
			counted := l.laneState(s, name)
			soFar = counted.Add(added)
			counted.Assign(soFar.MaskedFill(ends, 0))
		}
		return total{name, soFar.Float().Where(ends, 0)}
	}
	parts := []total{
		{"reward", step.Reward}, {"episodes", ends.Float()},
		ofEnded("episode_return", step.Return, step.Reward), ofEnded("episode_steps", step.Steps, s.Number(tensor.Float32, 1)),
	}
	l.infoNames, l.infoMeans = slices.Sorted(maps.Keys(step.Info)), make([]float64, len(step.Info))
	for i, name := range l.infoNames {
		parts = append(parts, total{name, step.Info[name]})
		if term, isTerm := strings.CutPrefix(name, env.InfoTermPrefix); isTerm { // in sorted order, those lie together
			l.termNames = append(l.termNames, term)
			l.termMeans = l.infoMeans[i+1-len(l.termNames) : i+1]
		}
	}
	l.rolloutTotals.add(s, l.envs, parts...)
}
