package train

import (
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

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
func (t *Trainer) compileRollout() (*graph.Program, error) {
	s := expr.In(G.NewGraph())
	model := t.policy.Network.Nodes(s.Graph)
	batch, err := t.env.Nodes(s.Graph)
	if err != nil {
		return nil, err
	}
	glimpse, err := batch.Glimpse()
	s.Check(err)

	clock := s.State("rollout clock", &t.rolloutClock)
	out := t.forward(s, model, glimpse)
	action := s.Of(ops.BetaSample(ops.Stream{Seed: t.seed, ID: actionStream}, clock.Node, out.Alpha, out.Beta))
	if err := s.Err(); err != nil {
		return nil, err
	}
	step, err := batch.Step(action.Node)
	if err != nil {
		return nil, err
	}

	// The value of the observation before any reset is the next step's own value, unless the rollout ends here or
	// the episode is truncated. Only then does the CPU run the network a second time.
	row := clock.Mod(t.config.PPO.RolloutSteps).Int()
	bootstraps := row.Equal(t.config.PPO.RolloutSteps - 1).Or(s.Wrap(step.Truncated).Fold(graph.Or, 0))
	finalValue := s.Wrap(t.forward(s, model, step.Final).Value).Where(bootstraps, 0)

	writes := t.storage.append(s, row, transition{
		glimpse:    glimpse,
		action:     action.Node,
		logProb:    logProb(s, out, action.Node).Node,
		reward:     s.Wrap(step.Reward).Mul(t.config.PPO.RewardScale).Node,
		value:      out.Value,
		finalValue: finalValue.Node,
		terminated: step.Terminated,
		truncated:  step.Truncated,
	})

	totals := t.tally(s, step)
	return t.compile(s, slices.Concat(writes, expr.Nodes(totals, clock.Assign(clock.Add(1))), step.Writes), graph.Strict())
}

// tally returns the write that adds a step to the rollout's totals. The environment counts the endings itself.
func (t *Trainer) tally(s *expr.Scope, step *env.Step) expr.X {
	ends := s.Wrap(step.Terminated).Or(s.Wrap(step.Truncated))
	ofEnded := func(n *G.Node) expr.X { return s.Wrap(n).Float().Where(ends, 0) }
	parts := []total{
		{"reward", s.Wrap(step.Reward)},
		{"episode_return", ofEnded(step.Return)}, {"episode_steps", ofEnded(step.Steps)}, {"episode_length_mm", ofEnded(step.LengthMM)},
	}
	t.termNames, t.termMeans = slices.Sorted(maps.Keys(step.Terms)), make([]float64, len(step.Terms))
	for _, name := range t.termNames {
		parts = append(parts, total{"reward_" + name, s.Wrap(step.Terms[name])})
	}
	return t.rolloutTotals.add(s, t.env.Lanes(), parts...)
}

func (t *Trainer) forward(s *expr.Scope, model *agent.Model, g env.Glimpse) agent.Outputs {
	out, err := model.Forward(s.Of(t.env.Observe(g, t.policy.Scaling)).Node)
	s.Check(err)
	return out
}

func logProb(s *expr.Scope, out agent.Outputs, action *G.Node) expr.X {
	return s.Of(ops.BetaLogProb(out.Alpha, out.Beta, action)).Sum(1)
}
