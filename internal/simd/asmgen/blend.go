package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blend writes the weighted sum of eight rows, whose length is a positive multiple of a vector's.
func blend() {
	begin("blend", "func(dst, src []float32, starts *[8]int, weights *[8]float32)")
	src, starts, weights := baseOf("src"), intParam("starts"), intParam("weights")
	rows := make([]reg.GPVirtual, 8)
	factors := make(bundle, len(rows)).each(func(k int, v reg.VecVirtual) {
		rows[k] = build.GP64()
		build.MOVQ(operand.Mem{Base: starts, Disp: 8 * k}, rows[k])
		build.LEAQ(element(src, rows[k]), rows[k])
		build.VBROADCASTSS(operand.Mem{Base: weights, Disp: floatBytes * k}, v)
	})

	dst, n, i, total := baseOf("dst"), lenOf("dst"), zeroed(), newVector()
	build.Label("loop")
	build.VXORPS(total, total, total)
	for k, row := range rows {
		build.VFMADD231PS(element(row, i), factors[k], total)
	}
	build.VMOVUPS(total, element(dst, i))
	build.ADDQ(operand.U8(vectorWidth), i)
	build.CMPQ(i, n)
	build.JL(label("loop"))
	end()
}
