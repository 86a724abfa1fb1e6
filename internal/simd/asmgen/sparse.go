package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// sparseDepth is the number of bits in a register, one for each term.
	sparseDepth = 64
	// sparseVectors is the fewest independent sums that hide the latency of an FMA.
	sparseVectors = 8
	// rowsAhead is how far down a sparse product prefetches. Rows may lie a page apart, and so in one set of the cache.
	rowsAhead = 2
)

// sparseProduct writes the kernel that takes one row at a time, and visits only the terms that are not zero. The end of
// that loop is mispredicted, but it depends on no FMA, so it is found out while those are still queued.
func sparseProduct() {
	begin("sparseProduct", "func(c, start, addend, activation, a, b, ahead []float32, "+
		"rows, cStride, startStride, addendStride, aStride, aheadStride, aheadGap int, relu bool)")
	c, start, addend, activation, a, b := baseOf("c"), baseOf("start"), baseOf("addend"), baseOf("activation"), baseOf("a"), baseOf("b")
	rows, cStride, aStride := intParam("rows"), strideParam("cStride"), strideParam("aStride")
	zero := newVector()
	build.VXORPS(zero, zero, zero)
	forced := parked(allUnlessFinite(b, zero))
	next := nonZeros(operand.Mem{Base: a}, zero)
	ahead, aheadLeft := baseOf("ahead"), build.AllocLocal(8)
	build.MOVQ(operand.U32(sparseDepth), aheadLeft)

	build.Label("row")
	build.DECQ(aheadLeft)
	build.JL(label("prefetched"))
	gap := intParam("aheadGap")
	for at := 0; at < sparseVectors/2*vectorBytes; at += lineBytes {
		build.PREFETCHT1(operand.Mem{Base: ahead, Disp: at})
		build.PREFETCHT1(element(ahead, gap).Offset(at))
	}
	build.LEAQ(element(ahead, intParam("aheadStride")), ahead)
	build.Label("prefetched")
	terms := copyOf(next)
	build.ORQ(forced, terms)
	// Looking at the next row now hides the wait for it. The last row looks at itself.
	below := copyOf(a)
	build.ADDQ(aStride, below)
	build.CMPQ(rows, operand.U8(1))
	build.CMOVQEQ(a, below)
	build.MOVQ(nonZeros(operand.Mem{Base: below}, zero), next)
	prefetchRow(below, aStride, sparseDepth*floatBytes)
	sums := make(bundle, sparseVectors).load(vectorsAt(start))

	build.TESTQ(terms, terms)
	build.JZ(label("summed"))
	build.Label("term")
	k, factor := build.GP64(), newVector()
	build.TZCNTQ(terms, k)
	build.VBROADCASTSS(element(a, k), factor)
	build.IMUL3Q(operand.U32(sparseVectors*vectorBytes), k, k)
	build.ADDQ(b, k)
	for j, sum := range sums {
		build.VFMADD231PS(vectorsAt(k).at(j), factor, sum)
	}
	build.BLSRQ(terms, terms)
	build.JNZ(label("term"))
	build.Label("summed")

	build.CMPQ(lenOf("addend"), operand.U8(0))
	build.JE(label("store"))
	prefetchRow(c, cStride, sparseVectors*vectorBytes)
	for j, sum := range sums {
		build.VADDPS(vectorsAt(addend).at(j), sum, sum)
	}
	build.LEAQ(element(addend, intParam("addendStride")), addend)

	rectifyIfAsked(sums, zero, "activated")

	build.CMPQ(lenOf("activation"), operand.U8(0))
	build.JE(label("store"))
	prefetchRow(activation, cStride, sparseVectors*vectorBytes)
	for j, sum := range sums {
		keepWhereActive(sum, operand.Mem{Base: activation, Disp: j * vectorBytes}, nil, zero)
	}
	build.ADDQ(cStride, activation)

	build.Label("store")
	for j, sum := range sums {
		build.VMOVUPS(sum, vectorsAt(c).at(j))
	}
	build.ADDQ(cStride, c)
	build.LEAQ(element(start, intParam("startStride")), start)
	build.ADDQ(aStride, a)
	build.DECQ(rows)
	build.JNZ(label("row"))
	end()
}

// consecutive is the vectors that lie one after another from an address.
type consecutive operand.Mem

func (m consecutive) at(i int) operand.Op { return operand.Mem(m).Offset(i * vectorBytes) }

func vectorsAt(base reg.Register) consecutive { return consecutive{Base: base} }

// nonZeros returns a bit for each of sparseDepth values that is not zero. A NaN is not.
func nonZeros(values operand.Mem, zero reg.VecVirtual) reg.GPVirtual {
	all := zeroed()
	for i := range sparseDepth / vectorWidth {
		some := bundle{zero}.is(notEqual, uniform{consecutive(values).at(i)}).laneBits(build.VMOVMSKPS)
		if i > 0 {
			build.SHLQ(operand.U8(i*vectorWidth), some.As64())
		}
		build.ORQ(some.As64(), all)
	}
	return all
}

// allUnlessFinite returns no bits if all of B is finite, and else every bit, since zero times infinity is not zero.
func allUnlessFinite(b reg.Register, zero reg.VecVirtual) reg.Register {
	at, left := copyOf(b), build.GP64()
	build.MOVQ(operand.U32(sparseDepth), left)
	products := make(bundle, sparseVectors).load(uniform{zero})
	build.Label("scan")
	for j, v := range products {
		build.VFMADD231PS(vectorsAt(at).at(j), zero, v)
	}
	build.ADDQ(operand.U32(sparseVectors*vectorBytes), at)
	build.DECQ(left)
	build.JNZ(label("scan"))
	for _, v := range products[1:] {
		build.VADDPS(v, products[0], products[0])
	}
	all := products[:1].is(unordered, products).laneBits(build.VMOVMSKPS).As64()
	build.NEGQ(all)
	build.SARQ(operand.U8(63), all)
	return all
}

func prefetchRow(row, stride reg.Register, bytes int) {
	for at := 0; at < bytes; at += lineBytes {
		build.PREFETCHT0(operand.Mem{Base: row, Index: stride, Scale: rowsAhead, Disp: at})
	}
}
