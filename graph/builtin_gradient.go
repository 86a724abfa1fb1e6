package graph

import (
	"math"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
)

// G.Grad builds some gradients wrongly. This file finds them among the nodes, and mends or refuses them.
// A node that no wanted value depends on is never lowered, so a forward use of the same ops compiles.

// mendGradient lowers n if it is a wrong term of a gradient, and reports whether it is.
func (l *lowering) mendGradient(n *G.Node, children []*G.Node) (v Value, ok bool) {
	b := l.builder
	checkOuterProductGradient(b, n, children)
	checkPowerOfSoftmax(b, n)
	if !applies(n, "÷") {
		return Value{}, false
	}
	grad := children[0]
	for _, y := range grad.DerivOf() {
		var slope Value
		switch {
		case applies(y, "log2") && isLog2Divisor(children[1], y):
			slope = b.Map(Div, b.Scalar(y.Dtype(), math.Log2E), l.values[childrenOf(y)[0]])
		case applies(y, "invSqrt") && isInverseSqrtDivisor(children[1], y):
			// The node that follows negates it.
			slope = b.Map(Mul, b.Scalar(y.Dtype(), 0.5), lowerUnary(b, "cube", l.values[y]))
		default:
			continue
		}
		// No mend fits a term that has been differentiated, or has merged with a right one that has the same divisor.
		merged := slices.ContainsFunc(grad.DerivOf(), func(z *G.Node) bool { return slices.Contains(childrenOf(z), children[1]) })
		b.Check(!differentiated(n) && !merged,
			"Gorgonia's gradient of %s is wrong: write Log2 with G.Log, and InverseSqrt with G.Sqrt", describe(y))
		dy, slope := alike(b, l.values[grad], slope)
		return b.Reshape(b.Map(Mul, dy, slope), n.Shape()...), true
	}
	return Value{}, false
}

// isLog2Divisor reports whether n is x / ln 2, for y = log2 x. The gradient should be divided by x ln 2.
func isLog2Divisor(n, y *G.Node) bool {
	in := childrenOf(n)
	return applies(n, "÷") && in[0] == childrenOf(y)[0] && isNumber(in[1], math.Ln2)
}

// isInverseSqrtDivisor reports whether n is 2y³, for y = 1 / √x. The gradient should be divided by 2 / y³.
func isInverseSqrtDivisor(n, y *G.Node) bool {
	in := childrenOf(n)
	return applies(n, "⊙") && isNumber(in[0], 2) && applies(in[1], "cube") && childrenOf(in[1])[0] == y
}

// applies reports whether n is the built-in elementwise op with the given symbol.
func applies(n *G.Node, symbol string) bool {
	return strings.HasPrefix(decode(n.Op()).name, "elem") && symbolOf(n.Op()) == symbol
}

func isNumber(n *G.Node, x float64) bool {
	return decode(n.Op()).name == "constantScalar" && (DataOf(n.Value()) == x || DataOf(n.Value()) == float32(x))
}

// checkOuterProductGradient fails if n multiplies the gradient of an outer product by one of its operands.
// Gorgonia takes the wrong one, and no mend fits the product of a vector with itself, whose two terms are one node.
func checkOuterProductGradient(b *Builder, n *G.Node, children []*G.Node) {
	if decode(n.Op()).name != "linAlgBinOp" && !applies(n, "⊙") {
		return
	}
	for i, grad := range children {
		for _, y := range grad.DerivOf() {
			op := decode(y.Op())
			if op.name != "linAlgBinOp" || !inGradient(n) || !slices.Contains(childrenOf(y), children[1-i]) {
				continue
			}
			operator, _, _ := op.product()
			b.Check(operator != outerProduct,
				"Gorgonia's gradient of the outer product %s is wrong: reshape its operands to (m, 1) and (1, n), and use G.Mul", describe(y))
		}
	}
}

// checkPowerOfSoftmax fails if n is a softmax that the gradient of a power may have turned into its logarithm.
// That gradient calls G.Log on the base, and G.Log changes a softmax in place, even one that is a factor of the base.
func checkPowerOfSoftmax(b *Builder, n *G.Node) {
	if op := decode(n.Op()); op.name != "softmaxOp" || !op.isLog() {
		return
	}
	bases := slices.DeleteFunc(usersOf(n), func(user *G.Node) bool { return !applies(user, "⊙") })
	for _, base := range append(bases, n) {
		users := usersOf(base)
		raised := slices.ContainsFunc(users, func(y *G.Node) bool { return applies(y, "^") && childrenOf(y)[0] == base && differentiated(y) })
		b.Check(!raised || slices.ContainsFunc(users, func(y *G.Node) bool { return applies(y, "ln") }),
			"Gorgonia's gradient of Pow turns a softmax in its base into a LogSoftMax: %s", stabilizationMend)
	}
}

const stabilizationMend = "call G.UseNonStable before building the graph"

// forwardOf returns the node whose gradient n computes, if n is one of Gorgonia's backward ops, and nil otherwise.
// Such an op can read what its forward op left in a shared struct, with no edge between the two to say so.
func forwardOf(n *G.Node, children []*G.Node) *G.Node {
	family, ok := strings.CutSuffix(decode(n.Op()).name, "DiffOp")
	if !ok {
		return nil
	}
	for _, grad := range slices.Backward(children) {
		for _, y := range grad.DerivOf() {
			if strings.EqualFold(decode(y.Op()).name, family+"Op") && childrenOf(y)[0] == children[0] {
				return y
			}
		}
	}
	return nil
}
