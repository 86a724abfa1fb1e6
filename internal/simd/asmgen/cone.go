package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// coneVectors is the number of vectors that each pass takes at a time.
const coneVectors = 4

func cone() {
	coneMask()
	strongestInCone()
}

const coneArguments = "values, vertices []float32, axis *[3]float32, cos, share, least float32"

// coneTest returns a function that says which vertices lie in the cone, given where to find a vector of an array.
func coneTest(n reg.Register) func(at func(base reg.Register) uniform) mask {
	cos, pointer := broadcastParam("cos"), intParam("axis")
	axis := make(bundle, 3).each(func(k int, v reg.VecVirtual) {
		build.VBROADCASTSS(operand.Mem{Base: pointer, Disp: floatBytes * k}, v)
	})
	x, y, z := baseOf("vertices"), build.GP64(), build.GP64()
	build.LEAQ(element(x, n), y)
	build.LEAQ(element(y, n), z)
	return func(at func(base reg.Register) uniform) mask {
		return axis[:1].mul(at(x)).addProduct(axis[1:2], at(y)).addProduct(axis[2:], at(z)).abs().is(greater, uniform{cos})
	}
}

// floorUnder returns the least value that counts, given the largest.
func floorUnder(top bundle) bundle {
	floor := top.mul(uniform{broadcastParam("share")})
	build.VMAXPS(broadcastParam("least"), floor[0], floor[0])
	build.VMAXPS(bits(1).Op, floor[0], floor[0]) // the least positive number
	return floor
}

// coneMask writes two passes over a positive multiple of 64 values: one for the largest, and one for the mask, of
// which each lane gives a bit.
func coneMask() {
	begin("inCone", "func(dst []uint64, "+coneArguments+")")
	values, n := baseOf("values"), lenOf("values")
	floor := floorUnder(largest(values, n))

	dst, inside := baseOf("dst"), coneTest(n)
	i, maskBytes := zeroed(), vectorWidth/8
	build.Label("mask")
	for j := range coneVectors {
		at := func(base reg.Register) uniform { return uniform{element(base, i).Offset(j * vectorBytes)} }
		chosen := inside(at).and(floor.is(notGreater, at(values))).laneBits(build.VMOVMSKPS)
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

// strongestInCone writes one pass, in which each lane keeps its best value and how far before the end that lay. It returns the
// winner's distance, or 0.
func strongestInCone() {
	begin("strongestInCone", "func("+coneArguments+") int")
	values, n := baseOf("values"), lenOf("values")
	inside := coneTest(n)
	kept := make(bundle, 3).each(func(_ int, v reg.VecVirtual) { build.VXORPS(v, v, v) })
	top, best, bestLeft := kept[:1], kept[1:2], kept[2:]
	lanes := make([]uint32, 16)
	for i := range lanes {
		lanes[i] = math.Float32bits(float32(i))
	}
	count := newVector()
	build.VCVTSI2SSQ(n, top[0].AsX(), count.AsX())
	build.VBROADCASTSS(count.AsX(), count)
	left, width := bundle{count}.sub(uniform{table("laneNumbers", lanes...)}), top.shared(number(float32(vectorWidth)))

	i := zeroed()
	build.Label("search")
	at := func(base reg.Register) uniform { return uniform{element(base, i)} }
	build.VMAXPS(at(values).Op, top[0], top[0])
	offered := inside(at).keep(at(values))
	build.VMOVUPS(bestLeft.replace(offered.is(greater, best), left)[0], bestLeft[0])
	build.VMAXPS(offered[0], best[0], best[0])
	build.VSUBPS(width[0], left[0], left[0])
	build.ADDQ(operand.U8(vectorWidth), i)
	build.CMPQ(i, n)
	build.JL(label("search"))

	needed := floorUnder(spreadLargest(top)).binary(build.VMAXPS, spreadLargest(best.load(best)))
	result := build.GP64()
	build.VCVTTSS2SIQ(spreadLargest(needed.is(notGreater, best).keep(bestLeft))[0].AsX(), result)
	build.Store(result, build.ReturnIndex(0))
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

	for _, other := range tops[1:] {
		build.VMAXPS(other, tops[0], tops[0])
	}
	return spreadLargest(tops[:1])
}

// spreadLargest overwrites every lane of one vector with the largest.
func spreadLargest(b bundle) bundle {
	top, swapped := b[0], newVector()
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
	return b
}
