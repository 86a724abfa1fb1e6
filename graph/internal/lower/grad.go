package lower

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// Grad differentiates a cost in a pass of its own, which no earlier or later one disturbs.
func Grad(cost *G.Node, inputs ...*G.Node) ([]*G.Node, error) {
	var gradients []*G.Node
	var err error
	panicked := plan.Try(func() { gradients, err = grad(cost, inputs) })
	if err := errors.Join(panicked, err); err != nil {
		return nil, fmt.Errorf("differentiate: %w", err)
	}
	return gradients, nil
}

func grad(cost *G.Node, inputs []*G.Node) ([]*G.Node, error) {
	switch {
	case cost == nil || cost.Graph() == nil || cost.Type() == nil:
		return nil, errors.New("the cost is nil, or is no value in a graph")
	case !cost.IsScalar() || !elementwise.KindOf(cost.Dtype()).IsFloat():
		return nil, fmt.Errorf("the cost is %v of shape %v, want a float scalar: take its sum or mean", cost.Dtype(), cost.Shape())
	case len(inputs) == 0:
		return nil, errors.New("no input was given")
	}
	for i, n := range inputs {
		if n == nil || n.Op() != nil || n.Graph() != cost.Graph() {
			return nil, fmt.Errorf("node %d is not an input of the cost's graph: give nodes made by graph.Input or G.NewTensor", i)
		}
	}

	// A 1 of its own keeps this gradient's nodes from merging with another's.
	one, err := Apply(Op{Name: "One", Lower: func(b *plan.Builder, in []plan.Value) plan.Value { return b.Scalar(in[0].Dtype(), 1) }}, cost)
	if err != nil {
		return nil, err
	}
	one.Op().(*nodeOp).seed = true

	// Gorgonia passes over any node that has a Deriv. So this pass sees none, and leaves none for a later one.
	nodes := slices.Clone(cost.Graph().AllNodes())
	earlier := make([]*G.Node, len(nodes))
	for i, n := range nodes {
		earlier[i] = n.Deriv()
		node.SetDeriv(n, nil)
	}
	defer func() {
		for i, n := range nodes {
			node.SetDeriv(n, earlier[i])
		}
	}()
	return G.Backpropagate(G.Nodes{cost}, G.Nodes{one}, inputs)
}

// isSeed reports whether n can be the 1 that Grad or G.Grad starts from.
func isSeed(n *G.Node) bool {
	op, ours := n.Op().(*nodeOp)
	return ours && op.seed || node.IsConstant(n.Op())
}

// differentiated reports whether Grad or G.Grad has given n a gradient.
func differentiated(n *G.Node) bool {
	return slices.ContainsFunc(n.Graph().AllNodes(), func(d *G.Node) bool { return slices.Contains(d.DerivOf(), n) })
}

// gradientsOf returns the gradients of each node that has any.
func gradientsOf(g *G.ExprGraph) map[*G.Node][]*G.Node {
	gradients := map[*G.Node][]*G.Node{}
	for _, gradient := range g.AllNodes() {
		for _, n := range gradient.DerivOf() {
			if !slices.Contains(gradients[n], gradient) {
				gradients[n] = append(gradients[n], gradient)
			}
		}
	}
	return gradients
}
