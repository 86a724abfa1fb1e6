package lower

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// lowerBuiltin lowers one of Gorgonia's own ops, and reports whether it knows it.
func lowerBuiltin(b *plan.Builder, n *G.Node, in []plan.Value) (v plan.Value, ok bool) {
	switch op := node.Decode(n.Op()); op.Name {
	case "constantScalar", "constantTensor":
		v = b.Constant(n.Value())
	case "readOp":
		return in[0], true
	case "elemUnaryOp":
		v = lowerUnary(b, node.SymbolOf(n.Op()), in[0])
	case "elemBinOp":
		x, y := alike(b, in[0], in[1])
		v = b.Cast(lowerBinary(b, node.SymbolOf(n.Op()), x, y), n.Dtype())
	case "minBetween":
		x, y := alike(b, in[0], in[1])
		v = b.Map(elementwise.Min, x, y)
	case "maxBetween":
		x, y := alike(b, in[0], in[1])
		v = b.Map(elementwise.Max, x, y)
	case "dtConvOp":
		v = b.Cast(in[0], n.Dtype())
	case "linAlgBinOp":
		v = lowerProduct(b, op, in[0], in[1])
	case "sumOp":
		v = lowerReduction(b, elementwise.Add, in[0], op.Axes())
	case "maxOp":
		v = lowerReduction(b, elementwise.Max, in[0], op.Axes())
	case "sizeOp":
		v = b.Scalar(n.Dtype(), float64(padded(b, in[0], op.Axis()+1).Shape[op.Axis()]))
	case "repeatOp":
		v = lowerRepeat(b, in[0], op.Along(), plan.Size(n.Shape())/in[0].Size())
	case "reshapeOp":
		v = in[0]
	case "transposeOp":
		v = b.Transpose(in[0], op.Pattern()...)
	case "concatOp":
		v = b.Concat(op.Axis(), in...)
	case "sliceOp":
		b.CheckAxis(in[0], op.Along())
		start, end, step := op.Span(in[0].Shape[op.Along()])
		v = b.SliceBy(in[0], op.Along(), start, end, step)
		b.Check(v.Size() == plan.Size(n.Shape()),
			"Gorgonia leaves the last index of %d:%d:%d out of the shape: make the range a multiple of the step", start, end, step)
		checkConcatGradient(b, node.Children(n)[0])
	case "sliceIncrOp":
		start, end, step := op.Span(in[0].Shape[op.Along()])
		part := b.SliceBy(in[0], op.Along(), start, end, step)
		v = b.Embed(b.Reshape(in[1], part.Shape...), in[0].Shape, op.Along(), start, step)
	case "softmaxOp":
		v = lowerSoftmax(b, op, in[0])
	case "softmaxDiffOp":
		v = lowerSoftmaxGrad(b, op, in[1], b.Reshape(in[2], in[1].Shape...))
	case "im2colOp":
		v = lowerIm2Col(b, op, in[0], n.Shape()[1], n.Shape()[2])
	case "col2imOp":
		v = lowerCol2Im(b, op, in[0], n.Shape())
	case "avgPoolOp":
		v = lowerAveragePool(b, op, in[0], n.Shape()[2], n.Shape()[3])
	case "avgPoolDiffOp":
		v = lowerAveragePoolGrad(b, op, b.Reshape(in[2], in[1].Shape...), in[0].Shape)
	case "maxPoolOp":
		v, _, _ = lowerMaxPool(b, op, in[0], n.Shape())
	case "maxPoolDiffOp":
		v = lowerMaxPoolGrad(b, op, in[0], b.Reshape(in[2], in[1].Shape...))
	case "globalAveragePoolOp":
		v = lowerGlobalAverage(b, in[0])
	default:
		return plan.Value{}, false
	}
	// Gorgonia drops and adds axes of length 1 by rules of its own.
	return b.Reshape(v, n.Shape()...), true
}

// checkConcatGradient fails if n is the gradient of a concatenation, and Gorgonia has merged two of the slices that
// share it out. It hashes their bounds as bytes, so 0:256 and 256:512 become one node.
func checkConcatGradient(b *plan.Builder, n *G.Node) {
	for _, joined := range n.DerivOf() {
		concat := node.Decode(joined.Op())
		if concat.Name != "concatOp" {
			continue
		}
		axis, taken := concat.Axis(), map[[2]int]bool{}
		for _, user := range node.Users(n) {
			if op := node.Decode(user.Op()); op.Name == "sliceOp" && op.Along() == axis {
				start, end, _ := op.Span(joined.Shape()[axis])
				taken[[2]int{start, end}] = true
			}
		}
		start := 0
		for _, part := range node.Children(joined) {
			end := start + part.Shape()[axis]
			b.Check(taken[[2]int{start, end}],
				"Gorgonia merged parts of the gradient of %s whose bounds are equal modulo 256: change their lengths", node.Describe(joined))
			start = end
		}
	}
}

var unarySymbols = map[string]elementwise.Fn{
	"abs": elementwise.Abs, "sign": elementwise.Sign, "ceil": elementwise.Ceil, "floor": elementwise.Floor, "sin": elementwise.Sin, "cos": elementwise.Cos, "exp": elementwise.Exp, "ln": elementwise.Log,
	"neg": elementwise.Neg, "sqrt": elementwise.Sqrt, "tanh": elementwise.Tanh, "sigmoid": elementwise.Sigmoid, "log1p": elementwise.Log1p, "expm1": elementwise.Expm1, "softplus": elementwise.Softplus,
}

func lowerUnary(b *plan.Builder, symbol string, x plan.Value) plan.Value {
	switch symbol {
	case "log2":
		return b.Map(elementwise.Mul, b.Map(elementwise.Log, x), b.Scalar(x.Dtype(), math.Log2E))
	case "square":
		return b.Map(elementwise.Mul, x, x)
	case "cube":
		return b.Map(elementwise.Mul, b.Map(elementwise.Mul, x, x), x)
	case "inv":
		return b.Map(elementwise.Div, b.Scalar(x.Dtype(), 1), x)
	case "invSqrt":
		return b.Map(elementwise.Div, b.Scalar(x.Dtype(), 1), b.Map(elementwise.Sqrt, x))
	}
	fn, ok := unarySymbols[symbol]
	b.Check(ok, "the function %s has no kernel", symbol)
	return b.Map(fn, x)
}

var binarySymbols = map[string]elementwise.Fn{
	"+": elementwise.Add, "-": elementwise.Sub, "⊙": elementwise.Mul, "÷": elementwise.Div, "^": elementwise.Pow, "<": elementwise.Less, "<=": elementwise.LessEqual, "==": elementwise.Equal, "!=": elementwise.NotEqual,
}

func lowerBinary(b *plan.Builder, symbol string, x, y plan.Value) plan.Value {
	switch symbol {
	case ">":
		return b.Map(elementwise.Less, y, x)
	case ">=":
		return b.Map(elementwise.LessEqual, y, x)
	}
	fn, ok := binarySymbols[symbol]
	b.Check(ok, "the operator %s has no kernel", symbol)
	return b.Map(fn, x, y)
}

// alike gives two operands one shape. To Gorgonia, (n), (n, 1) and (1, n) are the same, and any shape of one
// element is a scalar.
func alike(b *plan.Builder, x, y plan.Value) (plan.Value, plan.Value) {
	switch {
	case x.Size() == 1:
		return b.Reshape(x), y
	case y.Size() == 1:
		return x, b.Reshape(y)
	}
	return x, b.Reshape(y, x.Shape...)
}

// padded adds trailing axes of length 1 until v has the given number.
func padded(b *plan.Builder, v plan.Value, axes int) plan.Value {
	shape := v.CloneShape()
	for len(shape) < axes {
		shape = append(shape, 1)
	}
	return b.Reshape(v, shape...)
}

func lowerReduction(b *plan.Builder, fn elementwise.Fn, v plan.Value, axes []int) plan.Value {
	if len(axes) > 0 {
		v = padded(b, v, slices.Max(axes)+1)
	}
	return b.Reduce(fn, v, axes...)
}

// lowerRepeat repeats each element along an axis.
func lowerRepeat(b *plan.Builder, v plan.Value, axis, times int) plan.Value {
	shape := slices.Insert(padded(b, v, axis+1).CloneShape(), axis+1, 1)
	v = b.Reshape(v, shape...)
	shape[axis+1] = times
	return b.Broadcast(v, shape...)
}

func lowerProduct(b *plan.Builder, op node.Builtin, x, y plan.Value) plan.Value {
	operator, transA, transB := op.Product()
	matrix := func(v plan.Value, transposed bool) plan.Value {
		if v = padded(b, v, 2); transposed {
			return b.Transpose(v, 1, 0)
		}
		return v
	}
	switch operator {
	case node.MatrixMatrix:
		return b.MatMul(matrix(x, transA), matrix(y, transB))
	case node.MatrixVector:
		return b.MatMul(matrix(x, transA), b.Reshape(y, y.Size(), 1))
	case node.VectorVector:
		return b.Reduce(elementwise.Add, b.Map(elementwise.Mul, x, b.Reshape(y, x.Shape...)))
	case node.OuterProduct:
		return b.Map(elementwise.Mul, b.Reshape(x, x.Size(), 1), b.Reshape(y, y.Size()))
	}

	b.Check(operator == node.BatchedMatrix && len(x.Shape) > 2 && len(y.Shape) > 2, "this product has no kernel")
	batch := plan.Size(x.Shape[:len(x.Shape)-2])
	pick := func(v plan.Value, i int, transposed bool) plan.Value {
		rows, cols := v.Shape[len(v.Shape)-2], v.Shape[len(v.Shape)-1]
		return matrix(b.Reshape(b.Slice(b.Reshape(v, batch, rows, cols), 0, i, i+1), rows, cols), transposed)
	}
	products := make([]plan.Value, batch)
	for i := range products {
		products[i] = b.MatMul(pick(x, i, transA), pick(y, i, transB))
	}
	return b.Concat(0, products...)
}

// softmaxFold reduces v along a softmax's axis, which it keeps.
func softmaxFold(b *plan.Builder, op node.Builtin, fn elementwise.Fn, v plan.Value) plan.Value {
	axis := op.Axis()
	if axis < 0 {
		axis += len(v.Shape)
	}
	b.CheckAxis(v, axis)
	shape := v.CloneShape()
	shape[axis] = 1
	return b.Reshape(b.Reduce(fn, v, axis), shape...)
}

func lowerSoftmax(b *plan.Builder, op node.Builtin, x plan.Value) plan.Value {
	b.Check(elementwise.KindOf(x.Dtype()).IsFloat(), "softmax is not defined on %v", x.Dtype())
	shifted := b.Map(elementwise.Sub, x, softmaxFold(b, op, elementwise.Max, x))
	exp := b.Map(elementwise.Exp, shifted)
	total := softmaxFold(b, op, elementwise.Add, exp)
	if op.IsLog() {
		return b.Map(elementwise.Sub, shifted, b.Map(elementwise.Log, total))
	}
	return b.Map(elementwise.Div, exp, total)
}

func lowerSoftmaxGrad(b *plan.Builder, op node.Builtin, y, dy plan.Value) plan.Value {
	if op.IsLog() {
		return b.Map(elementwise.Sub, dy, b.Map(elementwise.Mul, b.Map(elementwise.Exp, y), softmaxFold(b, op, elementwise.Add, dy)))
	}
	return b.Map(elementwise.Mul, y, b.Map(elementwise.Sub, dy, softmaxFold(b, op, elementwise.Add, b.Map(elementwise.Mul, dy, y))))
}
