package graph

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"
)

// lowerBuiltin lowers one of Gorgonia's own ops, and reports whether it knows it.
func lowerBuiltin(b *Builder, n *G.Node, in []Value) (v Value, ok bool) {
	switch op := decode(n.Op()); op.name {
	case "constantScalar", "constantTensor":
		v = b.constantOf(n.Value())
	case "readOp":
		return in[0], true
	case "elemUnaryOp":
		v = lowerUnary(b, symbolOf(n.Op()), in[0])
	case "elemBinOp":
		x, y := alike(b, in[0], in[1])
		v = b.Cast(lowerBinary(b, symbolOf(n.Op()), x, y), n.Dtype())
	case "minBetween", "maxBetween":
		x, y := alike(b, in[0], in[1])
		v = b.Map(choose(op.name == "minBetween", Min, Max), x, y)
	case "dtConvOp":
		v = b.Cast(in[0], n.Dtype())
	case "linAlgBinOp":
		v = lowerProduct(b, op, in[0], in[1])
	case "sumOp":
		v = lowerReduction(b, Add, in[0], op.axes())
	case "maxOp":
		v = lowerReduction(b, Max, in[0], op.axes())
	case "sizeOp":
		v = b.Scalar(n.Dtype(), float64(padded(b, in[0], op.axis()+1).shape[op.axis()]))
	case "repeatOp":
		v = lowerRepeat(b, in[0], op.along(), product(n.Shape())/in[0].Size())
	case "reshapeOp":
		v = in[0]
	case "transposeOp":
		v = b.Transpose(in[0], op.pattern()...)
	case "concatOp":
		v = b.Concat(op.axis(), in...)
	case "sliceOp":
		b.checkAxis(in[0], op.along())
		start, end, step := op.span(in[0].shape[op.along()])
		v = b.slice(in[0], op.along(), start, end, step)
		b.Check(v.Size() == product(n.Shape()),
			"Gorgonia leaves the last index of %d:%d:%d out of the shape: make the range a multiple of the step", start, end, step)
		checkConcatGradient(b, childrenOf(n)[0])
	case "sliceIncrOp":
		start, end, step := op.span(in[0].shape[op.along()])
		part := b.slice(in[0], op.along(), start, end, step)
		v = b.embed(b.Reshape(in[1], part.shape...), in[0].shape, op.along(), start, step)
	case "softmaxOp":
		v = lowerSoftmax(b, op, in[0])
	case "softmaxDiffOp":
		v = lowerSoftmaxGrad(b, op, in[1], b.Reshape(in[2], in[1].shape...))
	case "im2colOp":
		v = lowerIm2Col(b, op, in[0], n.Shape()[1], n.Shape()[2])
	case "col2imOp":
		v = lowerCol2Im(b, op, in[0], n.Shape())
	case "avgPoolOp":
		v = lowerAveragePool(b, op, in[0], n.Shape()[2], n.Shape()[3])
	case "avgPoolDiffOp":
		v = lowerAveragePoolGrad(b, op, b.Reshape(in[2], in[1].shape...), in[0].shape)
	case "globalAveragePoolOp":
		v = lowerGlobalAverage(b, in[0])
	default:
		return Value{}, false
	}
	// Gorgonia drops and adds axes of length 1 by rules of its own.
	return b.Reshape(v, n.Shape()...), true
}

// checkConcatGradient fails if n is the gradient of a concatenation, and Gorgonia has merged two of the slices that
// share it out. It hashes their bounds as bytes, so 0:256 and 256:512 become one node.
func checkConcatGradient(b *Builder, n *G.Node) {
	for _, joined := range n.DerivOf() {
		concat := decode(joined.Op())
		if concat.name != "concatOp" {
			continue
		}
		axis, taken := concat.axis(), map[[2]int]bool{}
		for _, user := range usersOf(n) {
			if op := decode(user.Op()); op.name == "sliceOp" && op.along() == axis {
				start, end, _ := op.span(joined.Shape()[axis])
				taken[[2]int{start, end}] = true
			}
		}
		start := 0
		for _, part := range childrenOf(joined) {
			end := start + part.Shape()[axis]
			b.Check(taken[[2]int{start, end}],
				"Gorgonia merged parts of the gradient of %s whose bounds are equal modulo 256: change their lengths", describe(joined))
			start = end
		}
	}
}

var unarySymbols = map[string]Fn{
	"abs": Abs, "sign": Sign, "ceil": Ceil, "floor": Floor, "sin": Sin, "cos": Cos, "exp": Exp, "ln": Log,
	"neg": Neg, "sqrt": Sqrt, "tanh": Tanh, "sigmoid": Sigmoid, "log1p": Log1p, "expm1": Expm1, "softplus": Softplus,
}

func lowerUnary(b *Builder, symbol string, x Value) Value {
	switch symbol {
	case "log2":
		return b.Map(Mul, b.Map(Log, x), b.Scalar(x.Dtype(), math.Log2E))
	case "square":
		return b.Map(Mul, x, x)
	case "cube":
		return b.Map(Mul, b.Map(Mul, x, x), x)
	case "inv":
		return b.Map(Div, b.Scalar(x.Dtype(), 1), x)
	case "invSqrt":
		return b.Map(Div, b.Scalar(x.Dtype(), 1), b.Map(Sqrt, x))
	}
	fn, ok := unarySymbols[symbol]
	b.Check(ok, "the function %s has no kernel", symbol)
	return b.Map(fn, x)
}

var binarySymbols = map[string]Fn{
	"+": Add, "-": Sub, "⊙": Mul, "÷": Div, "^": Pow, "<": Less, "<=": LessEqual, "==": Equal, "!=": NotEqual,
}

func lowerBinary(b *Builder, symbol string, x, y Value) Value {
	switch symbol {
	case ">":
		return b.Map(Less, y, x)
	case ">=":
		return b.Map(LessEqual, y, x)
	}
	fn, ok := binarySymbols[symbol]
	b.Check(ok, "the operator %s has no kernel", symbol)
	return b.Map(fn, x, y)
}

// alike gives two operands one shape. To Gorgonia, (n), (n, 1) and (1, n) are the same, and any shape of one
// element is a scalar.
func alike(b *Builder, x, y Value) (Value, Value) {
	switch {
	case x.Size() == 1:
		return b.Reshape(x), y
	case y.Size() == 1:
		return x, b.Reshape(y)
	}
	return x, b.Reshape(y, x.shape...)
}

// padded adds trailing axes of length 1 until v has the given number.
func padded(b *Builder, v Value, axes int) Value {
	shape := v.Shape()
	for len(shape) < axes {
		shape = append(shape, 1)
	}
	return b.Reshape(v, shape...)
}

func lowerReduction(b *Builder, fn Fn, v Value, axes []int) Value {
	if len(axes) > 0 {
		v = padded(b, v, slices.Max(axes)+1)
	}
	return b.Reduce(fn, v, axes...)
}

// lowerRepeat repeats each element along an axis.
func lowerRepeat(b *Builder, v Value, axis, times int) Value {
	shape := slices.Insert(padded(b, v, axis+1).Shape(), axis+1, 1)
	v = b.Reshape(v, shape...)
	shape[axis+1] = times
	return b.Broadcast(v, shape...)
}

func lowerProduct(b *Builder, op builtin, x, y Value) Value {
	operator, transA, transB := op.product()
	matrix := func(v Value, transposed bool) Value {
		if v = padded(b, v, 2); transposed {
			return b.Transpose(v, 1, 0)
		}
		return v
	}
	switch operator {
	case matrixMatrix:
		return b.MatMul(matrix(x, transA), matrix(y, transB))
	case matrixVector:
		return b.MatMul(matrix(x, transA), b.Reshape(y, y.Size(), 1))
	case vectorVector:
		return b.Reduce(Add, b.Map(Mul, x, b.Reshape(y, x.shape...)))
	case outerProduct:
		return b.Map(Mul, b.Reshape(x, x.Size(), 1), b.Reshape(y, y.Size()))
	}

	b.Check(operator == batchedMatrix && len(x.shape) > 2 && len(y.shape) > 2, "this product has no kernel")
	batch := product(x.shape[:len(x.shape)-2])
	pick := func(v Value, i int, transposed bool) Value {
		rows, cols := v.shape[len(v.shape)-2], v.shape[len(v.shape)-1]
		return matrix(b.Reshape(b.Slice(b.Reshape(v, batch, rows, cols), 0, i, i+1), rows, cols), transposed)
	}
	products := make([]Value, batch)
	for i := range products {
		products[i] = b.MatMul(pick(x, i, transA), pick(y, i, transB))
	}
	return b.Concat(0, products...)
}

// softmaxFold reduces v along a softmax's axis, which it keeps.
func softmaxFold(b *Builder, op builtin, fn Fn, v Value) Value {
	axis := op.axis()
	if axis < 0 {
		axis += len(v.shape)
	}
	b.checkAxis(v, axis)
	shape := v.Shape()
	shape[axis] = 1
	return b.Reshape(b.Reduce(fn, v, axis), shape...)
}

func lowerSoftmax(b *Builder, op builtin, x Value) Value {
	b.Check(kindOf(x.Dtype()).isFloat(), "softmax is not defined on %v", x.Dtype())
	shifted := b.Map(Sub, x, softmaxFold(b, op, Max, x))
	exp := b.Map(Exp, shifted)
	total := softmaxFold(b, op, Add, exp)
	if op.isLog() {
		return b.Map(Sub, shifted, b.Map(Log, total))
	}
	return b.Map(Div, exp, total)
}

func lowerSoftmaxGrad(b *Builder, op builtin, y, dy Value) Value {
	if op.isLog() {
		return b.Map(Sub, dy, b.Map(Mul, b.Map(Exp, y), softmaxFold(b, op, Add, dy)))
	}
	return b.Map(Mul, y, b.Map(Sub, dy, softmaxFold(b, op, Add, b.Map(Mul, dy, y))))
}
