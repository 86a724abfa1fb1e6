package benchmark

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

// flops counts the useful arithmetic of a pass through a network: that of its products and convolutions, two
// operations for each multiply-add, with taps on the padding included.
type flops struct{ forward, forwardBackward int }

// addLayer counts a layer in which each of its weights is used the given number of times. The backward pass
// costs as much again for the weights' gradient, and again for the input's, which a first layer does not need.
func (f *flops) addLayer(weights, uses int, first bool) {
	pass, passes := 2*weights*uses, 3
	if first {
		passes = 2
	}
	f.forward += pass
	f.forwardBackward += passes * pass
}

// networkFLOPs counts one observation's pass through the actor, and through the critic too if asked.
func networkFLOPs(network *agent.Network, patch [3]int, withCritic bool) (f flops, _ error) {
	g := G.NewGraph()
	model := network.Nodes(g)
	observation := graph.Input(g, "observation", tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(1, channels, patch[0], patch[1], patch[2])))
	s := expr.In(g)
	out := firstStep(s, network, model, s.Wrap(observation))
	if err := s.Err(); err != nil {
		return f, err
	}
	roots := G.Nodes{out.Logits}
	if withCritic {
		roots = append(roots, out.Value)
	}
	for _, layer := range g.ExactSubgraphRoots(roots...).AllNodes() {
		for _, p := range model.Parameters {
			// A weight is (outputs, inputs, taps...), and is used once at each place in the output.
			if shape := p.Shape(); len(shape) > 1 && g.HasEdgeFromTo(layer.ID(), p.ID()) {
				f.addLayer(shape.TotalSize(), layer.Shape().TotalSize()/shape[0], g.HasEdgeFromTo(layer.ID(), observation.ID()))
			}
		}
	}
	return f, nil
}
