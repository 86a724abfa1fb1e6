package train

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// compileUpdate builds the program for one minibatch.
func (l *Learner) compileUpdate() (*graph.Program, error) {
	p, s := l.ppo, expr.In(G.NewGraph())
	model := l.network.Nodes(s.Graph)
	for _, p := range model.Parameters {
		l.weights = append(l.weights, p.Value())
	}
	clock := s.State("update clock", &l.updateClock)

	// Estimating them again for every minibatch costs microseconds, and saves a third program.
	all := l.storage.nodes(s)
	advantages := s.Of(ops.Advantages(ops.Transitions{
		Rewards: all.reward.Node, Values: all.value.Node, NextValues: l.storage.nextValues(s, all).Node,
		Terminated: all.terminated.Node, Truncated: all.truncated.Node,
	}, float32(p.Gamma), float32(p.Lambda)))

	var in agent.Inputs
	rows := l.shuffled(s, clock, l.minibatch, l.envs*p.RolloutSteps)
	if l.isRecurrent() {
		// A minibatch is all the steps of some lanes: their first, then their second, and so on.
		lanes := l.shuffled(s, clock, l.minibatch/p.RolloutSteps, l.envs)
		rows = s.Range(p.RolloutSteps).Mul(l.envs).Expand(1).Add(lanes).Reshape(l.minibatch)
		in.State, in.Fresh = take(all.state, lanes), take(all.terminated.Or(all.truncated), rows.Sub(l.envs))
	}
	for i, part := range all.record {
		all.record[i] = take(part, rows)
	}
	in.Observation = l.environment.Observe(s, all.record)
	out := model.Apply(s, in)
	if err := s.Err(); err != nil {
		return nil, err
	}
	b := minibatch{action: take(all.action, rows), oldLogProb: take(all.logProb, rows), advantage: take(advantages, rows)}
	b.returns = b.advantage.Add(take(all.value, rows))
	loss := p.loss(s, l.share, out, b)

	done := clock.Div(p.Epochs * p.minibatches()).Float().Div(p.iterationsFor(l.totalSteps)).Min(1)
	rate := done.Mul(1 - p.FinalRateShare).RSub(1).Mul(p.LearningRate)
	write, norm := p.descend(s, l.group, loss.total, model.Parameters, rate)

	totals := l.updateTotals.add(s, l.share.minibatch,
		total{"divergence", loss.divergence}, total{"old_divergence", loss.oldDivergence}, total{"clipped_share", loss.clipped},
		total{"advantage", b.advantage}, total{"advantage_squared", b.advantage.Square()},
		total{"returns", b.returns}, total{"returns_squared", b.returns.Square()},
		total{"policy_loss", loss.policy}, total{"value_loss", loss.value}, total{"entropy", loss.entropy},
		total{"grad_norm", norm}, total{"learning_rate", rate})
	writes := expr.Nodes(write, totals, clock.Assign(clock.Add(1)))
	if l.group.Size() > 1 {
		return l.compile(s, writes) // Strict would forbid the exchanges
	}
	return l.compile(s, writes, graph.Strict())
}

// shuffled returns the next count numbers of the current epoch's permutation of those below n.
func (l *Learner) shuffled(s *expr.Scope, clock expr.X, count, n int) expr.X {
	places := s.Range(count).Add(clock.Mod(l.ppo.minibatches()).Int().Mul(count))
	return s.Of(ops.Shuffle(ops.Stream{Seed: l.seed, ID: shuffleStream}, clock.Div(l.ppo.minibatches()).Node, places.Node, n))
}
