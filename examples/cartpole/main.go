// Cartpole trains Clew's PPO on another environment. The dynamics are nodes, so they compile into one program with the policy.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/train"
)

func main() {
	learner, err := newLearner(0, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer learner.Close()
	if err := learn(context.Background(), os.Stdout, learner); err != nil {
		log.Fatal(err)
	}
}

func architecture(b *agent.Builder, in env.Observation) agent.Heads {
	trunk := func(name string) expr.X {
		return b.Dense(name+".1", b.Dense(name+".0", in.Array, 32).Map(graph.Tanh), 32).Map(graph.Tanh)
	}
	return agent.Heads{Policy: b.CategoricalHead("actor.2", trunk("actor"), 2), Value: b.ValueHead("critic.2", trunk("critic"))}
}

const lanes, steps = 32, 400_000

// newLearner computes on the CPU if the device is nil.
func newLearner(seed uint64, device graph.Device) (*train.Learner, error) {
	network, err := agent.New(architecture, env.Space{Array: []int{4}}, seed)
	if err != nil {
		return nil, err
	}
	r := train.Recipe{PPO: train.DefaultConfig().PPO, Steps: steps, Seed: seed}
	r.Envs, r.RolloutSteps, r.Epochs, r.Minibatch = lanes, 64, 4, 256
	r.Gamma, r.Lambda, r.RewardScale, r.LearningRate = 0.99, 0.95, 0.02, 2e-3
	return train.NewLearner(newCartPole(lanes), network, r, train.Options{Device: device})
}

func learn(ctx context.Context, w io.Writer, learner *train.Learner) error {
	for i := 0; ; i++ {
		m, err := learner.Iterate(ctx)
		if err != nil || m.Steps >= steps {
			return err
		}
		if i%10 == 0 && m.Episodes > 0 {
			fmt.Fprintf(w, "step %6d: the pole stood for %3.0f of %d steps\n", m.Steps, m.EpisodeSteps, timeLimit)
		}
	}
}
