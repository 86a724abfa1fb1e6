package train

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A minibatch is what the loss compares a network's outputs with.
type minibatch struct {
	action, oldLogProb, advantage, returns expr.X
}

// losses are the total and its parts, as scalars, and for each sample three measures of how far the policy has moved.
type losses struct {
	total, policy, value, entropy      expr.X
	divergence, oldDivergence, clipped expr.X
}

// loss is of one rank's part of a minibatch. The ranks' totals add up to the loss of the whole.
func (p PPO) loss(s *expr.Scope, own share, out agent.Outputs, b minibatch) (l losses) {
	advantage := p.standardise(s, own.group, b.advantage)
	logRatio := out.Policy.LogProb(b.action).Sub(b.oldLogProb)
	ratio := logRatio.Map(graph.Exp)
	l.policy = ratio.Mul(advantage).Min(ratio.Clamp(1-p.Clip, 1+p.Clip).Mul(advantage)).Mean().Map(graph.Neg)
	l.value = s.Wrap(out.Value).Sub(b.returns).Square().Mean()
	l.entropy = out.Policy.Entropy().Mean()
	l.total = l.policy.Add(l.value.Mul(p.ValueWeight))
	if p.EntropyWeight > 0 {
		l.total = l.total.Sub(l.entropy.Mul(p.EntropyWeight))
	}
	if own.minibatch < p.Minibatch {
		l.total = l.total.Mul(float64(own.minibatch) / float64(p.Minibatch))
	}

	l.divergence = ratio.Sub(1).Sub(logRatio)
	l.oldDivergence = logRatio.Map(graph.Neg)
	l.clipped = ratio.Sub(1).Map(graph.Abs).Greater(p.Clip).Float()
	return l
}

// standardise gives x a mean of 0 and a deviation of 1 over the whole minibatch.
func (p PPO) standardise(s *expr.Scope, group *cluster.Group, x expr.X) expr.X {
	const least = 1e-8
	if group.Size() == 1 {
		centred := x.Sub(x.Mean())
		return centred.Div(centred.Square().Total().Div(p.Minibatch - 1).Map(graph.Sqrt).Add(least))
	}
	// Both moments go in one exchange, and their difference then needs float64.
	wide := x.Cast(tensor.Float64)
	sums, err := group.Sum(wide.Total().Node, wide.Square().Total().Node)
	if s.Check(err); s.Err() != nil {
		return x
	}
	mean := s.Wrap(sums[0]).Div(p.Minibatch)
	variance := s.Wrap(sums[1]).Sub(mean.Square().Mul(p.Minibatch)).Max(0).Div(p.Minibatch - 1)
	return x.Sub(mean.Float()).Div(variance.Float().Map(graph.Sqrt).Add(least))
}

// descend adds one clipped step of AdamW down the sum of the ranks' losses. It returns the write and the gradients' norm.
func (p PPO) descend(s *expr.Scope, group *cluster.Group, loss expr.X, parameters []*G.Node, learningRate expr.X) (write, norm expr.X) {
	if s.Err() != nil {
		return loss, loss
	}
	gradients, err := graph.Grad(loss.Node, parameters...)
	s.Check(err)
	gradients, err = group.Sum(gradients...)
	s.Check(err)
	factor, size, err := ops.ClipGradients(gradients, float32(p.MaxGradNorm))
	s.Check(err)
	optimiser := &ops.AdamW{
		Beta1: float32(p.AdamBeta1), Beta2: float32(p.AdamBeta2), Epsilon: float32(p.AdamEpsilon), WeightDecay: float32(p.WeightDecay),
	}
	return s.Of(optimiser.Step(parameters, gradients, learningRate.Node, factor)), s.Wrap(size)
}
