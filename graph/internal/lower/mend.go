package lower

import (
	"math"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// G.Grad builds some gradients wrongly. This file finds them among the nodes, and mends or refuses them.
// A node that no wanted value depends on is never lowered, so a forward use of the same ops compiles.

// mendGradient lowers n if it is a wrong term of a gradient, and reports whether it is.
func (l *lowering) mendGradient(n *G.Node, children []*G.Node) (v plan.Value, ok bool) {
	b := l.builder
	checkOuterProductGradient(b, n, children)
	checkPowerOfSoftmax(b, n)
	if !node.Applies(n, "÷") {
		return plan.Value{}, false
	}
	grad := children[0]
	for _, y := range grad.DerivOf() {
		var slope plan.Value
		switch {
		case node.Applies(y, "log2") && isLog2Divisor(children[1], y):
			slope = b.Map(elementwise.Div, b.Scalar(y.Dtype(), math.Log2E), l.values[node.Children(y)[0]])
		case node.Applies(y, "invSqrt") && isInverseSqrtDivisor(children[1], y):
			// The node that follows negates it.
			slope = b.Map(elementwise.Mul, b.Scalar(y.Dtype(), 0.5), lowerUnary(b, "cube", l.values[y]))
		default:
			continue
		}
		// No mend fits a term that has been differentiated, or has merged with a right one that has the same divisor.
		merged := slices.ContainsFunc(grad.DerivOf(), func(z *G.Node) bool { return slices.Contains(node.Children(z), children[1]) })
		b.Check(!differentiated(n) && !merged,
			"Gorgonia's gradient of %s is wrong: write Log2 with G.Log, and InverseSqrt with G.Sqrt", node.Describe(y))
		dy, slope := alike(b, l.values[grad], slope)
		return b.Reshape(b.Map(elementwise.Mul, dy, slope), n.Shape()...), true
	}
	return plan.Value{}, false
}

// isLog2Divisor reports whether n is x / ln 2, for y = log2 x. The gradient should be divided by x ln 2.
func isLog2Divisor(n, y *G.Node) bool {
	in := node.Children(n)
	return node.Applies(n, "÷") && in[0] == node.Children(y)[0] && isNumber(in[1], math.Ln2)
}

// isInverseSqrtDivisor reports whether n is 2y³, for y = 1 / √x. The gradient should be divided by 2 / y³.
func isInverseSqrtDivisor(n, y *G.Node) bool {
	in := node.Children(n)
	return node.Applies(n, "⊙") && isNumber(in[0], 2) && node.Applies(in[1], "cube") && node.Children(in[1])[0] == y
}

func isNumber(n *G.Node, x float64) bool {
	return node.Decode(n.Op()).Name == "constantScalar" && (node.DataOf(n.Value()) == x || node.DataOf(n.Value()) == float32(x))
}

// checkOuterProductGradient fails if n multiplies the gradient of an outer product by one of its operands.
// Gorgonia takes the wrong one, and no mend fits the product of a vector with itself, whose two terms are one node.
func checkOuterProductGradient(b *plan.Builder, n *G.Node, children []*G.Node) {
	if node.Decode(n.Op()).Name != "linAlgBinOp" && !node.Applies(n, "⊙") {
		return
	}
	for i, grad := range children {
		for _, y := range grad.DerivOf() {
			op := node.Decode(y.Op())
			if op.Name != "linAlgBinOp" || !node.InGradient(n) || !slices.Contains(node.Children(y), children[1-i]) {
				continue
			}
			operator, _, _ := op.Product()
			b.Check(operator != node.OuterProduct,
				"Gorgonia's gradient of the outer product %s is wrong: reshape its operands to (m, 1) and (1, n), and use G.Mul", node.Describe(y))
		}
	}
}

// checkPowerOfSoftmax fails if n is a softmax that the gradient of a power may have turned into its logarithm.
// That gradient calls G.Log on the base, and G.Log changes a softmax in place, even one that is a factor of the base.
func checkPowerOfSoftmax(b *plan.Builder, n *G.Node) {
	if op := node.Decode(n.Op()); op.Name != "softmaxOp" || !op.IsLog() {
		return
	}
	bases := slices.DeleteFunc(node.Users(n), func(user *G.Node) bool { return !node.Applies(user, "⊙") })
	for _, base := range append(bases, n) {
		users := node.Users(base)
		raised := slices.ContainsFunc(users, func(y *G.Node) bool { return node.Applies(y, "^") && node.Children(y)[0] == base && differentiated(y) })
		b.Check(!raised || slices.ContainsFunc(users, func(y *G.Node) bool { return node.Applies(y, "ln") }),
			"Gorgonia's gradient of Pow turns a softmax in its base into a LogSoftMax: %s", stabilizationMend)
	}
}

const stabilizationMend = "call G.UseNonStable before building the graph"

// forwardOf returns the node whose gradient n computes, if n is one of Gorgonia's backward ops, and nil otherwise.
// Such an op can read what its forward op left in a shared struct, with no edge between the two to say so.
func forwardOf(n *G.Node, children []*G.Node) *G.Node {
	family, ok := strings.CutSuffix(node.Decode(n.Op()).Name, "DiffOp")
	if !ok {
		return nil
	}
	for _, grad := range slices.Backward(children) {
		for _, y := range grad.DerivOf() {
			if strings.EqualFold(node.Decode(y.Op()).Name, family+"Op") && node.Children(y)[0] == children[0] {
				return y
			}
		}
	}
	return nil
}
