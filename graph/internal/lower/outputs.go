package lower

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// wantedNodes returns the nodes that hold their values after a run.
func wantedNodes(g *G.ExprGraph, s Options) ([]*G.Node, error) {
	// The nodes of a subgraph name the whole graph as theirs, so Node.Graph does not tell.
	member := map[*G.Node]bool{}
	for _, n := range g.AllNodes() {
		member[n] = true
	}
	if slices.ContainsFunc(slices.Concat(s.Only, s.Keep), func(n *G.Node) bool { return !member[n] }) {
		return nil, errors.New("a node given to Keep or Only is nil or belongs to another graph")
	}
	if s.Only != nil {
		return withReads(g, slices.Concat(s.Only, s.Keep)), nil
	}
	unwanted := func(n *G.Node) bool { return !member[n] || slices.Contains(s.Drop, n) }
	return withReads(g, append(slices.DeleteFunc(defaultOutputs(g), unwanted), s.Keep...)), nil
}

// withReads adds the G.Read of each wanted node, and the node of each wanted G.Read. The two share their memory.
func withReads(g *G.ExprGraph, wanted []*G.Node) []*G.Node {
	for _, n := range g.AllNodes() {
		if node.ReadTarget(n.Op()) == nil {
			continue
		}
		if read := node.Children(n)[0]; slices.Contains(wanted, n) || slices.Contains(wanted, read) {
			wanted = append(wanted, n, read)
		}
	}
	return wanted
}

// defaultOutputs returns the graph's roots, the gradients of its inputs, and the costs those were taken of.
// ExprGraph.Roots is no help: it is cached, and its order changes from run to run.
func defaultOutputs(g *G.ExprGraph) []*G.Node {
	nodes := g.AllNodes()
	used := map[*G.Node]bool{}
	for _, n := range nodes {
		for _, child := range node.Children(n) {
			used[child] = used[child] || node.ReadTarget(n.Op()) == nil
		}
	}
	var outputs []*G.Node
	gradients := gradientsOf(g)
	for _, n := range nodes {
		switch {
		case n.Op() == nil:
			outputs = append(outputs, gradients[n]...)
		case !used[n] && !node.IsLeftoverGradient(n), slices.ContainsFunc(gradients[n], isSeed):
			outputs = append(outputs, n)
		}
	}
	return outputs
}

// gradientOutputs returns what Node.Grad gives for each input of which one gradient is wanted.
//
// A G.Solver scales a gradient and then clears it, in place, so each input's needs memory of its own. Gorgonia
// gives both terms of a sum one gradient, which can even be its package-level constant 1.
func (l *lowering) gradientOutputs(g *G.ExprGraph, wanted []*G.Node, outputs []plan.Output) []plan.Output {
	var gradients []plan.Output
	all := gradientsOf(g)
	for _, a := range l.inputs {
		own := slices.DeleteFunc(all[a.Input], func(n *G.Node) bool { return !slices.Contains(wanted, n) })
		if len(own) != 1 {
			continue
		}
		node := own[0]
		v := l.values[node]
		if i := slices.IndexFunc(outputs, func(o plan.Output) bool { return o.Node == node }); i >= 0 {
			v = outputs[i].Value
		}
		shares := func(o plan.Output) bool { return o.Node != node && o.Value.Overlaps(v) }
		if !v.Array.InArena() || slices.ContainsFunc(outputs, shares) || slices.ContainsFunc(gradients, shares) {
			copier := l.builder.Copier(node, v)
			l.builder.Steps = append(l.builder.Steps, copier)
			v = plan.Costing(plan.ViewOf(copier.Out[0], v.Shape), plan.ResultCopy, "a solver changes a gradient in place, and this one is shared")
		}
		if v.Size() == a.Size {
			v = l.builder.Reshape(v, a.Input.Shape()...)
		}
		gradients = append(gradients, plan.Output{Node: a.Input, Value: v, Gradient: true})
	}
	return gradients
}
