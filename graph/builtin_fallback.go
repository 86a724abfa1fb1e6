package graph

import (
	"fmt"
	"runtime"

	G "gorgonia.org/gorgonia"
)

// fallBack lowers a node whose op has no kernel.
func (l *lowering) fallBack(n *G.Node, children []*G.Node, in []Value) Value {
	b := l.builder
	switch op := decode(n.Op()); op.name {
	case "dropoutOp":
		// Gorgonia's own backward op divides by the wrong probability, and takes every zero as dropped.
		l.masks[n] = callDo(b, n, []Value{b.Broadcast(b.Scalar(n.Dtype(), 1), in[0].shape...)})
		return b.Map(Mul, in[0], l.masks[n])
	case "dropoutDiffOp":
		return b.Map(Mul, b.Reshape(in[2], n.Shape()...), l.masks[children[1]])
	case "batchnormDiffOp":
		b.Check(op.training() || product(in[0].shape[2:]) == 1,
			"Gorgonia's gradient of BatchNorm over an image is wrong outside training: scale and shift with G.BroadcastHadamardProd and G.BroadcastAdd")
	}
	if forward := forwardOf(n, children); forward != nil {
		return callDo(b, n, in, l.values[forward])
	}
	return callDo(b, n, in)
}

// callDo runs n's op on its inputs, once those and the values in after have been computed.
func callDo(b *Builder, n *G.Node, in []Value, after ...Value) Value {
	k := &fallbackKernel{op: n.Op(), out: Type{n.Dtype(), n.Shape()}}
	for _, v := range in {
		k.in = append(k.in, Type{v.Dtype(), v.shape})
	}
	return costing(b.call(k, n.Dtype(), n.Shape(), append(in, after...)...), costFallback, fmt.Sprintf("op %T has no kernel, and runs through its own Do", n.Op()))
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
		runtime.KeepAlive(in) // Do may call their Data methods: see DataOf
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
