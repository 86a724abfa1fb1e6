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
	Seed             uint64
}

// A Result is a graph as steps, which are not yet in order.
type Result struct {
	Builder   *plan.Builder
	Inputs    []*plan.Array
	Outputs   []plan.Output
	Constants []*G.Node
	// Values has every node that the program computes or reads.
	Values map[*G.Node]plan.Value
	// Refresh must be called before the runs of a call. It takes up, or refuses, what has changed inside Gorgonia's ops.
	Refresh []func() error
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
	l := lowering{
		options: o, builder: plan.NewBuilder(), values: map[*G.Node]plan.Value{},
		pullbacks: map[*G.Node]pullback{}, statistics: map[*G.BatchNormOp]*statistics{},
	}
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
	return &Result{Builder: l.builder, Inputs: l.inputs, Outputs: outputs, Constants: l.constants, Values: l.values, Refresh: l.refresh}, nil
}

// A lowering turns nodes into a builder's steps.
type lowering struct {
	options   Options
	builder   *plan.Builder
	values    map[*G.Node]plan.Value
	inputs    []*plan.Array
	constants []*G.Node
	refresh   []func() error

	own        *G.ExprGraph // of the inputs that stand for what Gorgonia's ops hold
	pullbacks  map[*G.Node]pullback
	statistics map[*G.BatchNormOp]*statistics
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
		return l.input(n)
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
	if v, ok := l.lowerTraining(n, children, in); ok {
		return v
	}
	if v, ok := lowerBuiltin(b, n, in); ok {
		l.pinBounds(n)
		return v
	}
	b.Check(n.Type() != nil, "statements such as G.Set have no kernel: write state with Builder.Assign")
	b.Check(l.options.AllowFallback, "op %T has no kernel: pass AllowFallback to run it through its own Do", n.Op())
	return l.fallBack(n, children, in)
}

func (l *lowering) input(n *G.Node) plan.Value {
	a := l.builder.NewArray(n.Dtype(), n.Shape())
	a.Input = n
	l.inputs = append(l.inputs, a)
	return plan.ViewOf(a, n.Shape())
}

// pinBounds makes a run fail once G.UnsafeLet has moved n, if n is a slice. Its range is compiled into views.
func (l *lowering) pinBounds(n *G.Node) {
	bounds := node.Bounds(n.Op())
	if bounds == nil {
		return
	}
	current := func() [3]int {
		if *bounds == nil {
			return [3]int{}
		}
		return [3]int{(*bounds).Start(), (*bounds).End(), (*bounds).Step()}
	}
	compiled := current()
	l.refresh = append(l.refresh, func() error {
		if current() != compiled {
			return fmt.Errorf("the range of the slice %s has changed: compile again, or select rows with ops.Take", node.Describe(n))
		}
		return nil
	})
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
