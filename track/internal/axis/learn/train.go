package main

import (
	"context"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track/internal/axis"
)

// lossOf returns, for a cell, the cross-entropy of the closenesses and the squared error of the heading and the radius.
func lossOf(y, targets, weights expr.X) expr.X {
	const perError = 6
	logits := y.Slice(1, 0, axis.HeadingAt)
	errors := y.Slice(1, axis.HeadingAt, axis.Outputs).Sub(targets.Slice(1, axis.HeadingAt, axis.Outputs))
	entropy := logits.Map(graph.Softplus).Sub(logits.Mul(targets.Slice(1, 0, axis.HeadingAt)))
	return entropy.Sum(1).Add(errors.Square().Sum(1).Mul(weights).Mul(perError)).Mean()
}

// train calls report with the mean loss now and then, and at the end, when the network's weights are on the host.
func (r recipe) train(ctx context.Context, device graph.Device, network *axis.Network, examples []*example, report func(step int, loss float64) error) error {
	s, half := expr.In(G.NewGraph()), r.side/2
	array := func(name string, shape ...int) (expr.X, func(sample int) []float32) {
		size := tensor.Shape(shape).TotalSize()
		data := make([]float32, r.batch*size)
		x := s.Input(name, tensor.New(tensor.WithShape(append([]int{r.batch}, shape...)...), tensor.WithBacking(data)))
		return x, func(sample int) []float32 { return data[sample*size:][:size] }
	}
	x, input := array("input", axis.Inputs, r.side, r.side, r.side)
	targets, targetsOf := array("targets", axis.Outputs, half, half, half)
	weights, weightsOf := array("weights", half, half, half)
	y, parameters := network.Apply(s, x)
	loss := lossOf(y, targets, weights)
	if err := s.Err(); err != nil {
		return err
	}

	gradients, err := graph.Grad(loss.Node, parameters...)
	s.Check(err)
	factor, _, err := ops.ClipGradients(gradients, 1)
	s.Check(err)
	var rate, lossSum G.F32
	optimiser := &ops.AdamW{Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8, WeightDecay: 0.02}
	descend, sum := s.Of(optimiser.Step(parameters, gradients, s.Input("rate", &rate).Node, factor)), s.State("loss", &lossSum)
	writes := expr.Nodes(descend, sum.Assign(sum.Add(loss)))
	if err := s.Err(); err != nil {
		return err
	}
	program, err := graph.Compile(s.Graph, graph.On(device), graph.Only(writes...), graph.Resident())
	if err != nil {
		return err
	}
	defer program.Close()

	const warmUp, reportEvery = 200, 500
	for step, reported := 1, 0; step <= r.steps; step++ {
		parallel.Ranges(r.batch, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				random := rand.New(rand.NewPCG(uint64(step), uint64(i)))
				examples[random.IntN(len(examples))].crop(random, r.side, input(i), targetsOf(i), weightsOf(i))
			}
		})
		rate = G.F32(r.rate * min(float64(step)/warmUp, 1, 1.25*float64(r.steps+1-step)/float64(r.steps)))
		if err := program.Run(ctx, 1); err != nil {
			return err
		}
		if step%reportEvery != 0 && step < r.steps {
			continue
		}
		values := []G.Value{&lossSum}
		for _, p := range parameters {
			values = append(values, p.Value())
		}
		if err := device.Fetch(values...); err != nil {
			return err
		}
		if err := report(step, float64(lossSum)/float64(step-reported)); err != nil {
			return err
		}
		lossSum, reported = 0, step
	}
	return nil
}
