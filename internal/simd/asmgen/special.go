package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
)

// The polynomials of exp, log and tanh have the coefficients that Moshier published for Cephes.

const (
	// ln2High has so few bits that its product with any exponent is exact.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High

	mantissaBits = 23
	exponentBias = 127
	// rounder is so large that adding it leaves a number's nearest integer in the low bits of the sum.
	rounder = 3 << (mantissaBits - 1)

	geluReach = 6
)

func special() {
	unary("exp", 3, exp)
	unary("log", 2, logarithm)
	unary("tanh", 2, tanh)
	unary("sigmoid", 2, sigmoid)
	unary("gelu", 3, gelu)
	elementwise("geluGrad", []string{"dst", "x", "dy"}, nil, 3, func(s step) {
		s.store("dst", geluSlope(func() bundle { return s.load("x") }).mul(s.load("dy")))
	})
}

// expReduced returns e^r for |r| up to ln(2)/2.
func expReduced(r bundle) bundle {
	return r.polynomial(1.9875691500e-4, 1.3981999507e-3, 8.3334519073e-3, 4.1665795894e-2, 1.6666665459e-1,
		5.0000001201e-1, 1, 1)
}

func exp(x bundle) bundle {
	// Past these bounds the result is zero or infinite anyway.
	x = x.atLeast(-104).atMost(89)
	n := x.load(number(rounder)).addProduct(x, number(math.Log2E)).sub(number(rounder))
	p := expReduced(x.subProduct(n, number(ln2High)).subProduct(n, number(ln2Low)))

	// 2^n may not be a normal number, but its two halves are.
	power := func(k bundle) bundle {
		return k.binary(build.VPADDD, bits(exponentBias)).shift(build.VPSLLD, mantissaBits)
	}
	whole := n.unary(build.VCVTPS2DQ)
	half := whole.shift(build.VPSRAD, 1)
	return p.mul(power(half)).mul(power(whole.binary(build.VPSUBD, half)))
}

func logarithm(x bundle) bundle {
	// Subnormal numbers are first made normal. Then x = m 2^e, with m between sqrt(1/2) and sqrt(2).
	tiny := x.is(less, number(0x1p-126))
	normal := x.replace(tiny, x.mul(number(1<<mantissaBits)))
	whole := normal.binary(build.VPSUBD, number(math.Sqrt2/2)).shift(build.VPSRAD, mantissaBits)
	f := normal.binary(build.VPSUBD, whole.shift(build.VPSLLD, mantissaBits)).sub(number(1))
	e := whole.unary(build.VCVTDQ2PS).sub(tiny.keep(number(mantissaBits)))

	p := f.polynomial(7.0376836292e-2, -1.1514610310e-1, 1.1676998740e-1, -1.2420140846e-1, 1.4249322787e-1,
		-1.6668057665e-1, 2.0000714765e-1, -2.4999993993e-1, 3.3333331174e-1, -0.5)
	y := p.mul(f).mul(f).addProduct(e, number(ln2Low)).add(f).addProduct(e, number(ln2High))

	y = y.replace(x.is(equal, number(0)), number(float32(math.Inf(-1))))
	y = y.replace(x.is(notLess, number(float32(math.Inf(1)))), x)
	return y.spoil(x.is(less, number(0)))
}

func tanh(x bundle) bundle {
	t := x.abs().atMost(10)
	far := t.shared(number(1)).sub(t.shared(number(2)).div(exp(t.add(t)).add(number(1))))

	// Near zero that form cancels.
	square := t.mul(t)
	near := square.polynomial(-5.70498872745e-3, 2.06390887954e-2, -5.37397155531e-2, 1.33314422036e-1,
		-3.33332819422e-1).mul(square).mulAdd(t, t)
	return far.replace(t.is(less, number(0.625)), near).or(x.and(signBit()))
}

// sigmoid works from e^-|x|, which cannot overflow.
func sigmoid(x bundle) bundle {
	e := exp(x.or(signBit()))
	return x.shared(number(1)).replace(x.signs(), e).div(e.add(number(1)))
}

// gaussian returns e^(-t²/2) for t up to geluReach, where the power of two needs none of the care taken in exp.
func gaussian(t bundle) bundle {
	x := t.mul(t).mul(number(-0.5))
	rounded := x.load(number(rounder)).addProduct(x, number(math.Log2E))
	p := expReduced(x.subProduct(rounded.sub(number(rounder)), number(math.Ln2)))
	return p.binary(build.VPADDD, rounded.shift(build.VPSLLD, mantissaBits))
}

// scaledTail returns Φ(-t) e^(t²/2) for t from 0 to geluReach. The polynomial in 1/(1 + 9t/32) is a minimax fit
// that keeps the error of t Φ(-t) below 2.3e-8 and the relative error below 2.3e-5.
func scaledTail(t bundle) bundle {
	u := t.shared(number(1)).div(t.load(number(1)).addProduct(t, number(9.0/32)))
	return u.polynomial(-0.103006612, 0.373105164, -0.212464093, 0.252325596, 0.0738145795, 0.116225388).mul(u)
}

// gelu uses x Φ(x) = max(x, 0) - |x| Φ(-|x|), which does not cancel on either side.
func gelu(x bundle) bundle {
	t := x.abs().atMost(geluReach)
	positive := x.atLeast(0)
	factor := scaledTail(t).mul(t)
	return positive.subProduct(t.is(less, number(geluReach)).keep(factor), gaussian(t))
}

// geluSlope finds the slope at -|x|, Φ(-t) - t φ(t); the slope at |x| is one less that. It loads x twice for want
// of registers.
func geluSlope(x func() bundle) bundle {
	t := x().abs().atMost(geluReach)
	factor := scaledTail(t).subProduct(t, number(1/(math.Sqrt2*math.SqrtPi)))
	left := t.is(notAtLeast, number(geluReach)).keep(factor).mul(gaussian(t))
	return t.shared(number(1)).sub(left).replace(x().signs(), left)
}
