package train_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/train"
)

// A recall shows a random bit in the first of an episode's three steps, and pays 1 for that bit as the action of the last.
type recall struct{ lanes int }

func (recall) Observe(_ *expr.Scope, r env.Record) env.Observation {
	return env.Observation{Array: r[0]}
}

func (e recall) Step(s *expr.Scope, act func(env.Record) expr.X) env.Transition {
	clock := s.State("clock", new(G.I64))
	bit := s.Of(ops.Uniform(ops.Stream{}, clock.Div(3).Node, e.lanes, 1)).Column(0).Less(0.5).Int()
	phase := clock.Mod(3).Int().Broadcast(e.lanes)
	seen := env.Record{s.Stack(bit.Mul(2).Sub(1).Where(phase.Equal(0), 0), phase).Float()}
	last := phase.Equal(2)
	right := act(seen).Equal(bit).And(last).Float()
	clock.Assign(clock.Add(1))
	return env.Transition{
		Reward: right, Terminated: last, Truncated: s.Number(tensor.Bool, 0).Broadcast(e.lanes),
		Final: env.Record{s.Stack(phase.Mul(0), phase.Add(1)).Float()}, Info: map[string]expr.X{"last": last.Float()},
	}
}

func recallNetwork(t *testing.T, remembers, hasCritic bool) *agent.Network {
	network, err := agent.New(func(b *agent.Builder, in env.Observation) (heads agent.Heads) {
		x := b.Dense("in", in.Array, 16).Map(graph.Tanh)
		if remembers {
			x = b.GRU("memory", x, 16)
		}
		if heads.Policy = b.CategoricalHead("policy", x, 2); hasCritic {
			heads.Value = b.ValueHead("value", x)
		}
		return heads
	}, env.Space{Array: []int{2}}, 0)
	require.NoError(t, err)
	return network
}

func recallRecipe() train.Recipe {
	r := train.Recipe{PPO: train.DefaultConfig().PPO, Steps: 60 * 64 * 8}
	r.Envs, r.RolloutSteps, r.Minibatch, r.RewardScale, r.LearningRate = 64, 8, 128, 1, 5e-3 // episodes straddle rollouts
	return r
}

func TestOnlyARecurrentNetworkLearnsToRecall(t *testing.T) {
	for remembers, want := range map[bool]float64{true: 1, false: 0.5} {
		learner, err := train.NewLearner(recall{64}, recallNetwork(t, remembers, true), recallRecipe(), train.Options{})
		require.NoError(t, err)
		defer learner.Close()
		var m train.Metrics
		for range 60 {
			m, err = learner.Iterate(t.Context())
			require.NoError(t, err)
		}
		assert.InDelta(t, want, m.EpisodeReturn, 0.1)
		assert.Equal(t, 3.0, m.EpisodeSteps)
		assert.Equal(t, 3*64, m.Episodes, "steps 473, 476 and 479 end one")
		assert.Equal(t, map[string]float64{"last": 3.0 / 8}, learner.Info())
	}
}

func TestALearnerNamesWhatDoesNotFit(t *testing.T) {
	_, err := train.NewLearner(recall{64}, recallNetwork(t, false, false), recallRecipe(), train.Options{})
	assert.ErrorContains(t, err, "no critic")
	_, err = train.NewLearner(recall{32}, recallNetwork(t, false, true), recallRecipe(), train.Options{})
	assert.ErrorContains(t, err, "Reward must be float32 of shape (64)")
	r := recallRecipe()
	r.Minibatch = 4
	_, err = train.NewLearner(recall{64}, recallNetwork(t, true, true), r, train.Options{})
	assert.ErrorContains(t, err, "multiple of rollout_steps")
}
