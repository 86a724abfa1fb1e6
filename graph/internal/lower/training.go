package lower

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// Dropout and BatchNorm hold things that the graph does not show: a mode, a source of random numbers, running
// statistics. Each becomes an input of the program, in a graph of its own. Both modes are compiled, and a Select on the
// mode picks one, so the CPU skips the other.

// A pullback takes the gradient of a node's value to that of its input.
type pullback func(dy plan.Value) plan.Value

// SetTraining sets the mode of every op that has one. It leaves a BatchNorm's statistics, which the op's own method clears.
func SetTraining(g *G.ExprGraph, training bool) error {
	for _, n := range g.AllNodes() {
		if flag := node.TrainingFlag(n.Op()); flag != nil {
			*flag = training
		} else if op, ok := n.Op().(G.TrainModeOp); ok && node.Decode(n.Op()).Name != "batchnormDiffOp" {
			if err := op.SetTraining(training); err != nil {
				return fmt.Errorf("%s: %w", node.Describe(n), err)
			}
		}
	}
	return nil
}

// lowerTraining lowers a Dropout, a BatchNorm or the backward op of either, and reports whether n is one.
func (l *lowering) lowerTraining(n *G.Node, children []*G.Node, in []plan.Value) (v plan.Value, ok bool) {
	b := l.builder
	switch op := node.Decode(n.Op()); op.Name {
	case "dropoutOp":
		l.pullbacks[n] = l.dropout(n, op.Probability(), in[0])
		return l.pullbacks[n](in[0]), true
	case "BatchNormOp":
		v, l.pullbacks[n] = l.batchNorm(n, op.Momentum(), op.Epsilon(), in[0])
		return b.Reshape(v, n.Shape()...), true
	case "dropoutDiffOp", "batchnormDiffOp":
		back := l.pullbacks[forwardOf(n, children)]
		b.Check(back != nil, "its forward op is missing: take gradients with graph.Grad")
		return b.Reshape(back(in[len(in)-1]), n.Shape()...), true
	}
	return plan.Value{}, false
}

// hidden makes an input of something that n's op holds.
func (l *lowering) hidden(n *G.Node, what string, value G.Value) plan.Value {
	if l.own == nil {
		l.own = G.NewGraph()
	}
	return l.input(node.Input(l.own, what+" of "+node.Name(n), value))
}

// mode returns whether n's op is training. It is a copy, made before each call: cgo takes no pointer into the op.
func (l *lowering) mode(n *G.Node) plan.Value {
	flag, training := node.TrainingFlag(n.Op()), G.NewB(false)
	l.refresh = append(l.refresh, func() error { *training = G.B(*flag); return nil })
	return l.hidden(n, "mode", training)
}

// dropout draws a mask, and returns the function that applies it: to the input and to the gradient alike.
// Gorgonia's own backward op divides by the wrong probability, and takes every zero as dropped.
func (l *lowering) dropout(n *G.Node, probability float64, x plan.Value) pullback {
	b, dtype := l.builder, x.Dtype()
	b.Check(elementwise.KindOf(dtype).IsFloat(), "dropout is not defined on %v", dtype)
	b.Check(0 <= probability && probability <= 1, "its probability is %v, want one from 0 to 1", probability)
	b.Check(uint64(x.Size()) <= 1<<34, "shape %v is too large for one mask", x.Shape)
	if probability == 0 {
		return func(v plan.Value) plan.Value { return v }
	}
	training, count := l.mode(n), l.hidden(n, "draws", G.NewI64(0))
	k := plan.Dropout{Seed: l.options.Seed, Stream: uint32(n.ID()), Threshold: uint64(probability * (1 << 32)), Size: x.Size()}
	kept := b.CallOne(k, tensor.Bool, x.Shape, count)
	b.Assign(count, b.Map(elementwise.Add, count, b.Cast(training, tensor.Int64)))
	return func(v plan.Value) plan.Value {
		v = b.Reshape(v, x.Shape...)
		scaled := b.Map(elementwise.Mul, v, b.Scalar(dtype, 1/(1-probability)))
		return b.Map(elementwise.Select, training, b.Map(elementwise.Select, kept, scaled, b.Scalar(dtype, 0)), v)
	}
}

// statistics holds the latest versions of a BatchNorm's running mean and variance, of shape (C).
type statistics struct{ mean, variance plan.Value }

// statisticsOf returns those of n's op, which several nodes may share.
func (l *lowering) statisticsOf(n *G.Node) *statistics {
	op := n.Op().(*G.BatchNormOp)
	if l.statistics[op] == nil {
		mean, variance := op.Stats()
		if *node.TrainingFlag(op) && allZero(mean) && allZero(variance) {
			// It is new. Gorgonia's machines start the variance at 1 too.
			err := op.Reset()
			l.builder.Check(err == nil, "%v", err)
		}
		l.statistics[op] = &statistics{l.hidden(n, "running mean", mean), l.hidden(n, "running variance", variance)}
	}
	return l.statistics[op]
}

func allZero(v G.Value) bool {
	data, _ := node.Bytes(v)
	return !slices.ContainsFunc(data, func(b byte) bool { return b != 0 })
}

// batchNorm standardises each channel of x, which is (N, C, ...). Gorgonia scales and shifts in nodes of their own.
func (l *lowering) batchNorm(n *G.Node, momentum, epsilon float64, x plan.Value) (plan.Value, pullback) {
	b, dtype := l.builder, x.Dtype()
	b.Check(elementwise.KindOf(dtype).IsFloat() && len(x.Shape) >= 2, "it takes floats of shape (N, C, ...), not %v of shape %v", dtype, x.Shape)
	channels := x.Shape[1]
	x = b.Reshape(x, x.Shape[0], channels, plan.Size(x.Shape[2:]))
	samples := float64(x.Size() / channels)
	training, running := l.mode(n), l.statisticsOf(n)

	times := func(v plan.Value, factor float64) plan.Value {
		return b.Map(elementwise.Mul, v, b.Scalar(dtype, factor))
	}
	minus := func(v, perChannel plan.Value) plan.Value {
		return b.Map(elementwise.Sub, v, b.Reshape(perChannel, channels, 1))
	}
	scaled := func(v, perChannel plan.Value) plan.Value {
		return b.Map(elementwise.Mul, v, b.Reshape(perChannel, channels, 1))
	}
	inTraining := func(v, otherwise plan.Value) plan.Value { return b.Map(elementwise.Select, training, v, otherwise) }
	meanOf := func(v plan.Value) plan.Value {
		return b.Map(elementwise.Div, b.Reduce(elementwise.Add, v, 0, 2), b.Scalar(dtype, samples))
	}
	updated := func(old, latest plan.Value) plan.Value {
		return b.Assign(old, inTraining(b.Map(elementwise.Add, times(latest, momentum), times(old, 1-momentum)), old))
	}

	mean := inTraining(meanOf(x), running.mean)
	centred := minus(x, mean)
	variance := inTraining(meanOf(b.Map(elementwise.Mul, centred, centred)), running.variance)
	inverse := lowerUnary(b, "invSqrt", b.Map(elementwise.Add, variance, b.Scalar(dtype, epsilon)))
	y := scaled(centred, inverse)
	running.mean = updated(running.mean, mean)
	running.variance = updated(running.variance, times(variance, samples/max(samples-1, 1)))

	return y, func(dy plan.Value) plan.Value {
		// In training the statistics depend on x, which gives two more terms.
		dy, zero := b.Reshape(dy, x.Shape...), b.Scalar(dtype, 0)
		throughMean, throughVariance := inTraining(meanOf(dy), zero), inTraining(meanOf(b.Map(elementwise.Mul, dy, y)), zero)
		return scaled(b.Map(elementwise.Sub, minus(dy, throughMean), scaled(y, throughVariance)), inverse)
	}
}
