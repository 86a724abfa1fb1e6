package agent

import (
	"fmt"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

func small(b *Builder, in env.Observation) Heads {
	x := b.Conv3D("actor.0", in.Array, Conv{Channels: 16, Kernel: 2, Stride: 2}).Map(graph.ReLU)
	x = b.Dense("actor.3", b.Join(x, in.Vector), 128).Map(graph.ReLU)
	x = b.Dense("actor.5", x, 128).Map(graph.ReLU)
	return Heads{b.BetaHead("actor.7", x, 3), b.ValueHead("critic.0", x)}
}

func gru(b *Builder, in env.Observation) Heads {
	x := b.Conv3D("actor.0", in.Array, Conv{Channels: 16, Kernel: 2, Stride: 2}).Map(graph.ReLU)
	x = b.Dense("actor.3", b.Join(x, in.Vector), 128).Map(graph.ReLU)
	x = x.Add(b.GRU("actor.5", x, 128)) // with the sum, what it sees now need not pass the gates
	return Heads{b.BetaHead("actor.6", x, 3), b.ValueHead("critic.0", x)}
}

func deep(b *Builder, in env.Observation) Heads {
	x := b.Conv3D("actor.0", in.Array, Conv{Channels: 32, Kernel: 2, Stride: 2}).Map(graph.ReLU)
	x = b.Conv3D("actor.2", x, Conv{Channels: 32, Kernel: 3}).Map(graph.ReLU)
	x = b.Dense("actor.5", b.Join(x, in.Vector), 192).Map(graph.ReLU)
	x = b.Dense("actor.7", x, 192).Map(graph.ReLU)
	return Heads{b.BetaHead("actor.9", x, 3), b.ValueHead("critic.0", x)}
}

func strided(b *Builder, in env.Observation) Heads {
	x := in.Array
	for i, channels := range []int{16, 32, 64} {
		x = b.Conv3D(fmt.Sprint("actor.", 2*i), x, Conv{Channels: channels, Kernel: 3, Stride: 2, Pad: 1}).Map(graph.ReLU)
	}
	x = b.Dense("actor.7", b.Join(x, in.Vector), 256).Map(graph.ReLU)
	return Heads{b.BetaHead("actor.9", x, 3), b.ValueHead("critic.0", x)}
}

func navigator(b *Builder, in env.Observation) Heads {
	trunk := func(prefix string) expr.X {
		x := in.Array
		for i, channels := range []int{16, 32, 64} {
			name := func(layer int) string { return fmt.Sprint(prefix, 4*i+layer) }
			x = b.Conv3D(name(0), x, Conv{Channels: channels, Kernel: 3, Stride: 1, Pad: 1, NoBias: true})
			x = b.GroupNorm(name(1), x, channels/2).Map(graph.GELU)
			x = b.Conv3D(name(3), x, Conv{Channels: channels, Kernel: 2, Stride: 2, NoBias: true})
		}
		return b.Dense(prefix+"13", b.Join(x, in.Vector), 512).Map(graph.GELU)
	}
	policy := softplusPair(b.Linear("actor.15", trunk("actor."), 6, policyGain))
	return Heads{policy, b.ValueHead("critic.15", trunk("critic."))}
}

// softplusPair is the head of the published trainer.
func softplusPair(logits expr.X) Beta {
	both := logits.Map(graph.Softplus).Add(1.001).Min(100)
	return Beta{Alpha: both.Columns(0, 3), Beta: both.Columns(3, 6), logits: logits}
}
