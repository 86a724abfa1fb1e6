package graph

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/lower"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// A NotKept is what Node.Value gives after a run for a node whose value the program did not keep. Node.Grad and the
// variable of a G.Read give one too. It has the node's shape and dtype and no elements. It is also an error, and prints
// as one, that names the node and the mend: [Keep].
//
// It replaces an earlier value of any node that the program computed on its way, since that is now out of date.
// A node that the program had no need of keeps the value that it has, if any.
// Before the same graph runs on a LispMachine or under G.TraceExec, clear these with ExprGraph.UnbindAllNonInputs.
type NotKept struct{ node *G.Node }

var _ G.Value = (*NotKept)(nil)

// Error names the node, and says how to keep it.
func (v *NotKept) Error() string {
	return fmt.Sprintf("the value of %s was not kept: give the node to graph.Keep", node.Describe(v.node))
}

// Format writes the error, under any verb.
func (v *NotKept) Format(f fmt.State, _ rune) { fmt.Fprint(f, v.Error()) }

// Data returns v, so that a type assertion on the result fails with v's type in its message.
func (v *NotKept) Data() any { return v }

// Shape returns the node's shape.
func (v *NotKept) Shape() tensor.Shape { return v.node.Shape() }

// Size returns the number of elements that the node has.
func (v *NotKept) Size() int { return plan.Size(v.node.Shape()) }

// Dtype returns the node's dtype.
func (v *NotKept) Dtype() tensor.Dtype { return v.node.Dtype() }

// Uintptr returns 0.
func (v *NotKept) Uintptr() uintptr { return 0 }

// MemSize returns 0.
func (v *NotKept) MemSize() uintptr { return 0 }

// Clone returns v, so that a graph that holds it can be cloned.
func (v *NotKept) Clone() any { return v }

// A gap is a place where a run leaves no value: a node, or the variable of a G.Read.
type gap struct {
	marker   *NotKept
	into     *G.Value // for a G.Read
	outdated bool     // the run computes the node, so any value that is there is an old one
}

func gapsOf(g *G.ExprGraph, lowered *lower.Result) (gaps []gap) {
	kept := map[*G.Node]bool{}
	for _, o := range lowered.Outputs {
		kept[o.Node] = true
	}
	for _, n := range g.AllNodes() {
		into := node.ReadTarget(n.Op())
		if kept[n] || into == nil && (n.Op() == nil || n.Type() == nil || node.IsConstant(n.Op())) {
			continue
		}
		if into != nil {
			n = node.Children(n)[0]
		}
		_, computed := lowered.Values[n]
		gaps = append(gaps, gap{&NotKept{n}, into, computed})
	}
	return gaps
}

func (g *gap) mark() {
	n := g.marker.node
	switch {
	case g.into != nil && (g.outdated || *g.into == nil):
		*g.into = g.marker
	case g.into == nil && (g.outdated || n.Value() == nil):
		node.SetValue(n, g.marker)
	}
}
