package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A bundle is a few vectors that go through the same instructions side by side. A formula is written once, and
// its interleaved copies hide each other's latency.
type bundle []reg.VecVirtual

// A source is the last operand of an instruction in Intel's order, the only one that may lie in memory.
type source interface{ at(i int) operand.Op }

func (b bundle) at(i int) operand.Op { return b[i] }

// A uniform is the same operand for every vector of a bundle.
type uniform struct{ operand.Op }

func (u uniform) at(int) operand.Op { return u.Op }

// An instruction is one of avo's, with its operands in Go's order.
type instruction func(...operand.Op)

var tables = map[string]operand.Mem{}

// table returns read-only words, which are emitted the first time that their name is seen.
func table(name string, words ...uint32) operand.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = build.GLOBL(name, build.RODATA|build.NOPTR)
		for i, w := range words {
			build.DATA(floatBytes*i, operand.U32(w))
		}
	}
	return tables[name]
}

// bits returns a constant vector with the given pattern in every lane.
func bits(w uint32) uniform {
	return constant(table(fmt.Sprintf("x%08x", w), w, w, w, w, w, w, w, w), build.VBROADCASTSS)
}

// constant returns the operand for a table that fills a vector of AVX2 with one value. AVX-512 broadcasts the value
// here and now, because the linker would not keep a table twice as long within a cache line.
func constant(values operand.Mem, broadcast instruction) uniform {
	if target == avx2 {
		return uniform{values}
	}
	v := newVector()
	broadcast(values, v)
	return uniform{v}
}

// number returns a constant vector with the given value in every lane.
func number(v float32) uniform { return bits(math.Float32bits(v)) }

func signBit() uniform { return bits(1 << 31) }

// each builds a bundle as long as b, with emit filling each new register.
func (b bundle) each(emit func(i int, dst reg.VecVirtual)) bundle {
	out := make(bundle, len(b))
	for i := range out {
		out[i] = newVector()
		emit(i, out[i])
	}
	return out
}

// load returns copies of s, as many as b has vectors, which may be overwritten.
func (b bundle) load(s source) bundle {
	return b.each(func(i int, dst reg.VecVirtual) { build.VMOVUPS(s.at(i), dst) })
}

// shared returns a constant in one register, repeated as often as b has vectors. It must not be overwritten.
func (b bundle) shared(u uniform) bundle {
	v := newVector()
	build.VMOVUPS(u.Op, v)
	out := make(bundle, len(b))
	for i := range out {
		out[i] = v
	}
	return out
}

func (b bundle) unary(in instruction) bundle {
	return b.each(func(i int, dst reg.VecVirtual) { in(b[i], dst) })
}

// binary returns b op s.
func (b bundle) binary(in instruction, s source) bundle {
	return b.each(func(i int, dst reg.VecVirtual) { in(s.at(i), b[i], dst) })
}

func (b bundle) add(s source) bundle { return b.binary(build.VADDPS, s) }
func (b bundle) sub(s source) bundle { return b.binary(build.VSUBPS, s) }
func (b bundle) mul(s source) bundle { return b.binary(build.VMULPS, s) }
func (b bundle) div(s source) bundle { return b.binary(build.VDIVPS, s) }
func (b bundle) and(s source) bundle { return b.binary(build.VANDPS, s) }
func (b bundle) or(s source) bundle  { return b.binary(build.VORPS, s) }
func (b bundle) xor(s source) bundle { return b.binary(build.VXORPS, s) }
func (b bundle) abs() bundle         { return b.and(bits(1<<31 - 1)) }

// atMost and atLeast clamp b and keep its NaNs: faced with one, the instructions return their last source.
func (b bundle) atMost(v float32) bundle  { return b.shared(number(v)).binary(build.VMINPS, b) }
func (b bundle) atLeast(v float32) bundle { return b.shared(number(v)).binary(build.VMAXPS, b) }

func (b bundle) shift(in instruction, count uint8) bundle {
	return b.binary(in, uniform{operand.U8(count)})
}

// mulAdd overwrites b with b*x + s.
func (b bundle) mulAdd(x bundle, s source) bundle { return b.fused(build.VFMADD213PS, x, s) }

// addProduct overwrites b with b + x*s.
func (b bundle) addProduct(x bundle, s source) bundle { return b.fused(build.VFMADD231PS, x, s) }

// subProduct overwrites b with b - x*s.
func (b bundle) subProduct(x bundle, s source) bundle { return b.fused(build.VFNMADD231PS, x, s) }

func (b bundle) fused(in instruction, x bundle, s source) bundle {
	for i := range b {
		in(s.at(i), x[i], b[i])
	}
	return b
}

// polynomial evaluates one at b. The highest power's coefficient comes first.
func (b bundle) polynomial(coefficients ...float32) bundle {
	p := b.load(number(coefficients[0]))
	for _, c := range coefficients[1:] {
		p.mulAdd(b, number(c))
	}
	return p
}
