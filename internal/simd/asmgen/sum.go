package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func sums() {
	reduction("sum", func(total, v reg.VecVirtual) { build.VADDPD(v, total, total) })
	reduction("sumSquares", func(total, v reg.VecVirtual) { build.VFMADD231PD(v, v, total) })
}

// reduction writes a routine that accumulates in float64 over a slice whose length is a positive multiple of 16.
func reduction(name string, accumulate func(total, v reg.VecVirtual)) {
	begin(name, "func(a []float32) float64")
	a, n, i := baseOf("a"), lenOf("a"), zeroed()
	totals := make(bundle, 4).each(func(_ int, v reg.VecVirtual) { build.VXORPD(v, v, v) })

	build.Label("loop")
	for j, total := range totals {
		v := build.YMM()
		build.VCVTPS2PD(element(a, i).Offset(j*doubleWidth*floatBytes), v)
		accumulate(total, v)
	}
	build.ADDQ(operand.U8(len(totals)*doubleWidth), i)
	build.CMPQ(i, n)
	build.JL(label("loop"))

	for _, total := range totals[1:] {
		build.VADDPD(total, totals[0], totals[0])
	}
	result := build.XMM()
	build.VEXTRACTF128(operand.U8(1), totals[0], result)
	build.VADDPD(totals[0].AsX(), result, result)
	build.VHADDPD(result, result, result)
	build.VZEROUPPER()
	build.Store(result, build.ReturnIndex(0))
	build.RET()
}
