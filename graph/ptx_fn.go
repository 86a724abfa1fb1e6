package graph

import (
	"fmt"
	"math"
)

// The arithmetic here is rounded one instruction at a time (.rn), which stops the assembler from fusing a
// multiply with an add. So it gives the CPU's bits.

func literal(k kind, x float64) string {
	switch k {
	case kindFloat32:
		return fmt.Sprintf("0f%08X", math.Float32bits(float32(x)))
	case kindFloat64:
		return fmt.Sprintf("0d%016X", math.Float64bits(x))
	}
	return fmt.Sprint(int64(x))
}

// apply emits one elementwise function.
func (w *chainWriter) apply(fn Fn, result kind, x []register) register {
	k := x[len(x)-1].kind
	var name string
	switch {
	case fn == convert:
		name = w.convert(x[0], result)
	case fn == Select:
		name = w.pick(k, w.test("ne", x[0], "0"), x[1], x[2])
	case fn.compares():
		test := map[Fn]string{Less: "lt", LessEqual: "le", Equal: "eq", NotEqual: choose(k.isFloat(), "neu", "ne")}[fn]
		name = w.pick(kindBool, w.test(test, x[0], x[1]), 1, 0)
	case fn == Sign:
		zero := literal(k, 0)
		name = w.pick(k, w.test("gt", x[0], zero), literal(k, 1), w.pick(k, w.test("lt", x[0], zero), literal(k, -1), zero))
	case fn == Neg, fn == Abs:
		name = w.op(k.ptx(), choose(fn == Neg, "neg.", "abs.")+k.ptx(), x[0])
	case k.isFloat():
		name = w.floatFn(fn, x)
	default:
		name = w.integerFn(fn, x)
	}
	if result == kindUint8 {
		name = w.op("s32", "and.b32", name, 255)
	}
	return register{name, result}
}

func (w *chainWriter) test(comparison string, a register, b any) string {
	return w.op("pred", fmt.Sprintf("setp.%s.%s", comparison, a.kind.ptx()), a, b)
}

func (w *chainWriter) pick(k kind, predicate string, yes, no any) string {
	return w.op(k.ptx(), "selp."+k.ptx(), yes, no, predicate)
}

var floatInstructions = map[Fn]string{
	Floor: "cvt.rmi.%[1]s.%[1]s", Ceil: "cvt.rpi.%[1]s.%[1]s", Round: "cvt.rni.%[1]s.%[1]s", Sqrt: "sqrt.rn.%s",
	Add: "add.rn.%s", Sub: "sub.rn.%s", Mul: "mul.rn.%s", Div: "div.rn.%s",
}

func (w *chainWriter) floatFn(fn Fn, x []register) string {
	k, a, b := x[0].kind, x[0], x[len(x)-1]
	t, zero := k.ptx(), literal(k, 0)
	if instruction, ok := floatInstructions[fn]; ok {
		return w.op(t, fmt.Sprintf(instruction, t), []any{a, b}[:len(x)]...)
	}
	switch fn {
	case ReLU:
		return w.pick(k, w.test("gtu", a, zero), a, zero)
	case ReLUGrad:
		return w.pick(k, w.test("gt", a, zero), b, zero)
	case Min, Max:
		// The plain instructions would drop a NaN.
		plain := w.op(t, choose(fn == Min, "min.", "max.")+t, a, b)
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

var integerInstructions = map[Fn]string{Add: "add.", Sub: "sub.", Mul: "mul.lo.", Min: "min.", Max: "max."}

func (w *chainWriter) integerFn(fn Fn, x []register) string {
	k, a, b := x[0].kind, x[0], x[len(x)-1]
	t := k.ptx()
	switch fn {
	case Not:
		return w.op(t, "xor.b32", a, 1)
	case And, Or:
		return w.op(t, choose(fn == And, "and.b32", "or.b32"), a, b)
	case Div:
		// PTX leaves a division by 0 undefined, and the least integer over -1.
		byZero, byMinusOne := w.test("eq", b, 0), w.test("eq", b, -1)
		quotient := w.op(t, "div."+t, a, w.pick(k, w.op("pred", "or.pred", byZero, byMinusOne), 1, b))
		return w.pick(k, byZero, 0, w.pick(k, byMinusOne, w.op(t, "neg."+t, a), quotient))
	}
	return w.op(t, integerInstructions[fn]+t, a, b)
}

func (w *chainWriter) convert(a register, to kind) string {
	from, t := a.kind, to.ptx()
	cvt := func(rounding string) string { return w.op(t, fmt.Sprintf("cvt%s.%s.%s", rounding, t, from.ptx()), a) }
	switch {
	case to == kindBool:
		return w.pick(to, w.test(choose(from.isFloat(), "neu", "ne"), a, literal(from, 0)), 1, 0)
	case from.ptx() == t:
		return a.name
	case from == kindFloat32 && to == kindFloat64, !from.isFloat() && !to.isFloat():
		return cvt("")
	case to.isFloat():
		return cvt(".rn")
	}
	whole := w.pick(to, w.test("nan", a, a), 0, cvt(".rzi"))
	if to == kindUint8 {
		return w.op(t, "min.s32", w.op(t, "max.s32", whole, 0), 255)
	}
	return whole
}
