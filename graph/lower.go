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
				outputs = append(outputs, output{n, l.builder.contiguous(l.values[n])})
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

	in := make([]Value, len(children))
	for i, child := range children {
		v, ok := l.values[child]
		b.Check(ok, "its input %s belongs to another graph", describe(child))
		in[i] = v
	}
	if op, ok := n.Op().(*nodeOp); ok {
		return op.Lower(b, in)
	}
	if v, ok := lowerBuiltin(b, n, in); ok {
		return v
	}
	b.Check(l.allowFallback, "op %T has no kernel: pass AllowFallback to run it through its own Do", n.Op())
	k := &fallbackKernel{op: n.Op()}
	for _, v := range in {
		k.in = append(k.in, Type{v.Dtype(), v.shape})
	}
	return b.call(k, n.Dtype(), n.Shape(), in...)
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

// describe names a node in a message.
func describe(n *G.Node) string {
	const longest = 60
	name := []rune(n.Name())
	if len(name) > longest {
		name = append(name[:longest], '…')
	}
	return fmt.Sprintf("node %q", string(name))
}

// fallbackKernel runs an op through its Do method, on copies, since Do may overwrite its inputs.
type fallbackKernel struct {
	op G.Op
	in []Type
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
		if out := args.Out[0].bytes; err != nil || len(data) != len(out) {
			panic(fmt.Sprintf("Do gave %d bytes, where the node's shape and dtype make %d", len(data), len(out)))
		}
		copy(args.Out[0].bytes, data)
	}}}
}
