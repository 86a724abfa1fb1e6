package main

import "github.com/mmcloughlin/avo/build"

func arith() {
	binary("add", 4, func(a, b bundle) bundle { return a.add(b) })
	binary("sub", 4, func(a, b bundle) bundle { return a.sub(b) })
	binary("mul", 4, func(a, b bundle) bundle { return a.mul(b) })
	binary("div", 2, func(a, b bundle) bundle { return a.div(b) })
	binary("minimum", 2, func(a, b bundle) bundle { return a.binary(build.VMINPS, b).spoil(a.is(unordered, b)) })
	binary("maximum", 2, func(a, b bundle) bundle { return a.binary(build.VMAXPS, b).spoil(a.is(unordered, b)) })
	unary("neg", 4, func(a bundle) bundle { return a.xor(signBit()) })
	unary("abs", 4, bundle.abs)
	unary("sqrt", 2, func(a bundle) bundle { return a.unary(build.VSQRTPS) })
	unary("relu", 4, func(a bundle) bundle { return a.atLeast(0) })
	binary("reluGrad", 4, func(y, dy bundle) bundle { return y.is(greater, number(0)).keep(dy) })
	elementwise("fill", []string{"dst"}, []string{"v"}, 4, func(s step) { s.store("dst", s.scalar("v")) })
}

func adamW() {
	const momentFloor = 1e-30
	flush := func(b bundle) bundle { return b.abs().is(notLess, number(momentFloor)).keep(b) }
	scalars := []string{"gradScale", "beta1", "rest1", "beta2", "rest2", "decay", "stepSize", "invSqrtBias2", "epsilon"}
	elementwise("adamW", []string{"w", "m", "v", "g"}, scalars, 1, func(s step) {
		g := s.load("g").mul(s.scalar("gradScale"))
		m := flush(g.mul(s.scalar("rest1")).addProduct(s.load("m"), s.scalar("beta1")))
		v := flush(g.mul(s.scalar("rest2")).mul(g).addProduct(s.load("v"), s.scalar("beta2")))
		s.store("m", m)
		s.store("v", v)
		ratio := m.div(v.unary(build.VSQRTPS).mulAdd(s.scalar("invSqrtBias2"), s.scalar("epsilon")))
		s.store("w", s.load("w").mul(s.scalar("decay")).subProduct(ratio, s.scalar("stepSize")))
	})
}
