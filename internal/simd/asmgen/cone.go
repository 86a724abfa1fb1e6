package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// coneVectors is the number of vectors that each pass takes at a time.
const coneVectors = 4

// cone writes two passes over a positive multiple of 64 values: one for the largest, and one for the mask, of
// which each lane gives a bit.
func cone() {
	begin("inCone", "func(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share float32)")
	values, n := baseOf("values"), lenOf("values")
	floor := largest(values, n).mul(uniform{broadcastParam("share")})
	build.VMAXPS(bits(1).Op, floor[0], floor[0]) // the least positive number

	dst, cos, pointer := baseOf("dst"), broadcastParam("cos"), intParam("axis")
	axis := make(bundle, 3).each(func(k int, v reg.VecVirtual) {
		build.VBROADCASTSS(operand.Mem{Base: pointer, Disp: floatBytes * k}, v)
	})
	x, y, z := baseOf("vertices"), build.GP64(), build.GP64()
	build.LEAQ(element(x, n), y)
	build.LEAQ(element(y, n), z)

	i, maskBytes := zeroed(), vectorWidth/8
	build.Label("mask")
	for j := range coneVectors {
		at := func(base reg.Register) uniform { return uniform{element(base, i).Offset(j * vectorBytes)} }
		dot := axis[:1].mul(at(x)).addProduct(axis[1:2], at(y)).addProduct(axis[2:], at(z))
		chosen := dot.abs().is(greater, uniform{cos}).and(floor.is(notGreater, at(values))).laneBits(build.VMOVMSKPS)
		if to := (operand.Mem{Base: dst, Disp: j * maskBytes}); maskBytes == 2 {
			build.MOVW(chosen.As16(), to)
		} else {
			build.MOVB(chosen.As8(), to)
		}
	}
	build.ADDQ(operand.U8(coneVectors*maskBytes), dst)
	build.ADDQ(operand.U8(coneVectors*vectorWidth), i)
	build.CMPQ(i, n)
	build.JL(label("mask"))
	end()
}

// largest returns one vector that holds the largest of 0 and the values in every lane.
func largest(values, n reg.Register) bundle {
	tops, i := make(bundle, coneVectors).each(func(_ int, v reg.VecVirtual) { build.VXORPS(v, v, v) }), zeroed()
	build.Label("largest")
	for j, top := range tops {
		build.VMAXPS(element(values, i).Offset(j*vectorBytes), top, top)
	}
	build.ADDQ(operand.U8(coneVectors*vectorWidth), i)
	build.CMPQ(i, n)
	build.JL(label("largest"))

	top, swapped := tops[0], newVector()
	for _, other := range tops[1:] {
		build.VMAXPS(other, top, top)
	}
	const halves, pairs, neighbours = 0x01, 0x4e, 0xb1
	if target == avx512 {
		for _, order := range []operand.U8{pairs, neighbours} {
			build.VSHUFF32X4(order, top, top, swapped)
			build.VMAXPS(swapped, top, top)
		}
	} else {
		build.VPERM2F128(operand.U8(halves), top, top, swapped)
		build.VMAXPS(swapped, top, top)
	}
	for _, order := range []operand.U8{pairs, neighbours} {
		build.VPERMILPS(order, top, swapped)
		build.VMAXPS(swapped, top, top)
	}
	return tops[:1]
}
