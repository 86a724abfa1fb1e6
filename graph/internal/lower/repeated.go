package lower

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// G.Grad passes over a node that an earlier call gave a gradient, and drops the terms that reach it. It keeps no
// record of its calls, so this file works them out: which costs there were, and which terms each gradient sums.

// An edge is the place of a node among the inputs of a user that passed a term of a gradient on to it.
type edge struct {
	user  *G.Node
	index int
	built bool // false if the call passed over the user too, whose gradient happened to be the right one
}

// An arrival is the edges by which the gradient of one cost reaches a node.
type arrival struct {
	cost  *G.Node
	edges []edge
}

// A lostTerm is a node that a call of G.Grad reached and passed over.
type lostTerm struct {
	node  *G.Node
	edges []edge // from that call
}

// checkRepeatedGrad fails if the program computes a gradient that a repeated G.Grad may have left wrong.
func (l *lowering) checkRepeatedGrad(g *G.ExprGraph) (err error) {
	computed := func(n *G.Node) bool { _, ok := l.values[n]; return ok }
	if panicked := plan.Try(func() {
		for _, lost := range lostTerms(g) {
			var suspects []*G.Node
			for _, n := range reached(lost.node) {
				if n.Op() == nil {
					suspects = append(suspects, n.Deriv())
				}
			}
			if lost.node.Op() == nil {
				// For an input G.Grad returns the first term, which is the whole gradient if there is no other.
				terms := termsOf(lost.edges)
				if len(terms) == 1 && lost.edges[0].built && computed(terms[0]) {
					continue
				}
				suspects = append(suspects, terms...)
			}
			if slices.ContainsFunc(suspects, computed) {
				err = fmt.Errorf("a second G.Grad reached %s, which already had a gradient, and Gorgonia then gives wrong ones: "+
					"call graph.Grad in place of each G.Grad", node.Describe(lost.node))
				return
			}
		}
	}); panicked != nil {
		return panicked
	}
	return err
}

// lostTerms follows each cost down the graph, and checks the nodes that more than one reaches.
func lostTerms(g *G.ExprGraph) (lost []lostTerm) {
	nodes := slices.DeleteFunc(slices.Clone(g.AllNodes()), func(n *G.Node) bool { return n.Deriv() == nil })
	slices.SortFunc(nodes, func(a, b *G.Node) int { return int(b.ID() - a.ID()) })
	arriving := map[*G.Node][]arrival{}
	for _, n := range nodes {
		costs, dropped := settle(n, arriving[n])
		for _, a := range dropped {
			lost = append(lost, lostTerm{n, a.edges})
		}
		for i, child := range differentiableChildren(n) {
			for _, cost := range costs {
				if child != nil {
					arriving[child] = arrive(arriving[child], cost, edge{n, i, cost == costs[0]})
				}
			}
		}
	}
	return lost
}

// arrive adds an edge to a node's arrivals, which stay in the order of the calls.
func arrive(arrivals []arrival, cost *G.Node, e edge) []arrival {
	i := slices.IndexFunc(arrivals, func(a arrival) bool { return a.cost == cost || precedes(cost, a.cost) })
	if i < 0 {
		i = len(arrivals)
	}
	if i == len(arrivals) || arrivals[i].cost != cost {
		arrivals = slices.Insert(arrivals, i, arrival{cost: cost})
	}
	arrivals[i].edges = append(arrivals[i].edges, e)
	return arrivals
}

// settle returns the costs of which n's gradient is the right one, and the arrivals that were passed over.
func settle(n *G.Node, arrivals []arrival) (costs []*G.Node, dropped []arrival) {
	if len(arrivals) == 0 {
		return []*G.Node{n}, nil
	}
	mayBeCost := n.Deriv() == arrivals[0].cost.Deriv()
	if len(arrivals) == 1 && !mayBeCost {
		return []*G.Node{arrivals[0].cost}, nil
	}
	var all []edge
	for _, a := range arrivals {
		if costs == nil && precedes(n, a.cost) {
			costs = []*G.Node{n} // it was a cost before it became part of this one
		}
		all = append(all, a.edges...)
		built := len(slices.DeleteFunc(slices.Clone(a.edges), func(e edge) bool { return !e.built }))
		// Until n has a gradient, a call that wants none here rightly leaves its terms out.
		// After that a call returns only its first term for an input, even if they would add up to the same.
		partial := costs != nil && n.Op() == nil && len(a.edges) > 1 && built > 0
		if !partial && sums(n.Deriv(), termsOf(a.edges)) && !(costs == nil && callBetween(a.cost, n)) {
			costs = append(costs, a.cost)
		} else if costs != nil || built < len(a.edges) {
			dropped = append(dropped, a)
		}
	}
	switch {
	case costs != nil:
		return costs, dropped
	case mayBeCost:
		return []*G.Node{n}, dropped
	case sums(n.Deriv(), termsOf(all)): // one call of G.Backpropagate with several outputs
		return []*G.Node{arrivals[0].cost}, dropped
	}
	return []*G.Node{arrivals[0].cost}, arrivals[1:]
}

// callBetween reports whether another call began after the one for cost, and before n was given the same gradient.
func callBetween(cost, n *G.Node) bool {
	if !precedes(cost, n) {
		return false
	}
	// One call reaches only what is below its cost, and a node before those below it.
	inOrder, belowCost, belowN := n.Deriv().DerivOf(), reached(cost), reached(n)
	between := inOrder[slices.Index(inOrder, cost):slices.Index(inOrder, n)]
	return slices.ContainsFunc(between, func(other *G.Node) bool { return !slices.Contains(belowCost, other) || slices.Contains(belowN, other) })
}

// precedes reports whether a and b have one gradient, as all of G.Grad's costs do, and a was given it first.
func precedes(a, b *G.Node) bool {
	inOrder := a.Deriv().DerivOf()
	return a.Deriv() == b.Deriv() && slices.Index(inOrder, a) < slices.Index(inOrder, b)
}

// differentiableChildren returns n's inputs, with nil for those that get no gradient from it.
func differentiableChildren(n *G.Node) []*G.Node {
	op, ok := n.Op().(G.SDOp)
	if !ok {
		return nil
	}
	children := node.Children(n)
	for i, differentiable := range op.DiffWRT(len(children)) {
		if !differentiable && i < len(children) {
			children[i] = nil
		}
	}
	return children
}

// termsOf returns the term that G.Grad built for each edge, or nil where that cannot be told.
func termsOf(edges []edge) []*G.Node {
	terms := make([]*G.Node, len(edges))
	for i, e := range edges {
		var all G.Nodes
		if op, ours := e.user.Op().(*nodeOp); ours {
			all = op.terms[e.user.Deriv()]
		} else {
			// Gorgonia merges equal nodes, so asking again gives those that are there.
			all, _ = e.user.Op().(G.SDOp).SymDiff(node.Children(e.user), e.user, e.user.Deriv())
		}
		if e.index < len(all) {
			terms[i] = all[e.index]
		}
	}
	return terms
}

// sums reports whether total adds up exactly these terms, one after another in any order.
func sums(total *G.Node, terms []*G.Node) bool {
	for terms = slices.Clone(terms); len(terms) > 1; {
		if !node.Applies(total, "+") {
			return false
		}
		operands := node.Children(total)
		i := slices.Index(terms, operands[1])
		if i < 0 {
			return false
		}
		total, terms = operands[0], slices.Delete(terms, i, i+1)
	}
	return total == terms[0]
}

// reached returns n and the nodes that its gradient flows into.
func reached(n *G.Node) (nodes []*G.Node) {
	seen := map[*G.Node]bool{}
	for stack := []*G.Node{n}; len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if n != nil && !seen[n] && n.Deriv() != nil {
			seen[n], nodes, stack = true, append(nodes, n), append(stack, differentiableChildren(n)...)
		}
	}
	return nodes
}
