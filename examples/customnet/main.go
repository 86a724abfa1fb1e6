// Customnet is the clew command line with a network, a channel and a feature of its own, which every command then knows.
//
//	customnet phantom --out cases
//	customnet train cases --config examples/customnet/config.toml --out run
//	customnet eval cases --policy run
package main

import (
	"errors"
	"log"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cmd/cli"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

func main() {
	if err := register(); err != nil {
		log.Fatal(err)
	}
	cli.Main()
}

func register() error {
	return errors.Join(agent.Register("remembering", remembering), env.RegisterChannel("open", open), env.RegisterFeature("pace", pace))
}

// remembering has a GRU, and beside it a recurrent layer of its own: a running mean with a learned rate.
func remembering(b *agent.Builder, in env.Observation) agent.Heads {
	const width = 96
	x := b.Conv3D("patch", in.Array, agent.Conv{Channels: 16, Kernel: 2, Stride: 2}).Map(graph.ReLU)
	x = b.Dense("mix", b.Join(x, in.Vector), width).Map(graph.ReLU)

	rate := b.Weight("rate", nil, width).Map(graph.Sigmoid)
	mean := b.Recur(x, width, func(x, state expr.X) expr.X { return state.Add(x.Sub(state).Mul(rate)) })

	x = b.Dense("top", b.Join(x, mean, b.GRU("memory", x, 32)), width).Map(graph.ReLU)
	return agent.Heads{Policy: b.BetaHead("policy", x, 3), Value: b.ValueHead("value", x)}
}

// open is high where there is neither a wall nor the agent's own path.
var open = env.Channel{Reads: []string{"wall", "path"}, Value: func(_ ops.Window, patches ...expr.X) expr.X {
	return patches[0].RSub(1).Mul(patches[1].RSub(1))
}}

// pace is the length of the last move.
var pace = env.Feature{Size: 1, Value: func(l env.Lanes) expr.X { return l.LastMove.Float().Norm().Div(4).Expand(1) }}
