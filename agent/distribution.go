package agent

import (
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A Distribution is a policy's choice of action for each row of a batch.
type Distribution interface {
	// Sample draws actions. The clock is an int64 scalar that differs from one step to the next.
	Sample(stream ops.Stream, clock expr.X) expr.X
	// LogProb returns (N) float32.
	LogProb(actions expr.X) expr.X
	// Entropy returns (N) float32.
	Entropy() expr.X
	// Greedy returns the actions to take when not exploring.
	Greedy() expr.X
	// Logits returns what the network's last layer gave, which benchmarks and comparisons read.
	Logits() expr.X
}

// Beta is an independent Beta distribution over each number of an action, which is (N, numbers) float32 in [0, 1].
type Beta struct {
	Alpha, Beta expr.X
	logits      expr.X
}

// NewBeta takes (N, 2·numbers) logits: of the means, and then of the concentrations. It caps those, since exploration
// otherwise dies early in training.
func NewBeta(logits expr.X) Beta {
	n := 0
	if shape := logits.Shape(); len(shape) == 2 {
		n = shape[1] / 2
	}
	mean := logits.Columns(0, n).Map(graph.Sigmoid)
	concentration := logits.Columns(n, 2*n).Clamp(-3, 1).Map(graph.Exp).Mul(12)
	return Beta{mean.Mul(concentration).Add(1), mean.RSub(1).Mul(concentration).Add(1), logits}
}

// Sample draws actions.
func (d Beta) Sample(stream ops.Stream, clock expr.X) expr.X {
	return d.Alpha.Scope().Of(ops.BetaSample(stream, clock.Node, d.Alpha.Node, d.Beta.Node))
}

// LogProb returns the log-density of each action.
func (d Beta) LogProb(actions expr.X) expr.X {
	return d.Alpha.Scope().Of(ops.BetaLogProb(d.Alpha.Node, d.Beta.Node, actions.Node)).Sum(1)
}

// Entropy returns the differential entropy.
func (d Beta) Entropy() expr.X {
	return d.Alpha.Scope().Of(ops.BetaEntropy(d.Alpha.Node, d.Beta.Node)).Sum(1)
}

// Greedy returns the mean.
func (d Beta) Greedy() expr.X { return d.Alpha.Div(d.Alpha.Add(d.Beta)) }

// Logits returns what [NewBeta] was given, and otherwise no node.
func (d Beta) Logits() expr.X { return d.logits }

// Categorical is a choice of one of several actions, which is (N) int32.
type Categorical struct{ logits, logProbs expr.X }

// NewCategorical takes (N, choices) finite logits.
func NewCategorical(logits expr.X) Categorical { return Categorical{logits, logits.LogSoftmax()} }

// Sample draws actions, as the greatest of the logits with Gumbel noise added.
func (d Categorical) Sample(stream ops.Stream, clock expr.X) expr.X {
	shape := d.logProbs.Shape()
	if len(shape) != 2 {
		return d.logProbs.Column(0) // which is the error
	}
	u := d.logits.Scope().Of(ops.Uniform(stream, clock.Node, shape[0], shape[1]))
	return d.logProbs.Sub(u.Map(graph.Log).Map(graph.Neg).Map(graph.Log)).ArgMax()
}

// LogProb returns the log-probability of each action.
func (d Categorical) LogProb(actions expr.X) expr.X {
	shape := d.logProbs.Shape()
	if len(shape) != 2 {
		return d.logProbs.Column(0)
	}
	return d.logProbs.Where(actions.Expand(1).Equal(d.logits.Scope().Range(shape[1])), 0).Sum(1)
}

// Entropy returns the entropy in nats.
func (d Categorical) Entropy() expr.X {
	return d.logProbs.Map(graph.Exp).Dot(d.logProbs).Map(graph.Neg)
}

// Greedy returns the likeliest actions.
func (d Categorical) Greedy() expr.X { return d.logits.ArgMax() }

// Logits returns what [NewCategorical] was given.
func (d Categorical) Logits() expr.X { return d.logits }
