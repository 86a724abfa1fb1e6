package main

import (
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A step gives the body of an elementwise routine its arguments, by name, at the loop's current place.
type step struct {
	vectors int
	bases   map[string]reg.Register
	scalars map[string]reg.VecVirtual
	index   reg.Register
	// mask selects the lanes that exist. It is nil except in the last, partial vector.
	mask reg.Register
}

func (s step) load(slice string) bundle {
	return make(bundle, s.vectors).each(func(i int, dst reg.VecVirtual) { loadLanes(s.address(slice, i), s.mask, dst) })
}

func (s step) store(slice string, b bundle) {
	for i, v := range b {
		storeLanes(v, s.mask, s.address(slice, i))
	}
}

// prefetch asks for what the unrolled loop will reach in the given slices a little later.
func (s step) prefetch(slices ...string) {
	if s.vectors == 1 {
		return
	}
	for _, slice := range slices {
		for i := 0; i < s.vectors; i += lineBytes / vectorBytes {
			build.PREFETCHT0(s.address(slice, i).Offset(streamAhead))
		}
	}
}

// scalar returns a float32 argument in every lane. It must not be overwritten.
func (s step) scalar(name string) bundle {
	b := make(bundle, s.vectors)
	for i := range b {
		b[i] = s.scalars[name]
	}
	return b
}

func (s step) address(slice string, vector int) operand.Mem {
	return element(s.bases[slice], s.index).Offset(vector * vectorBytes)
}

// elementwise writes a routine that runs body over the length of its first slice: unroll vectors at a time, then
// one at a time, then under a mask. The tail thus gets the very instructions that full vectors do.
func elementwise(name string, slices, scalars []string, unroll int, body func(step)) {
	signature := strings.Join(slices, ", ") + " []float32"
	if len(scalars) > 0 {
		signature += ", " + strings.Join(scalars, ", ") + " float32"
	}
	begin(name, "func("+signature+")")
	s := step{bases: map[string]reg.Register{}, scalars: map[string]reg.VecVirtual{}, index: zeroed()}
	for _, slice := range slices {
		s.bases[slice] = baseOf(slice)
	}
	for _, scalar := range scalars {
		s.scalars[scalar] = broadcastParam(scalar)
	}
	left := lenOf(slices[0])

	loop := func(name string, vectors int) {
		build.JMP(label(name + "Test"))
		build.Label(name)
		s.vectors = vectors
		body(s)
		build.ADDQ(operand.U8(vectors*vectorWidth), s.index)
		build.SUBQ(operand.U8(vectors*vectorWidth), left)
		build.Label(name + "Test")
		build.CMPQ(left, operand.U8(vectors*vectorWidth))
		build.JGE(label(name))
	}
	if unroll > 1 {
		loop("unrolled", unroll)
	}
	loop("single", 1)

	build.TESTQ(left, left)
	build.JZ(label("done"))
	s.mask = firstLanes(left)
	body(s)
	build.Label("done")
	end()
}

func unary(name string, unroll int, f func(a bundle) bundle) {
	elementwise(name, []string{"dst", "a"}, nil, unroll, func(s step) { s.store("dst", f(s.load("a"))) })
}

func binary(name string, unroll int, f func(a, b bundle) bundle) {
	elementwise(name, []string{"dst", "a", "b"}, nil, unroll, func(s step) {
		s.store("dst", f(s.load("a"), s.load("b")))
	})
}
