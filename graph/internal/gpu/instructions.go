package gpu

import (
	"fmt"
	"math"

	"github.com/clew/clew/graph/internal/elementwise"
)

// The arithmetic here is rounded one instruction at a time (.rn), which stops the assembler from fusing a
// multiply with an add. So it gives the CPU's bits.

func literal(k elementwise.Kind, x float64) string {
	switch k {
	case elementwise.Float32:
		return fmt.Sprintf("0f%08X", math.Float32bits(float32(x)))
	case elementwise.Float64:
		return fmt.Sprintf("0d%016X", math.Float64bits(x))
	}
	return fmt.Sprint(int64(x))
}

// apply emits one elementwise function.
func (w *chainWriter) apply(fn elementwise.Fn, result elementwise.Kind, x []register) register {
	k := x[len(x)-1].kind
	var name string
	switch {
	case fn == elementwise.Convert:
		name = w.convert(x[0], result)
	case fn == elementwise.Select:
		name = w.pick(k, w.test("ne", x[0], "0"), x[1], x[2])
	case fn.Compares():
		test := map[elementwise.Fn]string{elementwise.Less: "lt", elementwise.LessEqual: "le", elementwise.Equal: "eq", elementwise.NotEqual: choose(k.IsFloat(), "neu", "ne")}[fn]
		name = w.pick(elementwise.Bool, w.test(test, x[0], x[1]), 1, 0)
	case fn == elementwise.Sign:
		zero := literal(k, 0)
		name = w.pick(k, w.test("gt", x[0], zero), literal(k, 1), w.pick(k, w.test("lt", x[0], zero), literal(k, -1), zero))
	case fn == elementwise.Neg, fn == elementwise.Abs:
		name = w.op(ptxType(k), choose(fn == elementwise.Neg, "neg.", "abs.")+ptxType(k), x[0])
	case k.IsFloat():
		name = w.floatFn(fn, x)
	default:
		name = w.integerFn(fn, x)
	}
	if result == elementwise.Uint8 {
		name = w.op("s32", "and.b32", name, 255)
	}
	return register{name, result}
}

func (w *chainWriter) test(comparison string, a register, b any) string {
	return w.op("pred", fmt.Sprintf("setp.%s.%s", comparison, ptxType(a.kind)), a, b)
}

func (w *chainWriter) pick(k elementwise.Kind, predicate string, yes, no any) string {
	return w.op(ptxType(k), "selp."+ptxType(k), yes, no, predicate)
}

var floatInstructions = map[elementwise.Fn]string{
	elementwise.Floor: "cvt.rmi.%[1]s.%[1]s", elementwise.Ceil: "cvt.rpi.%[1]s.%[1]s", elementwise.Round: "cvt.rni.%[1]s.%[1]s", elementwise.Sqrt: "sqrt.rn.%s",
	elementwise.Add: "add.rn.%s", elementwise.Sub: "sub.rn.%s", elementwise.Mul: "mul.rn.%s", elementwise.Div: "div.rn.%s",
}

func (w *chainWriter) floatFn(fn elementwise.Fn, x []register) string {
	k, a, b := x[0].kind, x[0], x[len(x)-1]
	t, zero := ptxType(k), literal(k, 0)
	if instruction, ok := floatInstructions[fn]; ok {
		return w.op(t, fmt.Sprintf(instruction, t), []any{a, b}[:len(x)]...)
	}
	switch fn {
	case elementwise.ReLU:
		return w.pick(k, w.test("gtu", a, zero), a, zero)
	case elementwise.ReLUGrad:
		return w.pick(k, w.test("gt", a, zero), b, zero)
	case elementwise.Min, elementwise.Max:
		// The plain instructions would drop a NaN.
		plain := w.op(t, choose(fn == elementwise.Min, "min.", "max.")+t, a, b)
		return w.pick(k, w.test("nan", a, b), literal(k, math.NaN()), plain)
	}

	function, result, bits := fmt.Sprintf("%v_%s", fn, t), w.fresh(t), t[1:]
	w.calls = append(w.calls, function)
	w.code.WriteString("\t{\n")
	for _, name := range []string{"first", "second", "result"} {
		w.emit(".param .b%s %s", bits, name)
	}
	w.emit("st.param.%s [first], %v", t, a)
	w.emit("st.param.%s [second], %v", t, b)
	w.emit("call.uni (result), %s, (first, second)", function)
	w.emit("ld.param.%s %s, [result]", t, result)
	w.code.WriteString("\t}\n")
	return result
}

var integerInstructions = map[elementwise.Fn]string{elementwise.Add: "add.", elementwise.Sub: "sub.", elementwise.Mul: "mul.lo.", elementwise.Min: "min.", elementwise.Max: "max."}

func (w *chainWriter) integerFn(fn elementwise.Fn, x []register) string {
	k, a, b := x[0].kind, x[0], x[len(x)-1]
	t := ptxType(k)
	switch fn {
	case elementwise.Not:
		return w.op(t, "xor.b32", a, 1)
	case elementwise.And, elementwise.Or:
		return w.op(t, choose(fn == elementwise.And, "and.b32", "or.b32"), a, b)
	case elementwise.Div:
		// PTX leaves a division by 0 undefined, and the least integer over -1.
		byZero, byMinusOne := w.test("eq", b, 0), w.test("eq", b, -1)
		quotient := w.op(t, "div."+t, a, w.pick(k, w.op("pred", "or.pred", byZero, byMinusOne), 1, b))
		return w.pick(k, byZero, 0, w.pick(k, byMinusOne, w.op(t, "neg."+t, a), quotient))
	}
	return w.op(t, integerInstructions[fn]+t, a, b)
}

func (w *chainWriter) convert(a register, to elementwise.Kind) string {
	from, t := a.kind, ptxType(to)
	cvt := func(rounding string) string {
		return w.op(t, fmt.Sprintf("cvt%s.%s.%s", rounding, t, ptxType(from)), a)
	}
	switch {
	case to == elementwise.Bool:
		return w.pick(to, w.test(choose(from.IsFloat(), "neu", "ne"), a, literal(from, 0)), 1, 0)
	case ptxType(from) == t:
		return a.name
	case from == elementwise.Float32 && to == elementwise.Float64, !from.IsFloat() && !to.IsFloat():
		return cvt("")
	case to.IsFloat():
		return cvt(".rn")
	}
	whole := w.pick(to, w.test("nan", a, a), 0, cvt(".rzi"))
	if to == elementwise.Uint8 {
		return w.op(t, "min.s32", w.op(t, "max.s32", whole, 0), 255)
	}
	return whole
}
