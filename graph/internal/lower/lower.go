package lower

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// Options holds what the options of graph.Compile with the same names gave.
type Options struct {
	Only, Keep, Drop []*G.Node
	AllowFallback    bool
}

// A Result is a graph as steps, which are not yet in order.
type Result struct {
	Builder   *plan.Builder
	Inputs    []*plan.Array
	Outputs   []plan.Output
	Constants []*G.Node
}

// Graph lowers what g's wanted nodes and writes need.
func Graph(g *G.ExprGraph, o Options) (*Result, error) {
	wanted, err := wantedNodes(g, o)
	if err != nil {
		return nil, err
	}
	writes, err := writesToRun(g, o.Drop)
	if err != nil {
		return nil, err
	}
	l := lowering{options: o, builder: plan.NewBuilder(), values: map[*G.Node]plan.Value{}}
	outputs, err := l.lowerAll(wanted, writes)
	if err != nil {
		return nil, err
	}
	if err := l.checkDropped(o.Drop); err != nil {
		return nil, err
	}
	if err := l.checkRepeatedGrad(g); err != nil {
		return nil, err
	}
	outputs = append(outputs, l.gradientOutputs(g, wanted, outputs)...)
	return &Result{Builder: l.builder, Inputs: l.inputs, Outputs: outputs, Constants: l.constants}, nil
}

// A lowering turns nodes into a builder's steps.
type lowering struct {
	options   Options
	builder   *plan.Builder
	values    map[*G.Node]plan.Value
	masks     map[*G.Node]plan.Value // what each dropout multiplies its input by
	inputs    []*plan.Array
	constants []*G.Node
}

// lowerAll lowers the wanted nodes, the writes, and all they depend on, in the order the nodes were made.
func (l *lowering) lowerAll(wanted, writes []*G.Node) ([]plan.Output, error) {
	var nodes []*G.Node
	children := map[*G.Node][]*G.Node{}
	for stack := slices.Concat(wanted, writes); len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if _, seen := children[n]; !seen {
			children[n] = node.Children(n)
			if err := checkChildren(n, children[n]); err != nil {
				return nil, err
			}
			nodes, stack = append(nodes, n), append(stack, children[n]...)
			if forward := forwardOf(n, children[n]); forward != nil {
				stack = append(stack, forward)
			}
		}
	}
	slices.SortFunc(nodes, func(a, b *G.Node) int { return int(a.ID() - b.ID()) })

	l.masks = map[*G.Node]plan.Value{}
	var outputs []plan.Output
	for _, n := range nodes {
		err := plan.Try(func() {
			l.builder.Node = n
			l.values[n] = l.lower(n, children[n])
			if n.Op() != nil && !node.IsConstant(n.Op()) && slices.Contains(wanted, n) {
				outputs = append(outputs, plan.Output{Node: n, Value: l.builder.Contiguous(l.values[n])})
			}
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", node.Describe(n), err)
		}
	}
	return outputs, nil
}

func (l *lowering) lower(n *G.Node, children []*G.Node) plan.Value {
	b := l.builder
	if n.Op() == nil {
		a := b.NewArray(n.Dtype(), n.Shape())
		a.Input = n
		l.inputs = append(l.inputs, a)
		return plan.ViewOf(a, n.Shape())
	}

	if node.IsConstant(n.Op()) {
		l.constants = append(l.constants, n)
	}

	in := make([]plan.Value, len(children))
	for i, child := range children {
		v, ok := l.values[child]
		b.Check(ok, "its input %s belongs to another graph", node.Describe(child))
		in[i] = v
	}
	if op, ok := n.Op().(*nodeOp); ok {
		v := op.Lower(b, in)
		b.Check(v.Array != nil && v.Dtype() == n.Dtype() && slices.Equal(v.Shape, op.result.Shape),
			"Lower no longer gives %v of shape %v, as it did for Apply", n.Dtype(), op.result.Shape)
		return v
	}
	if v, ok := l.mendGradient(n, children); ok {
		return v
	}
	if v, ok := lowerBuiltin(b, n, in); ok {
		return v
	}
	b.Check(n.Type() != nil, "statements such as G.Set have no kernel: write state with Builder.Assign")
	b.Check(l.options.AllowFallback, "op %T has no kernel: pass AllowFallback to run it through its own Do", n.Op())
	return l.fallBack(n, children, in)
}

// checkChildren fails if Gorgonia has freed an input of n, which is then blank or has become a later node.
func checkChildren(n *G.Node, children []*G.Node) error {
	for _, child := range children {
		if child.Op() == nil && child.Type() == nil || child.Graph() == n.Graph() && child.ID() >= n.ID() {
			return fmt.Errorf("%s: Gorgonia deleted its input 1 ± x when G.Log, or the gradient of Pow, took the logarithm of it: %s",
				node.Describe(n), stabilizationMend)
		}
	}
	return nil
}
