package lower

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// fallBack lowers a node whose op has no kernel.
func (l *lowering) fallBack(n *G.Node, children []*G.Node, in []plan.Value) plan.Value {
	b := l.builder
	b.Check(node.Decode(n.Op()).Name != "Iop",
		"G.Iop stands for a gradient that another op writes into its input, and a fallback gets a copy: give each gradient an op of its own")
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
