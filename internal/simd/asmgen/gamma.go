package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	wideBytes        = 8
	wideMantissaBits = 52
	// gammaShift is how far the recurrences move an argument up, to where Stirling's series gives 15 digits.
	gammaShift = 8
)

func gamma() {
	wideUnary("log64", wideLog)
	wideUnary("logGamma", logGamma)
	wideUnary("digamma", digamma)
}

// wideUnary writes a float64 routine over whole vectors. It stops at the first one with an element outside 2⁻¹⁰⁰
// to 2¹⁰⁰, so that f meets no special case, and returns the number of elements done.
func wideUnary(name string, f func(x bundle) bundle) {
	begin(name, "func(dst, a []float64) int")
	dst, a, last, i := baseOf("dst"), baseOf("a"), lenOf("dst"), zeroed()
	build.SUBQ(operand.U8(doubleWidth), last)
	at := func(base reg.Register) operand.Mem { return operand.Mem{Base: base, Index: i, Scale: wideBytes} }

	build.Label("loop")
	build.CMPQ(i, last)
	build.JG(label("done"))
	x := make(bundle, 1).load(uniform{at(a)})
	outside := x.isWide(notAtLeast, 0x1p-100).or(x.isWide(greater, 0x1p100)).laneBits(build.VMOVMSKPD)
	build.TESTL(outside, outside)
	build.JNZ(label("done"))
	build.VMOVUPS(f(x)[0], at(dst))
	build.ADDQ(operand.U8(doubleWidth), i)
	build.JMP(label("loop"))
	build.Label("done")
	build.Store(i, build.ReturnIndex(0))
	end()
}

func wideBits(w uint64) uniform {
	lo, hi := uint32(w), uint32(w>>32)
	return constant(table(fmt.Sprintf("x%016x", w), lo, hi, lo, hi, lo, hi, lo, hi), build.VBROADCASTSD)
}

func wide(v float64) uniform { return wideBits(math.Float64bits(v)) }

func (b bundle) plus(s source) bundle  { return b.binary(build.VADDPD, s) }
func (b bundle) minus(s source) bundle { return b.binary(build.VSUBPD, s) }
func (b bundle) times(s source) bundle { return b.binary(build.VMULPD, s) }
func (b bundle) over(s source) bundle  { return b.binary(build.VDIVPD, s) }

func (b bundle) isWide(p predicate, v float64) mask { return b.compare(build.VCMPPD, p, wide(v)) }

// widePolynomial evaluates one at b. The highest power's coefficient comes first.
func (b bundle) widePolynomial(coefficients ...float64) bundle {
	p := b.load(wide(coefficients[0]))
	for _, c := range coefficients[1:] {
		p.fused(build.VFMADD213PD, b, wide(c))
	}
	return p
}

// wideLog writes x as (1+f) 2^e, with 1+f between sqrt(1/2) and sqrt(2), and sums the series of 2 atanh(f/(2+f)).
func wideLog(x bundle) bundle {
	const unit, bias = 1 << wideMantissaBits, 1023
	root := math.Float64bits(math.Sqrt2 / 2)
	moved := x.binary(build.VPADDQ, wideBits(math.Float64bits(1)-root))
	e := moved.shift(build.VPSRLQ, wideMantissaBits).or(wide(unit)).minus(wide(unit + bias))
	f := moved.and(wideBits(unit-1)).binary(build.VPADDQ, wideBits(root)).minus(wide(1))

	s := f.over(f.plus(wide(2)))
	square := s.times(s)
	rest := square.widePolynomial(2./21, 2./19, 2./17, 2./15, 2./13, 2./11, 2./9, 2./7, 2./5, 2./3).times(square)
	return f.minus(s.times(f.minus(rest))).fused(build.VFMADD231PD, e, wide(math.Ln2))
}

// rising returns x (x+1) ... (x+gammaShift-1) and, if asked, its derivative.
func rising(x bundle, withSlope bool) (product, slope bundle) {
	product = x
	if withSlope {
		slope = x.load(wide(1))
	}
	for i := 1; i < gammaShift; i++ {
		factor := x.plus(wide(float64(i)))
		slope.fused(build.VFMADD213PD, factor, product)
		product = product.times(factor)
	}
	return product, slope
}

func logGamma(x bundle) bundle {
	product, _ := rising(x, false)
	y := x.plus(wide(gammaShift))
	inverse := x.load(wide(1)).over(y)
	series := inverse.times(inverse).widePolynomial(1./156, -691./360360, 1./1188, -1./1680, 1./1260, -1./360, 1./12).times(inverse)
	result := y.minus(wide(0.5)).times(wideLog(y)).minus(y).plus(wide(math.Log(2*math.Pi) / 2)).plus(series).minus(wideLog(product))
	return x.isWide(notEqual, 1).and(x.isWide(notEqual, 2)).keepBy(build.VMOVUPD_Z, result)
}

func digamma(x bundle) bundle {
	product, slope := rising(x, true)
	y := x.plus(wide(gammaShift))
	inverse := x.load(wide(1)).over(y)
	square := inverse.times(inverse)
	series := square.widePolynomial(1./12, -691./32760, 1./132, -1./240, 1./252, -1./120, 1./12).times(square)
	return wideLog(y).minus(inverse.times(wide(0.5))).minus(series).minus(slope.over(product))
}
