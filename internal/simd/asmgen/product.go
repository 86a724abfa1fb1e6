package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// fullRateRows is the fewest rows of two vectors whose independent sums hide the latency of an FMA.
	fullRateRows = 4
	depthUnroll  = 4

	offsetBytes = 4
	stepBytes   = 2 * offsetBytes
	panelWidth  = 16

	productArguments = "c []float32, cRows []int32, a []float32, aRows []int32, depth [][2]int32, b, bias []float32, " +
		"accumulate, relu bool, activation, ahead []float32, pace int"
)

// products writes the micro-kernels. Those of AVX-512 store only lastCols columns of their last panel.
func products() {
	if target == avx2 {
		// A tile of 6 rows by 2 vectors takes 12 of the 16 registers, and does 12 FMAs for 8 loads.
		product("product", "", 6, 1, 1)
		return
	}
	// Each row takes a general register, which leaves room for 8. One panel then does 8 FMAs for 10 loads, and two do
	// 16 for 11. More than two would not stay in the first cache. Repeats of a row share its register.
	product("product", ", lastCols int, splitLoads bool", 8, 1, 1)
	product("productPair", ", lastCols, bStride, cGap int", 8, 2, 1)
	product("productTwice", ", lastCols, aShift, cGap int, splitLoads bool", 8, 1, 2)
	product("productThrice", ", lastCols, aShift, cGap int, splitLoads bool", 8, 1, 3)
}

// product writes a micro-kernel. It walks down the rows in tiles, and every sum runs over the depth in order,
// so an element gets the same bits in a tile of any height and width.
func product(name, moreArguments string, tileRows, panels, repeats int) {
	begin(name, "func("+productArguments+moreArguments+")")
	w := rowWalk{
		cRows: parked(baseOf("cRows")), aRows: parked(baseOf("aRows")), left: parked(lenOf("aRows")),
		ahead: baseOf("ahead"), panels: panels, repeats: repeats, lanes: make([]reg.Register, panels*repeats*panelWidth/vectorWidth),
	}
	if target == avx512 {
		last := firstLanes(intParam("lastCols"))
		for j := panels - 1; j < len(w.lanes); j++ {
			w.lanes[j] = last
		}
	}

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
type rowWalk struct {
	cRows, aRows, left operand.Op
	ahead              reg.Register
	// Only one of these exceeds 1. A row's repeats lie in C as further panels would.
	panels, repeats int
	// lanes has a mask for each vector of a row of C, which is nil where all lanes exist.
	lanes []reg.Register
}

// parked moves a value to the stack under AVX-512, whose taller tiles need its register.
func parked(r reg.Register) operand.Op {
	if target == avx2 {
		return r
	}
	place := build.AllocLocal(8)
	build.MOVQ(r, place)
	return place
}

func unparked(value operand.Op) reg.Register {
	if r, ok := value.(reg.Register); ok {
		return r
	}
	r := build.GP64()
	build.MOVQ(value, r)
	return r
}

func loadOffset(table reg.Register, i int) reg.GPVirtual {
	offset := build.GP64()
	build.MOVLQSX(operand.Mem{Base: table, Disp: i * offsetBytes}, offset)
	return offset
}

// results returns a way to address a vector of the row that has the given offset, in a slice that is laid out as C.
func (w rowWalk) results(slice string) func(offset reg.Register, vector int) operand.Mem {
	bases := slices.Repeat([]reg.Register{baseOf(slice)}, len(w.lanes))
	for j := 1; j < w.panels*w.repeats; j++ {
		bases[j] = intParam("cGap")
		build.LEAQ(element(bases[j-1], bases[j]), bases[j])
	}
	return func(offset reg.Register, vector int) operand.Mem {
		return element(bases[vector], offset).Offset(vector * vectorBytes)
	}
}

// multiply returns the sums of the next tile, a bundle to a row.
func (w rowWalk) multiply(name string, rows int) []bundle {
	a, c, aRows, cRows := baseOf("a"), w.results("c"), unparked(w.aRows), unparked(w.cRows)
	starts, sums := make([]reg.GPVirtual, rows), make([]bundle, rows)
	for r := range rows {
		offset := loadOffset(cRows, r)
		for j := range w.panels * w.repeats {
			build.PREFETCHT0(c(offset, j))
		}
		starts[r] = loadOffset(aRows, r)
		build.LEAQ(element(a, starts[r]), starts[r])
		sums[r] = make(bundle, len(w.lanes)).each(func(_ int, v reg.VecVirtual) { build.VXORPS(v, v, v) })
	}

	depth, left, b := baseOf("depth"), lenOf("depth"), baseOf("b")
	// The second vector of a row of B lies gap bytes after the row's offset in second.
	second, gap := b, vectorBytes
	if w.panels == 2 {
		second, gap = intParam("bStride"), 0
		build.LEAQ(element(b, second), second)
	}
	var aShift reg.Register
	if w.repeats > 1 {
		aShift = intParam("aShift")
	}
	loop := func(name string, steps int, splitLoads bool) {
		build.CMPQ(left, operand.U8(steps))
		build.JL(label(name + "Done"))
		build.Label(name)
		for k := range steps {
			// There is a prefetch for every two steps of a panel, and each moves on by pace bytes.
			for wide, i := w.panels*w.repeats, 0; steps > 1 && i < (k+1)*wide/2-k*wide/2; i++ {
				build.PREFETCHT1(operand.Mem{Base: w.ahead})
				build.ADDQ(paramAddr("pace"), w.ahead)
			}
			offset, bRow := build.GP64(), build.GP64()
			build.MOVQ(operand.Mem{Base: depth, Disp: k * stepBytes}, bRow)
			build.MOVL(bRow.As32(), offset.As32())
			build.SHRQ(operand.U8(8*offsetBytes), bRow)
			factors := make(bundle, len(w.lanes)/w.repeats).each(func(j int, v reg.VecVirtual) {
				build.VMOVUPS([]operand.Mem{element(b, bRow), element(second, bRow).Offset(gap)}[j], v)
			})
			for repeat := range w.repeats {
				if repeat > 0 {
					build.ADDQ(aShift, offset)
				}
				for r, row := range sums {
					row[repeat:][:len(factors)].addMultiple(factors, element(starts[r], offset), splitLoads && r%2 == 1)
				}
			}
		}
		build.ADDQ(operand.U8(steps*stepBytes), depth)
		build.SUBQ(operand.U8(steps), left)
		build.CMPQ(left, operand.U8(steps))
		build.JGE(label(name))
		build.Label(name + "Done")
	}
	if len(w.lanes) == w.repeats && rows >= fullRateRows {
		build.CMPB(paramAddr("splitLoads"), operand.U8(0))
		build.JE(label(name + "SplitDone"))
		loop(name+"Split", depthUnroll, true)
	}
	loop(name+"Unrolled", depthUnroll, false)
	loop(name+"Single", 1, false)
	return sums
}

// addMultiple overwrites b with b + x times one value in memory.
func (b bundle) addMultiple(x bundle, value operand.Mem, byIntegerUnit bool) {
	factor := newVector()
	switch {
	case byIntegerUnit:
		word := build.GP32()
		build.MOVL(value, word)
		build.VPBROADCASTD(word, factor)
	case target == avx512 && len(b) == 1:
		build.VFMADD231PS_BCST(value, x[0], b[0])
		return
	default:
		build.VBROADCASTSS(value, factor)
	}
	b.addProduct(x, uniform{factor})
}

// store adds the bias or the tile's old contents to the sums, applies a ReLU or its gradient, and writes them.
func (w rowWalk) store(name string, sums []bundle) {
	c, cRows := w.results("c"), unparked(w.cRows)
	offsets := make([]reg.Register, len(sums))
	for r := range offsets {
		offsets[r] = loadOffset(cRows, r)
	}
	add := func(from func(offset reg.Register, vector int) operand.Mem) {
		for r, row := range sums {
			for j, v := range row {
				if term := from(offsets[r], j); w.lanes[j] == nil {
					build.VADDPS(term, v, v)
				} else {
					build.VADDPS(term, v, w.lanes[j], v)
				}
			}
		}
	}

	build.CMPQ(lenOf("bias"), operand.U8(0))
	build.JE(label(name + "Biased"))
	bias := baseOf("bias")
	add(func(_ reg.Register, j int) operand.Mem {
		return operand.Mem{Base: bias, Disp: j / w.repeats * vectorBytes}
	})
	build.Label(name + "Biased")

	build.CMPB(paramAddr("accumulate"), operand.U8(0))
	build.JE(label(name + "Summed"))
	add(c)
	build.Label(name + "Summed")

	zero := newVector()
	build.VXORPS(zero, zero, zero)
	rectifyIfAsked(slices.Concat(sums...), zero, name+"Activated")

	build.CMPQ(lenOf("activation"), operand.U8(0))
	build.JE(label(name + "Store"))
	activation := w.results("activation")
	for r, row := range sums {
		for j, v := range row {
			keepWhereActive(v, activation(offsets[r], j), w.lanes[j], zero)
		}
	}
	build.Label(name + "Store")
	for r, row := range sums {
		for j, v := range row {
			storeLanes(v, w.lanes[j], c(offsets[r], j))
		}
	}
}

// rectifyIfAsked applies a ReLU to sums if the argument relu is set, and ends at a label of the given name.
func rectifyIfAsked(sums bundle, zero reg.VecVirtual, done string) {
	build.CMPB(paramAddr("relu"), operand.U8(0))
	build.JE(label(done))
	for _, v := range sums {
		build.VMAXPS(v, zero, v)
	}
	build.Label(done)
}

// keepWhereActive zeroes a sum where a ReLU's output, of which only the given lanes are read, is not positive.
func keepWhereActive(sum reg.VecVirtual, output operand.Mem, lanes reg.Register, zero reg.VecVirtual) {
	y := newVector()
	loadLanes(output, lanes, y)
	build.VMOVAPS(bundle{y}.is(greater, uniform{zero}).keep(bundle{sum})[0], sum)
}
