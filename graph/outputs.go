package graph

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"
)

// An output is a value that outlives the run.
type output struct {
	node     *G.Node
	value    Value // contiguous
	gradient bool  // the value is the gradient of node, which is an input
}

// wantedNodes returns the nodes that hold their values after a run.
func wantedNodes(g *G.ExprGraph, s settings) ([]*G.Node, error) {
	// The nodes of a subgraph name the whole graph as theirs, so Node.Graph does not tell.
	member := map[*G.Node]bool{}
	for _, n := range g.AllNodes() {
		member[n] = true
	}
	if slices.ContainsFunc(slices.Concat(s.only, s.keep), func(n *G.Node) bool { return !member[n] }) {
		return nil, errors.New("a node given to Keep or Only is nil or belongs to another graph")
	}
	if s.only != nil {
		return slices.Concat(s.only, s.keep), nil
	}
	unwanted := func(n *G.Node) bool { return !member[n] || slices.Contains(s.drop, n) }
	return append(slices.DeleteFunc(defaultOutputs(g), unwanted), s.keep...), nil
}

// defaultOutputs returns the graph's roots, the gradients of its inputs, and the costs those were taken of.
// ExprGraph.Roots is no help: it is cached, and its order changes from run to run.
func defaultOutputs(g *G.ExprGraph) []*G.Node {
	nodes := g.AllNodes()
	used := map[*G.Node]bool{}
	for _, n := range nodes {
		for _, child := range childrenOf(n) {
			used[child] = used[child] || readTarget(n.Op()) == nil
		}
	}
	var outputs []*G.Node
	gradients := gradientsOf(g)
	for _, n := range nodes {
		switch {
		case n.Op() == nil:
			outputs = append(outputs, gradients[n]...)
		case !used[n] && !isLeftoverGradient(n), slices.ContainsFunc(gradients[n], isSeed):
			outputs = append(outputs, n)
		}
	}
	return outputs
}

// gradientOutputs returns what Node.Grad gives for each input of which one gradient is wanted.
//
// A G.Solver scales a gradient and then clears it, in place, so each input's needs memory of its own. Gorgonia
// gives both terms of a sum one gradient, which can even be its package-level constant 1.
func (l *lowering) gradientOutputs(g *G.ExprGraph, wanted []*G.Node, outputs []output) []output {
	var gradients []output
	all := gradientsOf(g)
	for _, a := range l.inputs {
		own := slices.DeleteFunc(all[a.input], func(n *G.Node) bool { return !slices.Contains(wanted, n) })
		if len(own) != 1 {
			continue
		}
		node := own[0]
		v := l.values[node]
		if i := slices.IndexFunc(outputs, func(o output) bool { return o.node == node }); i >= 0 {
			v = outputs[i].value
		}
		shares := func(o output) bool { return o.node != node && o.value.overlaps(v) }
		if !v.array.inArena() || slices.ContainsFunc(outputs, shares) || slices.ContainsFunc(gradients, shares) {
			copier := l.builder.copier(node, v)
			l.builder.steps = append(l.builder.steps, copier)
			v = costing(viewOf(copier.out[0], v.shape), costResultCopy, "a solver changes a gradient in place, and this one is shared")
		}
		if v.Size() == a.size {
			v = l.builder.Reshape(v, a.input.Shape()...)
		}
		gradients = append(gradients, output{node: a.input, value: v, gradient: true})
	}
	return gradients
}
