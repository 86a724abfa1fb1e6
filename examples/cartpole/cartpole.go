package main

import (
	"math"
	"math/rand/v2"

	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// The constants of Barto, Sutton and Anderson (1983), in SI units, with the time limit that is usual today.
const (
	gravity, cartMass, poleMass, halfPole = 9.8, 1.0, 0.1, 0.5
	push, tick                            = 10.0, 0.02
	trackEnd, fallen                      = 2.4, 12 * math.Pi / 180
	startSpread, timeLimit                = 0.05, 500
)

// A cartPole is an env.Environment. Action 0 pushes the cart to the left, and 1 to the right.
type cartPole struct {
	state *tensor.Dense // (lanes, 4): the position, its rate, the angle and its rate
	steps *tensor.Dense // (lanes)
	clock *tensor.Dense // keys the random starts
}

func newCartPole(lanes int) *cartPole {
	state, random := make([]float32, 4*lanes), rand.New(rand.NewPCG(0, 0))
	for i := range state {
		state[i] = startSpread * (2*random.Float32() - 1)
	}
	return &cartPole{
		state: tensor.New(tensor.WithShape(lanes, 4), tensor.WithBacking(state)),
		steps: tensor.New(tensor.WithShape(lanes), tensor.Of(tensor.Int32)),
		clock: tensor.New(tensor.FromScalar(int64(0))),
	}
}

func (c *cartPole) Observe(_ *expr.Scope, r env.Record) env.Observation {
	return env.Observation{Array: r[0]}
}

func (c *cartPole) Step(s *expr.Scope, act func(env.Record) expr.X) env.Transition {
	state, steps, clock := s.State("cart-pole", c.state), s.State("steps", c.steps), s.State("clock", c.clock)
	force := act(env.Record{state}).Float().Mul(2).Sub(1).Mul(push)

	speed, angle, spin := state.Column(1), state.Column(2), state.Column(3)
	sin, cos := angle.Map(graph.Sin), angle.Map(graph.Cos)
	const mass = cartMass + poleMass
	shove := force.Add(spin.Square().Mul(sin).Mul(poleMass * halfPole)).Div(mass)
	spinUp := sin.Mul(gravity).Sub(cos.Mul(shove)).Div(cos.Square().Mul(poleMass / mass).RSub(4.0 / 3).Mul(halfPole))
	speedUp := shove.Sub(spinUp.Mul(cos).Mul(poleMass * halfPole / mass))
	next := state.Add(s.Stack(speed, speedUp, spin, spinUp).Mul(tick))

	lanes := c.steps.Size()
	terminated := next.Column(0).Map(graph.Abs).Greater(trackEnd).Or(next.Column(2).Map(graph.Abs).Greater(fallen))
	truncated := steps.Add(1).AtLeast(timeLimit).And(terminated.Not())
	ended := terminated.Or(truncated)
	starts := s.Of(ops.Uniform(ops.Stream{}, clock.Node, lanes, 4)).Mul(2).Sub(1).Mul(startSpread)
	state.Assign(starts.Where(ended.Expand(1), next))
	steps.Assign(steps.Add(1).MaskedFill(ended, 0))
	clock.Assign(clock.Add(1))
	return env.Transition{Reward: s.Number(tensor.Float32, 1).Broadcast(lanes), Terminated: terminated, Truncated: truncated, Final: env.Record{next}}
}
