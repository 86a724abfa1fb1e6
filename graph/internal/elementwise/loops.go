package elementwise

import (
	"math"
	"unsafe"

	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/special"
)

// AddressOf returns where a slice starts, as a Loop takes it.
func AddressOf[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// SliceAt returns the n elements at an address.
func SliceAt[T any](p unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(p), n) }

// Pointers holds the addresses of a loop's operands.
type Pointers [3]unsafe.Pointer

// A Loop applies an elementwise function to n contiguous elements. dst may be one of the operands.
type Loop func(dst unsafe.Pointer, in Pointers, n int)

type (
	float   interface{ float32 | float64 }
	integer interface{ int32 | int64 | uint8 }
	number  interface{ float | integer }
)

// LoopFor returns the loop of fn on operands of one kind, or nil if there is none. Only convert reads result.
func LoopFor(fn Fn, operand, result Kind) Loop {
	switch operand {
	case Float32:
		if l := vectorLoop(fn); l != nil {
			return l
		}
		return floatLoop[float32](fn, result)
	case Float64:
		if f, ok := wideVectors[fn]; ok {
			return monadic(f)
		}
		return floatLoop[float64](fn, result)
	case Int32:
		return integerLoop[int32](fn, result)
	case Int64:
		return integerLoop[int64](fn, result)
	case Uint8:
		return integerLoop[uint8](fn, result)
	case Bool:
		return boolLoop(fn, result)
	}
	return nil
}

func monadic[T, R any](f func(dst []R, a []T)) Loop {
	return func(dst unsafe.Pointer, in Pointers, n int) { f(SliceAt[R](dst, n), SliceAt[T](in[0], n)) }
}

func dyadic[T, R any](f func(dst []R, a, b []T)) Loop {
	return func(dst unsafe.Pointer, in Pointers, n int) {
		f(SliceAt[R](dst, n), SliceAt[T](in[0], n), SliceAt[T](in[1], n))
	}
}

// each1 and each2 make a loop of a function of single elements.
func each1[T, R any](f func(a T) R) Loop {
	return func(dst unsafe.Pointer, in Pointers, n int) {
		out := SliceAt[R](dst, n)
		for i, a := range SliceAt[T](in[0], n) {
			out[i] = f(a)
		}
	}
}

func each2[T, R any](f func(a, b T) R) Loop {
	return func(dst unsafe.Pointer, in Pointers, n int) {
		out, b := SliceAt[R](dst, n), SliceAt[T](in[1], n)
		for i, a := range SliceAt[T](in[0], n) {
			out[i] = f(a, b[i])
		}
	}
}

var (
	unaryVectors = map[Fn]func(dst, a []float32){
		Neg: simd.Neg, Abs: simd.Abs, Sqrt: simd.Sqrt, Exp: simd.Exp, Log: simd.Log, Tanh: simd.Tanh,
		Sigmoid: simd.Sigmoid, ReLU: simd.ReLU, GELU: simd.GELU,
	}
	binaryVectors = map[Fn]func(dst, a, b []float32){
		Add: simd.Add, Sub: simd.Sub, Mul: simd.Mul, Div: simd.Div, Min: simd.Min, Max: simd.Max,
		ReLUGrad: simd.ReLUGrad, GELUGrad: simd.GELUGrad,
	}
	wideVectors = map[Fn]func(dst, a []float64){Log: simd.Log64, LogGamma: simd.LogGamma, Digamma: simd.Digamma}
	unaryFloats = map[Fn]func(float64) float64{
		Floor: math.Floor, Ceil: math.Ceil, Round: math.RoundToEven, Sqrt: math.Sqrt, Exp: math.Exp,
		Expm1: math.Expm1, Log1p: math.Log1p, Sin: math.Sin, Cos: math.Cos, Tanh: math.Tanh,
		Sigmoid: special.Sigmoid, Softplus: special.Softplus, GELU: special.GELU, LogGamma: special.LogGamma,
		Digamma: special.Digamma, Trigamma: special.Trigamma,
	}
)

func vectorLoop(fn Fn) Loop {
	if f, ok := unaryVectors[fn]; ok {
		return monadic(f)
	}
	if f, ok := binaryVectors[fn]; ok {
		return dyadic(f)
	}
	return nil
}

func floatLoop[T float](fn Fn, result Kind) Loop {
	if f, ok := unaryFloats[fn]; ok {
		return each1(func(a T) T { return T(f(float64(a))) })
	}
	switch fn {
	case Convert:
		switch result {
		case Int32:
			return saturate[T, int32](math.MinInt32, math.MaxInt32)
		case Int64:
			return saturate[T, int64](math.MinInt64, math.MaxInt64)
		case Uint8:
			return saturate[T, uint8](0, math.MaxUint8)
		}
	case ReLU:
		return each1(func(a T) T { return max(a, 0) })
	case Div:
		return each2(func(a, b T) T { return a / b })
	case Pow:
		return each2(func(a, b T) T { return T(math.Pow(float64(a), float64(b))) })
	case ReLUGrad:
		return each2(func(y, dy T) T { return choose(y > 0, dy, 0) })
	case GELUGrad:
		return each2(func(x, dy T) T { return dy * T(special.GELUSlope(float64(x))) })
	}
	return numberLoop[T](fn, result)
}

func saturate[T float, R integer](lowest, highest R) Loop {
	return each1(func(a T) R {
		switch {
		case a <= T(lowest):
			return lowest
		case a >= T(highest):
			return highest
		case math.IsNaN(float64(a)):
			return 0
		}
		return R(a)
	})
}

func integerLoop[T integer](fn Fn, result Kind) Loop {
	if fn == Div {
		return each2(func(a, b T) T {
			if b == 0 {
				return 0
			}
			return a / b
		})
	}
	return numberLoop[T](fn, result)
}

func numberLoop[T number](fn Fn, result Kind) Loop {
	switch fn {
	case Convert:
		return convertLoop[T](result)
	case Neg:
		return each1(func(a T) T { return -a })
	case Abs:
		return each1(func(a T) T { return max(a, choose(a > 0, 0, -a)) })
	case Sign:
		return each1(func(a T) T { return choose[T](a > 0, 1, 0) - choose[T](a < 0, 1, 0) })
	case Add:
		return each2(func(a, b T) T { return a + b })
	case Sub:
		return each2(func(a, b T) T { return a - b })
	case Mul:
		return each2(func(a, b T) T { return a * b })
	case Min:
		return each2(func(a, b T) T { return min(a, b) })
	case Max:
		return each2(func(a, b T) T { return max(a, b) })
	case Less:
		return each2(func(a, b T) bool { return a < b })
	case LessEqual:
		return each2(func(a, b T) bool { return a <= b })
	case Equal:
		return each2(func(a, b T) bool { return a == b })
	case NotEqual:
		return each2(func(a, b T) bool { return a != b })
	case Select:
		return map[uintptr]Loop{1: selectLoop[uint8], 4: selectLoop[uint32], 8: selectLoop[uint64]}[unsafe.Sizeof(T(0))]
	}
	return nil
}

func convertLoop[T number](result Kind) Loop {
	switch result {
	case Float32:
		return monadic(convertAll[T, float32])
	case Float64:
		return monadic(convertAll[T, float64])
	case Int32:
		return monadic(convertAll[T, int32])
	case Int64:
		return monadic(convertAll[T, int64])
	case Uint8:
		return monadic(convertAll[T, uint8])
	}
	return each1(func(a T) bool { return a != 0 })
}

func convertAll[T, R number](dst []R, src []T) {
	for i, a := range src {
		dst[i] = R(a)
	}
}

// CopyLoop is convert between equal kinds.
func CopyLoop(elementBytes int) Loop {
	return func(dst unsafe.Pointer, in Pointers, n int) {
		copy(SliceAt[byte](dst, n*elementBytes), SliceAt[byte](in[0], n*elementBytes))
	}
}

// boolLoop works on bools as the bytes 0 and 1.
func boolLoop(fn Fn, result Kind) Loop {
	switch fn {
	case Not:
		return each1(func(a uint8) uint8 { return a ^ 1 })
	case And:
		return each2(func(a, b uint8) uint8 { return a & b })
	case Or:
		return each2(func(a, b uint8) uint8 { return a | b })
	case Convert, Equal, NotEqual, Select:
		return numberLoop[uint8](fn, result)
	}
	return nil
}

// selectLoop works on the values' bits. A mask, unlike a branch, costs the same however the conditions fall.
func selectLoop[Bits uint8 | uint32 | uint64](dst unsafe.Pointer, in Pointers, n int) {
	conditions := SliceAt[uint8](in[0], n)
	out, yes, no := SliceAt[Bits](dst, n)[:len(conditions)], SliceAt[Bits](in[1], n)[:len(conditions)], SliceAt[Bits](in[2], n)[:len(conditions)]
	for i, condition := range conditions {
		out[i] = no[i] ^ (no[i]^yes[i])&-Bits(condition)
	}
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
