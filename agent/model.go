package agent

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

// A Model is a network in one graph.
type Model struct {
	// Parameters are the weights, as inputs that share the network's memory.
	Parameters []*G.Node

	network *Network
	nodes   map[*parameter]*G.Node
}

// Nodes puts the network's weights in a graph.
func (n *Network) Nodes(g *G.ExprGraph) *Model {
	m := &Model{network: n, nodes: map[*parameter]*G.Node{}}
	for _, p := range n.parameters {
		m.nodes[p] = graph.Input(g, p.name, tensor.New(tensor.WithShape(p.shape...), tensor.WithBacking(p.data)))
		m.Parameters = append(m.Parameters, m.nodes[p])
	}
	return m
}

// Outputs are what a network makes of a batch of observations.
type Outputs struct {
	Logits      *G.Node // (N, 6), straight from the policy head
	Alpha, Beta *G.Node // (N, 3): the policy
	Mean        *G.Node // (N, 3): the policy's mean, which is the action to track with
	Value       *G.Node // (N): the return that the critic expects
}

// Forward applies the network to observations of (N, channels, D, H, W).
func (m *Model) Forward(observations *G.Node) (Outputs, error) {
	if observations == nil {
		return Outputs{}, errors.New("the observations are nil")
	}
	n, shape := m.network, observations.Shape()
	if want := n.input[:]; len(shape) == 0 || !slices.Equal(shape[1:], want) {
		return Outputs{}, fmt.Errorf("the observations have shape %v, but the network takes a batch of %v", shape, want)
	}

	s := expr.In(observations.Graph())
	run := func(modules []module, x expr.X) expr.X {
		for _, module := range modules {
			x = s.Of(module.layer.apply(x.Node, m.nodes[module.weight], m.nodes[module.bias]))
		}
		return x
	}
	trunk := len(n.architecture.trunk)
	features := run(n.actor[:trunk], s.Wrap(observations))
	logits := run(n.actor[trunk:], features)
	if n.architecture.separateCritic {
		features = s.Wrap(observations)
	}
	alpha, beta := n.architecture.head(logits)
	return Outputs{
		Logits: logits.Node, Alpha: alpha.Node, Beta: beta.Node, Mean: alpha.Div(alpha.Add(beta)).Node,
		Value: run(n.critic, features).Reshape(shape[0]).Node,
	}, s.Err()
}
