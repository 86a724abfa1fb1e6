package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func norm() {
	moments()
	elementwise("normalize", []string{"dst", "x", "center", "scale", "shift"}, nil, 4, func(s step) {
		s.prefetch("dst", "x")
		s.store("dst", s.load("x").sub(s.load("center")).mulAdd(s.load("scale"), s.load("shift")))
	})
	elementwise("normalizeGrad", []string{"dst", "dy", "gain", "x", "center", "scale", "shift"}, nil, 2, func(s step) {
		s.prefetch("dst", "dy", "x")
		affine := s.load("x").sub(s.load("center")).mulAdd(s.load("scale"), s.load("shift"))
		s.store("dst", affine.addProduct(s.load("dy"), s.load("gain")))
	})
}

// moments takes a length that is a positive multiple of doubleWidth. It rounds each product, as the twin that
// finishes the tail does.
func moments() {
	begin("moments", "func(sum, dot []float64, a, b []float32, center []float64)")
	sum, dot, a, b, center := baseOf("sum"), baseOf("dot"), baseOf("a"), baseOf("b"), baseOf("center")
	n, i := lenOf("sum"), zeroed()
	double := operand.Mem{Index: i, Scale: 2 * floatBytes}
	sumAt, dotAt, centerAt := double, double, double
	sumAt.Base, dotAt.Base, centerAt.Base = sum, dot, center

	build.Label("loop")
	build.PREFETCHT0(element(a, i).Offset(streamAhead))
	build.PREFETCHT0(element(b, i).Offset(streamAhead))
	x, y := newVector(), newVector()
	build.VCVTPS2PD(element(a, i), x)
	build.VCVTPS2PD(element(b, i), y)
	build.VSUBPD(centerAt, y, y)
	build.VMULPD(x, y, y)
	build.VADDPD(sumAt, x, x)
	build.VADDPD(dotAt, y, y)
	build.VMOVUPD(x, sumAt)
	build.VMOVUPD(y, dotAt)
	build.ADDQ(operand.U8(doubleWidth), i)
	build.CMPQ(i, n)
	build.JL(label("loop"))
	end()
}
