package lower

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// State adds an input, and returns a node that passes it on: on Gorgonia's machines, as a snapshot.
func State(g *G.ExprGraph, name string, value G.Value) (*G.Node, error) {
	if g == nil {
		return nil, fmt.Errorf("state %q: the graph is nil", name)
	}
	if _, err := node.Bytes(value); err != nil {
		return nil, fmt.Errorf("state %q: %w", name, err)
	}
	return Apply(Op{Name: name, Lower: func(_ *plan.Builder, in []plan.Value) plan.Value { return in[0] }}, node.Input(g, name, value))
}

// stateOf returns the input that n is a version of, or nil.
func stateOf(n *G.Node) *G.Node {
	switch op := n.Op().(type) {
	case nil:
		return n
	case *nodeOp:
		return op.state
	}
	return nil
}

// versionOf returns the first node that stands for the same version as n.
func versionOf(n *G.Node) *G.Node {
	if op, ok := n.Op().(*nodeOp); ok && op.version != nil {
		return op.version
	}
	return n
}
