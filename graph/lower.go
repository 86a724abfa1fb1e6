package graph

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
)

// A lowering turns nodes into a builder's steps.
type lowering struct {
	builder       *Builder
	values        map[*G.Node]Value
	masks         map[*G.Node]Value // what each dropout multiplies its input by
	inputs        []*array
	constants     []*G.Node
	allowFallback bool
}

// lowerAll lowers the wanted nodes, the writes, and all they depend on, in the order the nodes were made.
func (l *lowering) lowerAll(wanted, writes []*G.Node) ([]output, error) {
	var nodes []*G.Node
	children := map[*G.Node][]*G.Node{}
	for stack := slices.Concat(wanted, writes); len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if _, seen := children[n]; !seen {
			children[n] = childrenOf(n)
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

	l.masks = map[*G.Node]Value{}
	var outputs []output
	for _, n := range nodes {
		err := try(func() {
			l.builder.node = n
			l.values[n] = l.lower(n, children[n])
			if n.Op() != nil && !isConstant(n.Op()) && slices.Contains(wanted, n) {
				outputs = append(outputs, output{node: n, value: l.builder.contiguous(l.values[n])})
			}
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", describe(n), err)
		}
	}
	return outputs, nil
}

func (l *lowering) lower(n *G.Node, children []*G.Node) Value {
	b := l.builder
	if n.Op() == nil {
		a := b.newArray(n.Dtype(), n.Shape())
		a.input = n
		l.inputs = append(l.inputs, a)
		return viewOf(a, n.Shape())
	}

	if isConstant(n.Op()) {
		l.constants = append(l.constants, n)
	}

	in := make([]Value, len(children))
	for i, child := range children {
		v, ok := l.values[child]
		b.Check(ok, "its input %s belongs to another graph", describe(child))
		in[i] = v
	}
	if op, ok := n.Op().(*nodeOp); ok {
		v := op.Lower(b, in)
		b.Check(v.array != nil && v.Dtype() == n.Dtype() && slices.Equal(v.shape, op.result.Shape),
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
	b.Check(l.allowFallback, "op %T has no kernel: pass AllowFallback to run it through its own Do", n.Op())
	return l.fallBack(n, children, in)
}

func childrenOf(n *G.Node) []*G.Node { return slices.Clone(ownChildren(n)) }

func usersOf(n *G.Node) []*G.Node {
	var users []*G.Node
	for _, user := range n.Graph().AllNodes() {
		if slices.Contains(ownChildren(user), n) {
			users = append(users, user)
		}
	}
	return users
}

// checkChildren fails if Gorgonia has freed an input of n, which is then blank or has become a later node.
func checkChildren(n *G.Node, children []*G.Node) error {
	for _, child := range children {
		if child.Op() == nil && child.Type() == nil || child.Graph() == n.Graph() && child.ID() >= n.ID() {
			return fmt.Errorf("%s: Gorgonia deleted its input 1 ± x when G.Log, or the gradient of Pow, took the logarithm of it: %s",
				describe(n), stabilizationMend)
		}
	}
	return nil
}
