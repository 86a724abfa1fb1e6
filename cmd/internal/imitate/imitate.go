package main

import (
	"context"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// The learning rate falls from firstRate to nothing, in so many stages.
const firstRate, stages = 1e-3, 100

// imitate makes one update for each step of the lanes. After each stage it reports how far the moves were from the teacher's.
func imitate(ctx context.Context, cases []*volume.Case, config train.Config, steps int, report func(done int, errorVox float64)) (*agent.Policy, error) {
	policy, err := untrained(cases, config)
	if err != nil {
		return nil, err
	}
	t, err := newTeacher(cases)
	if err != nil {
		return nil, err
	}
	device := graph.NewCPU(0)
	defer device.Close()
	// Only a term of the reward is shown a lane's goal. This one pays nothing.
	var move env.Move
	watch := env.Term{Name: "watch", Value: func(m env.Move) (*G.Node, error) {
		s := expr.In(m.Cases.Graph())
		move = m
		return s.Wrap(m.Cases).Float().Mul(0).Node, s.Err()
	}}
	e, err := env.New(cases, config.Default, env.Options{Lanes: config.PPO.Envs, Seed: config.Seed, Device: device, Terms: []env.Term{watch}})
	if err != nil {
		return nil, err
	}
	defer e.Close()

	s := expr.In(G.NewGraph())
	batch, err := e.Nodes(s.Graph)
	if err != nil {
		return nil, err
	}
	glimpse, err := batch.Glimpse()
	if err != nil {
		return nil, err
	}
	model := policy.Network.Nodes(s.Graph)
	out := model.Apply(s, agent.Inputs{Observation: env.Observation{Array: s.Of(e.Observe(glimpse, policy.Scaling))}})
	if err := s.Err(); err != nil {
		return nil, err
	}
	var ticks G.I64
	clock := s.State("clock", &ticks)
	step, err := batch.Step(out.Policy.Sample(ops.Stream{Seed: config.Seed + 1}, clock).Node)
	if err != nil {
		return nil, err
	}

	// A Beta's mean never reaches the longest move.
	longest := policy.Geometry.MaxStepVox
	wanted := t.wants(s, move, s.Wrap(glimpse.Symmetries)).Clamp(-0.95*longest, 0.95*longest)
	squares := s.Wrap(out.Mean).Mul(2).Sub(1).Mul(longest).Sub(wanted).Square().Sum(1)
	var rate, errorSum G.F32
	sum := s.State("error", &errorSum)
	// The loss grows only as the distance where that is large, so at a fork the policy picks a way, and does not steer between them.
	descend := descent(s, squares.Add(1).Map(graph.Sqrt).Mean(), model.Parameters, s.Input("rate", &rate))
	writes := expr.Nodes(descend, clock.Assign(clock.Add(1)), sum.Assign(sum.Add(squares.Map(graph.Sqrt).Mean())))
	if err := s.Err(); err != nil {
		return nil, err
	}
	program, err := graph.Compile(s.Graph, graph.On(device), graph.Only(append(writes, step.Writes...)...), graph.Resident())
	if err != nil {
		return nil, err
	}
	defer program.Close()

	updates := max(steps/e.Lanes()/stages, 1)
	for stage := range stages {
		rate, errorSum = G.F32(firstRate*(1-float64(stage)/stages)), 0
		if err := program.Run(ctx, updates); err != nil {
			return nil, err
		}
		report((stage+1)*updates*e.Lanes(), float64(errorSum)/float64(updates))
	}
	return policy, nil
}

// untrained returns the policy that PPO would begin with, whose channels are standardised.
func untrained(cases []*volume.Case, config train.Config) (*agent.Policy, error) {
	trainer, err := train.New(cases, config, train.Options{})
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	return trainer.Policy()
}

// descent returns a step of Adam on the parameters that the loss depends on.
func descent(s *expr.Scope, loss expr.X, parameters []*G.Node, rate expr.X) expr.X {
	if s.Err() != nil {
		return loss
	}
	used := s.Graph.ExactSubgraphRoots(loss.Node).AllNodes()
	parameters = slices.DeleteFunc(slices.Clone(parameters), func(n *G.Node) bool { return !used.Contains(n) })
	gradients, err := graph.Grad(loss.Node, parameters...)
	s.Check(err)
	factor, _, err := ops.ClipGradients(gradients, 1)
	s.Check(err)
	return s.Of((&ops.AdamW{Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8}).Step(parameters, gradients, rate.Node, factor))
}
