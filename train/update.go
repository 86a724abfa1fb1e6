package train

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// compileUpdate builds the program for one minibatch.
func (t *Trainer) compileUpdate() (*graph.Program, error) {
	p, s := t.config.PPO, expr.In(G.NewGraph())
	model := t.policy.Network.Nodes(s.Graph)
	for _, p := range model.Parameters {
		t.weights = append(t.weights, p.Value())
	}
	clock := s.State("update clock", &t.updateClock)

	// Estimating them again for every minibatch costs microseconds, and saves a third program.
	all := t.storage.nodes(s)
	advantages := s.Of(ops.Advantages(ops.Transitions{
		Rewards: all.reward, Values: all.value, NextValues: t.storage.nextValues(s, all).Node,
		Terminated: all.terminated, Truncated: all.truncated,
	}, float32(p.Gamma), float32(p.Lambda)))

	rows := t.minibatchRows(s, clock)
	glimpse := all.glimpse
	for _, part := range glimpse.Parts() {
		*part = take(s.Wrap(*part), rows).Node
	}
	b := minibatch{action: take(s.Wrap(all.action), rows), oldLogProb: take(s.Wrap(all.logProb), rows), advantage: take(advantages, rows)}
	b.returns = b.advantage.Add(take(s.Wrap(all.value), rows))
	l := p.loss(s, t.share, t.forward(s, model, glimpse), b)

	done := clock.Div(p.Epochs * p.minibatches()).Float().Div(t.config.iterations()).Min(1)
	rate := done.Mul(1 - p.FinalRateShare).RSub(1).Mul(p.LearningRate)
	write, norm := p.descend(s, t.group, l.total, model.Parameters, rate)

	totals := t.updateTotals.add(s, t.share.minibatch,
		total{"policy_loss", l.policy}, total{"value_loss", l.value}, total{"entropy", l.entropy},
		total{"divergence", l.divergence}, total{"old_divergence", l.oldDivergence}, total{"clipped_share", l.clipped},
		total{"grad_norm", norm}, total{"learning_rate", rate},
		total{"advantage", b.advantage}, total{"advantage_squared", b.advantage.Square()},
		total{"returns", b.returns}, total{"returns_squared", b.returns.Square()})
	writes := expr.Nodes(write, totals, clock.Assign(clock.Add(1)))
	if t.group.Size() > 1 {
		return t.compile(s, writes) // Strict would forbid the exchanges
	}
	return t.compile(s, writes, graph.Strict())
}

// minibatchRows returns the next stretch of the current epoch's permutation of this rank's transitions.
func (t *Trainer) minibatchRows(s *expr.Scope, clock expr.X) expr.X {
	p := t.config.PPO
	places := count(s, "minibatch offsets", t.share.minibatch).Add(clock.Mod(p.minibatches()).Int().Mul(t.share.minibatch))
	stream := ops.Stream{Seed: t.seed, ID: shuffleStream}
	return s.Of(ops.Shuffle(stream, clock.Div(p.minibatches()).Node, places.Node, t.envs*p.RolloutSteps))
}
