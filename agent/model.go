package agent

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

// A Model is a network in one graph.
type Model struct {
	// Parameters are the weights, as inputs that share the network's memory.
	Parameters []*G.Node

	network *Network
}

// Nodes puts the network's weights in a graph.
func (n *Network) Nodes(g *G.ExprGraph) *Model {
	m := &Model{network: n}
	for _, p := range n.parameters {
		m.Parameters = append(m.Parameters, graph.Input(g, p.name, tensor.New(tensor.WithShape(p.shape...), tensor.WithBacking(p.data))))
	}
	return m
}

// Inputs are a batch for a network.
type Inputs struct {
	env.Observation
	// State is a recurrent network's, as (lanes, Footprint.State) float32. If the observation has more rows than that, they
	// are successive steps: first one of every lane, then the next.
	State expr.X
	// Fresh marks the rows that begin an episode, before which the state is cleared. It is (N) bool, or zero for none.
	Fresh expr.X
}

// Outputs are what a network makes of a batch.
type Outputs struct {
	Policy Distribution
	Logits *G.Node // the policy's
	Mean   *G.Node // the policy's greedy action, which is the one to track with
	Value  *G.Node // (N): the return that the critic expects, or nil if there is no critic
	State  *G.Node // a recurrent network's after the last step, and otherwise nil
}

// Forward is Apply for a network that takes nothing but an array, such as patches of (N, channels, D, H, W).
func (m *Model) Forward(observations *G.Node) (Outputs, error) {
	if observations == nil {
		return Outputs{}, errors.New("the observations are nil")
	}
	s := expr.In(observations.Graph())
	return m.Apply(s, Inputs{Observation: env.Observation{Array: s.Wrap(observations)}}), s.Err()
}

// Apply adds the network's nodes for a batch. After an error, which goes to the scope, the outputs are zero.
func (m *Model) Apply(s *expr.Scope, in Inputs) Outputs {
	n := m.network
	if s.Err() == nil {
		s.Check(n.checkInputs(in))
	}
	if s.Err() != nil {
		return Outputs{}
	}
	b := &Builder{Scope: s, memory: recurrence{state: in.State, fresh: in.Fresh}}
	b.weight = func(p parameter) expr.X {
		i := slices.Index(n.parameters, n.parameter(p.name))
		if i < 0 || !slices.Equal(n.parameters[i].shape, p.shape) {
			return s.Of(nil, fmt.Errorf("the architecture asks for a weight %s of shape %v, which it did not for one observation", p.name, p.shape))
		}
		return s.Wrap(m.Parameters[i])
	}
	heads, err := n.build(b, in.Observation)
	if s.Check(err); err != nil {
		return Outputs{}
	}
	out := Outputs{Policy: heads.Policy, Logits: heads.Policy.Logits().Node, Mean: heads.Policy.Greedy().Node, Value: heads.Value.Node}
	if len(b.memory.next) > 0 {
		out.State = s.Concat(1, b.memory.next...).Node
	}
	return out
}

func (n *Network) checkInputs(in Inputs) error {
	shape, state := in.Array.Shape(), in.State.Shape()
	if len(shape) == 0 || !slices.Equal(shape[1:], n.input.Array) {
		return fmt.Errorf("the observations have shape %v, but the network takes a batch of %v", tensor.Shape(shape), n.input.Array)
	}
	if got, want := in.Vector.Shape(), []int{shape[0], n.input.Vector}; (got != nil || want[1] > 0) && !slices.Equal(got, want) {
		return fmt.Errorf("the vector has shape %v, but the network takes %v", got, want)
	}
	if size := n.footprint.State; size > 0 && (len(state) != 2 || state[1] != size || shape[0]%state[0] != 0) {
		return fmt.Errorf("the state has shape %v, but the network is recurrent, and takes %d numbers for each lane", state, size)
	}
	return nil
}
