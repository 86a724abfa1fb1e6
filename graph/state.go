package graph

import (
	"cmp"
	"fmt"

	G "gorgonia.org/gorgonia"
)

// Input adds an input that holds value, which is a dense tensor or a scalar, and shares its memory.
// Gorgonia merges inputs that have one name, so a name that is taken gets a number.
// Without a graph or a value it returns nil, which Apply refuses.
func Input(g *G.ExprGraph, name string, value G.Value) *G.Node {
	if g == nil || isNil(value) || value.Dtype().Type == nil {
		return nil
	}
	name = cmp.Or(name, "input")
	taken := map[string]bool{}
	for _, n := range g.AllNodes() {
		if n.Op() == nil {
			taken[n.Name()] = true
		}
	}
	unique := name
	for i := 2; taken[unique]; i++ {
		unique = fmt.Sprintf("%s (%d)", name, i)
	}
	shape := value.Shape().Clone()
	return G.NewUniqueNode(
		G.WithType(typeOf(value.Dtype(), shape)), G.In(g), G.WithName(unique), G.WithShape(shape...), G.WithValue(value),
	)
}

// State makes value a state of the graph and returns its first version: what value holds when a run starts.
// A write takes a version and yields the next, and the last is what value holds when the run ends.
// Programs share a state by making it from the same value.
//
// A Program can write any input in this way. What State adds is for Gorgonia's own machines, which do not put
// readers before writes: there its version is a snapshot, and so is right whenever it is read.
func State(g *G.ExprGraph, name string, value G.Value) (*G.Node, error) {
	if g == nil {
		return nil, fmt.Errorf("state %q: the graph is nil", name)
	}
	if _, err := bytesOf(value); err != nil {
		return nil, fmt.Errorf("state %q: %w", name, err)
	}
	return Apply(Op{Name: name, Lower: func(_ *Builder, in []Value) Value { return in[0] }}, Input(g, name, value))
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

// State returns the inputs that a run writes. Their values are all that it hands on to the next run.
func (p *Program) State() (inputs []*G.Node) {
	for _, in := range p.inputs {
		if in.array.writer != nil {
			inputs = append(inputs, in.array.input)
		}
	}
	return inputs
}
