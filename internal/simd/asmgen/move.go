package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func move() {
	if target == avx2 {
		transposeStrip("transposeStrip", false)
		transposeStrip("turnStrip", true)
		mirrorRows()
		prefetchBox()
	} else {
		transposeWideStrip()
	}
	copyBox()
	expandBits()
}

// transposeStrip transposes 8 rows of at least 8 columns. The last block is moved back to end at the last column,
// which writes some elements twice and spares a tail.
func transposeStrip(name string, scaled bool) {
	var finish func(v reg.VecVirtual)
	if scaled {
		begin(name, "func(dst, src []float32, cols, dstStride, srcStride int, scale, shift float32)")
		finish = scaler()
	} else {
		begin(name, "func(dst, src []float32, cols, dstStride, srcStride int)")
		finish = func(reg.VecVirtual) {}
	}
	dst, src, last := baseOf("dst"), baseOf("src"), intParam("cols")
	dstRows, srcRows := fourRows(strideParam("dstStride")), fourRows(strideParam("srcStride"))
	build.SUBQ(operand.U8(vectorWidth), last)
	col, lowerSrc := zeroed(), build.GP64()

	build.Label("block")
	from, to := blockAt(col, src, dst, dstRows)
	build.LEAQ(srcRows(from, 4), lowerSrc)
	for half := range 2 {
		// Loading rows r and r+4 into one register leaves only shuffles within 128-bit lanes.
		in := make(bundle, 4).each(func(r int, v reg.VecVirtual) {
			build.VMOVUPS(srcRows(from, r).Offset(half*vectorBytes/2), v.AsX())
			build.VINSERTF128(operand.U8(1), srcRows(lowerSrc, r).Offset(half*vectorBytes/2), v, v)
		})
		for c, out := range in.transposedInLanes() {
			finish(out)
			build.VMOVUPS(out, dstRows(to, c))
		}
		if half == 0 {
			build.LEAQ(dstRows(to, 4), to)
		}
	}
	nextBlock(col, last)
}

// transposeWideStrip is transposeStrip for 16 rows. It reads and writes each cache line once, because rows that are a page
// apart would push each other out of the first cache between two visits.
func transposeWideStrip() {
	begin("transposeStrip", "func(dst, src []float32, cols, dstStride, srcStride int)")
	dst, src, last := baseOf("dst"), baseOf("src"), intParam("cols")
	dstRows, srcRows := fourRows(strideParam("dstStride")), fourRows(strideParam("srcStride"))
	build.SUBQ(operand.U8(vectorWidth), last)
	col := zeroed()

	build.Label("block")
	from, to := blockAt(col, src, dst, dstRows)
	var quads [4]bundle // lane l of quads[q][c] is column 4l+c of rows 4q to 4q+3
	for q := range quads {
		quads[q] = make(bundle, 4).each(func(r int, v reg.VecVirtual) { build.VMOVUPS(srcRows(from, r), v) }).transposedInLanes()
		build.LEAQ(srcRows(from, 4), from)
	}
	lanes := func(pick operand.U8, a, b bundle) bundle {
		return a.each(func(i int, v reg.VecVirtual) { build.VSHUFF32X4(pick, b[i], a[i], v) })
	}
	const evenLanes, oddLanes = 0x88, 0xdd
	upper := []bundle{lanes(evenLanes, quads[0], quads[1]), lanes(oddLanes, quads[0], quads[1])}
	lower := []bundle{lanes(evenLanes, quads[2], quads[3]), lanes(oddLanes, quads[2], quads[3])}
	for l := range 4 {
		for c, out := range lanes([]operand.U8{evenLanes, oddLanes}[l/2], upper[l%2], lower[l%2]) {
			build.VMOVUPS(out, dstRows(to, c))
		}
		build.LEAQ(dstRows(to, 4), to)
	}
	nextBlock(col, last)
}

// transposedInLanes transposes the 4 × 4 matrix that four vectors hold in each of their 128-bit lanes.
func (b bundle) transposedInLanes() bundle {
	even, odd := bundle{b[0], b[2]}, bundle{b[1], b[3]}
	halves := []bundle{even.binary(build.VUNPCKLPS, odd), even.binary(build.VUNPCKHPS, odd)}
	return b.each(func(c int, v reg.VecVirtual) {
		build.VSHUFPS([]operand.U8{0x44, 0xee}[c%2], halves[c/2][1], halves[c/2][0], v)
	})
}

// blockAt returns where the block of a strip that starts at a column is read and written.
func blockAt(col, src, dst reg.Register, dstRows func(reg.Register, int) operand.Mem) (from, to reg.GPVirtual) {
	from, to = build.GP64(), copyOf(col)
	build.LEAQ(element(src, col), from)
	build.IMULQ(dstRows(dst, 1).Index, to)
	build.ADDQ(dst, to)
	return from, to
}

// nextBlock ends a strip's loop.
func nextBlock(col, last reg.Register) {
	build.CMPQ(col, last)
	build.JE(label("done"))
	build.ADDQ(operand.U8(vectorWidth), col)
	build.CMPQ(col, last)
	build.CMOVQGT(last, col)
	build.JMP(label("block"))
	build.Label("done")
	end()
}

// scaler returns a way to apply the routine's scale and shift to a register.
func scaler() func(v reg.VecVirtual) {
	scale, shift := broadcastParam("scale"), broadcastParam("shift")
	return func(v reg.VecVirtual) {
		build.VMULPS(scale, v, v)
		build.VADDPS(shift, v, v)
	}
}

// mirrorRows reverses rows of at least 8 elements; a row's last vector is moved back to end with it.
func mirrorRows() {
	begin("mirrorRows", "func(dst, src []float32, rows, n, dstRow, srcRow int, scale, shift float32)")
	dst, src, rows, last := baseOf("dst"), baseOf("src"), intParam("rows"), intParam("n")
	dstRow, srcRow, finish := strideParam("dstRow"), strideParam("srcRow"), scaler()
	build.SUBQ(operand.U8(vectorWidth), last)
	reversed := build.YMM()
	build.VMOVDQU(table("reversed", 7, 6, 5, 4, 3, 2, 1, 0), reversed)
	vector := func(to, from operand.Mem) {
		v := build.YMM()
		build.VPERMPS(from, reversed, v)
		finish(v)
		build.VMOVUPS(v, to)
	}

	build.Label("row")
	to, from := copyOf(dst), copyOf(last)
	build.TESTQ(from, from)
	build.JZ(label("lastVector"))
	build.Label("vector")
	vector(operand.Mem{Base: to}, element(src, from))
	build.ADDQ(operand.U8(vectorBytes), to)
	build.SUBQ(operand.U8(vectorWidth), from)
	build.JG(label("vector"))
	build.Label("lastVector")
	vector(element(dst, last), operand.Mem{Base: src})
	build.ADDQ(dstRow, dst)
	build.ADDQ(srcRow, src)
	build.DECQ(rows)
	build.JNZ(label("row"))
	end()
}

// fourRows returns a way to address rows 0 to 4 from a base, given their stride in bytes.
func fourRows(stride reg.Register) func(base reg.Register, row int) operand.Mem {
	triple := build.GP64()
	build.LEAQ(operand.Mem{Base: stride, Index: stride, Scale: 2}, triple)
	return func(base reg.Register, row int) operand.Mem {
		switch row {
		case 0:
			return operand.Mem{Base: base}
		case 3:
			return operand.Mem{Base: base, Index: triple, Scale: 1}
		}
		return operand.Mem{Base: base, Index: stride, Scale: uint8(row)}
	}
}

// copyBox takes rows of at least a vector; a row's last vector is moved back to end with it. Short rows far
// apart defeat the hardware's prefetcher, so each row prefetches its counterpart in the next plane.
func copyBox() {
	begin("copyBox", "func(dst, src []float32, planes, rows, n, "+
		"dstPlane, dstRow, srcPlane, srcRow int, scale, shift float32)")
	dst, src, planes := baseOf("dst"), baseOf("src"), intParam("planes")
	dstPlane, dstRow := strideParam("dstPlane"), strideParam("dstRow")
	srcPlane, srcRow := strideParam("srcPlane"), strideParam("srcRow")
	scale, shift := broadcastParam("scale"), broadcastParam("shift")
	last := intParam("n")
	build.SUBQ(operand.U8(vectorWidth), last)
	to, from, next := build.GP64(), build.GP64(), build.GP64()

	vector := func(to, from operand.Mem) {
		v := newVector()
		build.VMULPS(from, scale, v)
		build.VADDPS(shift, v, v)
		build.VMOVUPS(v, to)
	}
	// box writes the loops over planes and rows, around code that copies all of a row but its last vector.
	box := func(name string, head func()) {
		build.Label(name)
		rows := intParam("rows")
		build.MOVQ(dst, to)
		build.MOVQ(src, from)
		build.ADDQ(dstPlane, dst)
		build.ADDQ(srcPlane, src)
		build.MOVQ(src, next)
		build.CMPQ(planes, operand.U8(1))
		build.CMOVQEQ(from, next)
		build.Label(name + "Row")
		build.PREFETCHT0(operand.Mem{Base: next})
		head()
		build.PREFETCHT0(element(next, last).Offset(vectorBytes - floatBytes))
		vector(element(to, last), element(from, last))
		build.ADDQ(dstRow, to)
		build.ADDQ(srcRow, from)
		build.ADDQ(srcRow, next)
		build.DECQ(rows)
		build.JNZ(label(name + "Row"))
		build.DECQ(planes)
		build.JNZ(label(name))
		end()
	}

	const unrolledVectors = 4
	for whole := range unrolledVectors {
		build.CMPQ(last, operand.U8(whole*vectorWidth))
		build.JLE(label(fmt.Sprint("vectors", whole+1)))
	}
	box("long", func() {
		i := zeroed()
		build.Label("longVector")
		build.PREFETCHT0(element(next, i).Offset(vectorBytes))
		vector(element(to, i), element(from, i))
		build.ADDQ(operand.U8(vectorWidth), i)
		build.CMPQ(i, last)
		build.JL(label("longVector"))
	})
	for whole := range unrolledVectors {
		box(fmt.Sprint("vectors", whole+1), func() {
			for at := 0; at < whole*vectorBytes; at += vectorBytes {
				if end := at + vectorBytes; end%lineBytes == 0 {
					build.PREFETCHT0(operand.Mem{Base: next, Disp: end})
				}
				vector(operand.Mem{Base: to, Disp: at}, operand.Mem{Base: from, Disp: at})
			}
		})
	}
}

// prefetchBox asks for both ends of each row.
func prefetchBox() {
	begin("prefetchBox", "func(src []float32, planes, rows, last, srcPlane, srcRow int)")
	src, planes, last := baseOf("src"), intParam("planes"), intParam("last")
	srcPlane, srcRow := strideParam("srcPlane"), strideParam("srcRow")
	build.Label("plane")
	from, rows := copyOf(src), intParam("rows")
	build.Label("row")
	build.PREFETCHT0(operand.Mem{Base: from})
	build.PREFETCHT0(element(from, last))
	build.ADDQ(srcRow, from)
	build.DECQ(rows)
	build.JNZ(label("row"))
	build.ADDQ(srcPlane, src)
	build.DECQ(planes)
	build.JNZ(label("plane"))
	build.RET()
}

// expandBits takes a positive number of whole vectors. Under AVX2 each lane shifts its bit of a byte into the sign.
func expandBits() {
	begin("expandBits", "func(dst []float32, bits []uint32, off, on float32)")
	dst, left, bytes := baseOf("dst"), lenOf("dst"), baseOf("bits")
	off, on := broadcastParam("off"), broadcastParam("on")
	shifts := newVector()
	if target == avx2 {
		build.VMOVDQU(table("bitToSign", 31, 30, 29, 28, 27, 26, 25, 24), shifts)
	}
	build.Label("loop")
	set := newMask(1, func(_ int, m reg.Register) {
		if target == avx512 {
			build.KMOVW(operand.Mem{Base: bytes}, m)
			return
		}
		build.VPBROADCASTB(operand.Mem{Base: bytes}, m)
		build.VPSLLVD(shifts, m, m)
	})
	build.VMOVUPS(bundle{off}.replace(set, bundle{on})[0], operand.Mem{Base: dst})
	build.ADDQ(operand.U8(vectorWidth/8), bytes)
	build.ADDQ(operand.U8(vectorBytes), dst)
	build.SUBQ(operand.U8(vectorWidth), left)
	build.JG(label("loop"))
	end()
}
