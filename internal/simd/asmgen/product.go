package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// A tile of 6 rows by 2 vectors takes 12 of the 16 registers, and does 12 FMAs for 8 loads.
	tileRows    = 6
	tileVectors = 2
	// fullRateRows is the fewest rows whose independent sums hide the latency of an FMA.
	fullRateRows = 4
	depthUnroll  = 4
	// prefetchEvery is the number of steps in depth between prefetches, which move on by pace bytes.
	prefetchEvery = 2

	offsetBytes   = 4
	panelRowBytes = tileVectors * vectorBytes
)

// product writes the micro-kernel. It walks down the rows in tiles, and every sum runs over the depth in order,
// so a row gets the same bits in a tile of any height.
func product() {
	begin("product", "func(c []float32, cRows []int32, a []float32, aRows, depth []int32, b, bias []float32, "+
		"accumulate bool, ahead []float32, pace int)")
	w := rowWalk{cRows: baseOf("cRows"), aRows: baseOf("aRows"), left: lenOf("aRows"), ahead: baseOf("ahead")}

	build.Label("next")
	build.CMPQ(w.left, operand.U8(tileRows+fullRateRows))
	build.JGE(label(tileLabel(tileRows)))
	// What would leave a very low last tile is split more evenly.
	build.CMPQ(w.left, operand.U8(tileRows))
	build.JG(label(tileLabel(fullRateRows)))
	for rows := tileRows; rows > 0; rows-- {
		build.CMPQ(w.left, operand.U8(rows))
		build.JE(label(tileLabel(rows)))
	}
	end()

	for rows := tileRows; rows > 0; rows-- {
		name := tileLabel(rows)
		build.Label(name)
		w.store(name, w.multiply(name, rows))
		build.ADDQ(operand.U8(rows*offsetBytes), w.aRows)
		build.ADDQ(operand.U8(rows*offsetBytes), w.cRows)
		build.SUBQ(operand.U8(rows), w.left)
		build.JMP(label("next"))
	}
}

func tileLabel(rows int) string { return fmt.Sprint("rows", rows) }

// A rowWalk points at the offsets of the rows that are left, and at the next byte to prefetch.
type rowWalk struct{ cRows, aRows, left, ahead reg.Register }

func loadOffset(table reg.Register, i int) reg.GPVirtual {
	offset := build.GP64()
	build.MOVLQSX(operand.Mem{Base: table, Disp: i * offsetBytes}, offset)
	return offset
}

// multiply returns the sums of the next tile, a bundle to a row.
func (w rowWalk) multiply(name string, rows int) []bundle {
	a, c := baseOf("a"), baseOf("c")
	starts, sums := make([]reg.GPVirtual, rows), make([]bundle, rows)
	for r := range rows {
		build.PREFETCHT0(element(c, loadOffset(w.cRows, r)))
		starts[r] = loadOffset(w.aRows, r)
		build.LEAQ(element(a, starts[r]), starts[r])
		sums[r] = make(bundle, tileVectors).each(func(_ int, v reg.VecVirtual) { build.VXORPS(v, v, v) })
	}

	depth, left, b := baseOf("depth"), lenOf("depth"), baseOf("b")
	loop := func(name string, steps int) {
		build.CMPQ(left, operand.U8(steps))
		build.JL(label(name + "Done"))
		build.Label(name)
		for k := range steps {
			if k%prefetchEvery == prefetchEvery-1 {
				build.PREFETCHT1(operand.Mem{Base: w.ahead})
				build.ADDQ(paramAddr("pace"), w.ahead)
			}
			offset := loadOffset(depth, k)
			panel := make(bundle, tileVectors).each(func(j int, v reg.VecVirtual) {
				build.VMOVUPS(operand.Mem{Base: b, Disp: k*panelRowBytes + j*vectorBytes}, v)
			})
			for r, row := range sums {
				factor := build.YMM()
				build.VBROADCASTSS(element(starts[r], offset), factor)
				row.addProduct(panel, uniform{factor})
			}
		}
		build.ADDQ(operand.U8(steps*offsetBytes), depth)
		build.ADDQ(operand.U32(steps*panelRowBytes), b)
		build.SUBQ(operand.U8(steps), left)
		build.CMPQ(left, operand.U8(steps))
		build.JGE(label(name))
		build.Label(name + "Done")
	}
	loop(name+"Unrolled", depthUnroll)
	loop(name+"Single", 1)
	return sums
}

// store adds the bias or the tile's old contents to the sums, and writes them.
func (w rowWalk) store(name string, sums []bundle) {
	c := baseOf("c")
	places := make([]operand.Mem, len(sums))
	for r := range places {
		places[r] = element(c, loadOffset(w.cRows, r))
	}
	add := func(from func(r int) operand.Mem) {
		for r, row := range sums {
			for j, v := range row {
				build.VADDPS(from(r).Offset(j*vectorBytes), v, v)
			}
		}
	}

	build.CMPQ(lenOf("bias"), operand.U8(0))
	build.JE(label(name + "Biased"))
	bias := baseOf("bias")
	add(func(int) operand.Mem { return operand.Mem{Base: bias} })
	build.Label(name + "Biased")

	build.CMPB(paramAddr("accumulate"), operand.U8(0))
	build.JE(label(name + "Store"))
	add(func(r int) operand.Mem { return places[r] })
	build.Label(name + "Store")
	for r, row := range sums {
		for j, v := range row {
			build.VMOVUPS(v, places[r].Offset(j*vectorBytes))
		}
	}
}
