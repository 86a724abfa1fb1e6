package lower

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
)

// endedBy returns the versions of state that n writes.
func endedBy(n *G.Node) []*G.Node {
	if op, ok := n.Op().(*nodeOp); ok {
		return op.ends
	}
	return nil
}

// writeOf returns n, or the write whose version n only passes on.
func writeOf(n *G.Node) *G.Node {
	if len(endedBy(n)) > 0 {
		return n
	}
	return versionOf(n)
}

// writesToRun returns the graph's writes, but for the dropped ones and the earlier writes of the same states.
func writesToRun(g *G.ExprGraph, dropped []*G.Node) ([]*G.Node, error) {
	nodes, skipped := g.AllNodes(), map[*G.Node]bool{}
	var skip func(n *G.Node)
	skip = func(n *G.Node) {
		if n != nil && !skipped[n] {
			skipped[n] = true
			for _, earlier := range endedBy(n) {
				skip(earlier)
			}
		}
	}
	for _, n := range dropped {
		if n == nil || !slices.Contains(nodes, n) {
			return nil, errors.New("a node given to Drop is nil or belongs to another graph")
		}
		if len(endedBy(n)) == 0 && stateOf(n) == nil {
			return nil, fmt.Errorf("%s was given to Drop, but writes no state: leave it out of Only instead", node.Describe(n))
		}
		skip(writeOf(n))
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n *G.Node) bool { return len(endedBy(n)) == 0 || skipped[n] }), nil
}

// checkDropped fails if the program would do a dropped write after all.
func (l *lowering) checkDropped(dropped []*G.Node) error {
	for _, n := range dropped {
		n = writeOf(n)
		if _, needed := l.values[n]; needed && len(endedBy(n)) > 0 {
			return fmt.Errorf("%s was given to Drop, but a result or another write depends on it: drop that write too, or leave that result out",
				node.Describe(n))
		}
	}
	return nil
}
