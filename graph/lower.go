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
	inputs        []*array
	constants     []*G.Node
	allowFallback bool
}

// lowerAll lowers the wanted nodes and all they depend on, in the order the nodes were made.
func (l *lowering) lowerAll(wanted []*G.Node) ([]output, error) {
	var nodes []*G.Node
	children := map[*G.Node][]*G.Node{}
	for stack := slices.Clone(wanted); len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if _, seen := children[n]; !seen {
			children[n] = childrenOf(n)
			nodes, stack = append(nodes, n), append(stack, children[n]...)
		}
	}
	slices.SortFunc(nodes, func(a, b *G.Node) int { return int(a.ID() - b.ID()) })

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
	if v, ok := lowerBuiltin(b, n, in); ok {
		return v
	}
	b.Check(n.Type() != nil, "statements such as G.Set have no kernel: write state with Builder.Assign")
	b.Check(l.allowFallback, "op %T has no kernel: pass AllowFallback to run it through its own Do", n.Op())
	k := &fallbackKernel{op: n.Op(), out: Type{n.Dtype(), n.Shape()}}
	for _, v := range in {
		k.in = append(k.in, Type{v.Dtype(), v.shape})
	}
	return costing(b.call(k, n.Dtype(), n.Shape(), in...), costFallback, fmt.Sprintf("op %T has no kernel, and runs through its own Do", n.Op()))
}

func childrenOf(n *G.Node) []*G.Node {
	if n.Op() == nil || isConstant(n.Op()) {
		return nil
	}
	var children []*G.Node
	for it := n.Graph().From(n.ID()); it.Next(); {
		children = append(children, it.Node().(*G.Node))
	}
	return children
}

func usersOf(n *G.Node) []*G.Node {
	var users []*G.Node
	for it := n.Graph().To(n.ID()); it.Next(); {
		users = append(users, it.Node().(*G.Node))
	}
	return users
}

// fallbackKernel runs an op through its Do method, on copies, since Do may overwrite its inputs.
type fallbackKernel struct {
	op  G.Op
	in  []Type
	out Type
}

func (k *fallbackKernel) CPU(args Args) []Task {
	return []Task{{Items: 1, Run: func([]float32, int, int) {
		in := make([]G.Value, len(k.in))
		for i, t := range k.in {
			in[i] = valueOver(t.Dtype, t.Shape, cloneBytes(args.In[i].bytes))
		}
		result, err := k.op.Do(in...)
		if err != nil {
			panic(err)
		}
		data, err := contiguousBytes(result)
		if err != nil || result.Dtype() != k.out.Dtype || len(data) != len(args.Out[0].bytes) {
			panic(fmt.Sprintf("Do did not give the node's %v of shape %v", k.out.Dtype, k.out.Shape))
		}
		copy(args.Out[0].bytes, data)
	}}}
}
