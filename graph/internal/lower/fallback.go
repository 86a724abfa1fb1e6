package lower

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// fallBack lowers a node whose op has no kernel.
func (l *lowering) fallBack(n *G.Node, children []*G.Node, in []plan.Value) plan.Value {
	b := l.builder
	switch op := node.Decode(n.Op()); op.Name {
	case "dropoutOp":
		// Gorgonia's own backward op divides by the wrong probability, and takes every zero as dropped.
		l.masks[n] = callDo(b, n, []plan.Value{b.Broadcast(b.Scalar(n.Dtype(), 1), in[0].Shape...)})
		return b.Map(elementwise.Mul, in[0], l.masks[n])
	case "dropoutDiffOp":
		return b.Map(elementwise.Mul, b.Reshape(in[2], n.Shape()...), l.masks[children[1]])
	case "batchnormDiffOp":
		b.Check(op.Training() || plan.Size(in[0].Shape[2:]) == 1,
			"Gorgonia's gradient of BatchNorm over an image is wrong outside training: scale and shift with G.BroadcastHadamardProd and G.BroadcastAdd")
	}
	if forward := forwardOf(n, children); forward != nil {
		return callDo(b, n, in, l.values[forward])
	}
	return callDo(b, n, in)
}

// callDo runs n's op on its inputs, once those and the values in after have been computed.
func callDo(b *plan.Builder, n *G.Node, in []plan.Value, after ...plan.Value) plan.Value {
	k := &plan.Fallback{Op: n.Op(), Out: plan.Type{Dtype: n.Dtype(), Shape: n.Shape()}}
	for _, v := range in {
		k.In = append(k.In, plan.Type{Dtype: v.Dtype(), Shape: v.Shape})
	}
	return plan.Costing(b.CallOne(k, n.Dtype(), n.Shape(), append(in, after...)...), plan.FallbackCost, fmt.Sprintf("op %T has no kernel, and runs through its own Do", n.Op()))
}
