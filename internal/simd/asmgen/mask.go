package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A mask selects lanes of a bundle. AVX2 holds it in vectors, with all bits of those lanes set, and AVX-512 in
// mask registers.
type mask []reg.Register

// A predicate is a comparison of VCMPPS. Only unordered and those that begin with "not" hold for NaN.
type predicate uint8

const (
	equal      predicate = 0x00
	unordered  predicate = 0x03
	notEqual   predicate = 0x04
	less       predicate = 0x11
	notLess    predicate = 0x15
	notAtLeast predicate = 0x19
	notGreater predicate = 0x1a
	greater    predicate = 0x1e
)

// newMask builds a mask for n vectors, with emit filling each new register.
func newMask(n int, emit func(i int, dst reg.Register)) mask {
	m := make(mask, n)
	for i := range m {
		if target == avx512 {
			m[i] = build.K()
		} else {
			m[i] = newVector()
		}
		emit(i, m[i])
	}
	return m
}

// is selects the lanes where b compares so with s.
func (b bundle) is(p predicate, s source) mask { return b.compare(build.VCMPPS, p, s) }

func (b bundle) compare(in instruction, p predicate, s source) mask {
	return newMask(len(b), func(i int, dst reg.Register) { in(operand.U8(p), s.at(i), b[i], dst) })
}

// signs selects the lanes whose sign bit is set. It is fit for replace alone, which looks at no other bit.
func (b bundle) signs() mask {
	if target == avx512 {
		return newMask(len(b), func(i int, dst reg.Register) { build.VPMOVD2M(b[i], dst) })
	}
	m := make(mask, len(b))
	for i, v := range b {
		m[i] = v
	}
	return m
}

func (m mask) and(other mask) mask { return m.combine(build.VANDPS, build.KANDW, other) }
func (m mask) or(other mask) mask  { return m.combine(build.VORPS, build.KORW, other) }

func (m mask) combine(ofVectors instruction, ofMasks func(a, b, dst operand.Op), other mask) mask {
	return newMask(len(m), func(i int, dst reg.Register) {
		if target == avx512 {
			ofMasks(other[i], m[i], dst)
		} else {
			ofVectors(other[i], m[i], dst)
		}
	})
}

// keep returns s in the selected lanes, and zero elsewhere.
func (m mask) keep(s source) bundle { return m.keepBy(build.VMOVUPS_Z, s) }

// keepBy takes the zeroing move of AVX-512 that has the mask's size of lane.
func (m mask) keepBy(move func(src, k, dst operand.Op), s source) bundle {
	return make(bundle, len(m)).each(func(i int, dst reg.VecVirtual) {
		if target == avx512 {
			move(s.at(i), m[i], dst)
		} else {
			build.VANDPS(s.at(i), m[i], dst)
		}
	})
}

// replace returns s in the selected lanes, and b elsewhere.
func (b bundle) replace(where mask, s source) bundle {
	return b.each(func(i int, dst reg.VecVirtual) {
		if target == avx512 {
			build.VBLENDMPS(s.at(i), b[i], where[i], dst)
		} else {
			build.VBLENDVPS(where[i], s.at(i), b[i], dst)
		}
	})
}

// spoil returns the NaN that has every bit set in the selected lanes, and b elsewhere.
func (b bundle) spoil(where mask) bundle {
	if target == avx512 {
		return b.replace(where, bits(1<<32-1))
	}
	return b.each(func(i int, dst reg.VecVirtual) { build.VORPS(where[i], b[i], dst) })
}

// laneBits returns a bit for each lane of the first vector. It takes the move of AVX2 that has the mask's size of lane.
func (m mask) laneBits(move func(src, dst operand.Op)) reg.GPVirtual {
	r := build.GP32()
	if target == avx512 {
		move = build.KMOVW
	}
	move(m[0], r)
	return r
}

// firstLanes selects n lanes of one vector, from none to all.
func firstLanes(n reg.Register) reg.Register {
	return newMask(1, func(_ int, dst reg.Register) {
		if target == avx512 {
			low := zeroed()
			build.BTSQ(n, low)
			build.DECQ(low)
			build.KMOVW(low.As32(), dst)
			return
		}
		v := dst.(reg.VecVirtual)
		build.VMOVQ(n, v.AsX())
		build.VPBROADCASTD(v.AsX(), v)
		build.VPCMPGTD(table("laneNumbers", 0, 1, 2, 3, 4, 5, 6, 7), v, v)
	})[0]
}

// loadLanes reads the selected lanes and zeroes the others, whose memory need not exist. A nil mask is all lanes.
func loadLanes(src operand.Mem, lanes reg.Register, dst reg.VecVirtual) {
	switch {
	case lanes == nil:
		build.VMOVUPS(src, dst)
	case target == avx512:
		build.VMOVUPS_Z(src, lanes, dst)
	default:
		build.VMASKMOVPS(src, lanes, dst)
	}
}

// storeLanes writes the selected lanes. A nil mask is all lanes.
func storeLanes(src reg.VecVirtual, lanes reg.Register, dst operand.Mem) {
	switch {
	case lanes == nil:
		build.VMOVUPS(src, dst)
	case target == avx512:
		build.VMOVUPS(src, lanes, dst)
	default:
		build.VMASKMOVPS(src, lanes, dst)
	}
}
