//go:build gpu

package cudasim_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func f32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func f64(x float64) uint64 { return math.Float64bits(x) }

// Each case leaves its result in %r0, %d0, %h0 or %p0. The values were worked by hand from the PTX ISA manual.
var instructionCases = []struct {
	ptx  string
	want uint64
}{
	{"add.s32 %r0, 0x7fffffff, 1", 0x80000000},
	{"add.sat.s32 %r0, 0x7fffffff, 1", 0x7fffffff},
	{"sub.sat.s32 %r0, -2, 0x7fffffff", 0x80000000},
	{"sub.s64 %d0, 1, 2", math.MaxUint64},
	{"add.s16 %h1, 0x7fff, 1; cvt.s32.s16 %r0, %h1", 0xffff8000},
	{"add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 5, 0", 6},
	{"sub.cc.u32 %r1, 0, 1; subc.cc.u32 %r1, 0, 0; subc.u32 %r0, 5, 0", 4},
	{"mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0", 0xffffffff},
	{"mul.lo.s32 %r0, 0x10001, 0x10001", 0x20001},
	{"mul.hi.s32 %r0, -2, 3", 0xffffffff},
	{"mul.hi.u32 %r0, -2, 3", 2},
	{"mul.hi.u64 %d0, -1, -1", math.MaxUint64 - 1},
	{"mul.wide.s32 %d0, -2, 0x40000000", 0xffffffff80000000},
	{"mul.wide.u16 %r0, 0xffff, 0xffff", 0xfffe0001},
	{"mad.wide.u32 %d0, 0x80000000, 4, 1", 0x200000001},
	{"mul24.lo.s32 %r0, 0xffffff, 2", 0xfffffffe},
	{"div.s32 %r0, -7, 2", 0xfffffffd},
	{"div.u32 %r0, 0xfffffffe, 0xffffffff", 0},
	{"div.u64 %d0, -1, 3", 0x5555555555555555},
	{"rem.s32 %r0, -7, 2", 0xffffffff},
	{"rem.s64 %d0, 0x8000000000000000, -1", 0},
	{"min.s32 %r0, -1, 1", 0xffffffff},
	{"min.u32 %r0, -1, 1", 1},
	{"max.s16 %h0, -1, 1", 1},
	{"abs.s32 %r0, -5", 5},
	{"neg.s64 %d0, 5", 1<<64 - 5},
	{"sad.s32 %r0, -3, 4, 10", 17},

	{"shl.b32 %r0, 1, 32", 0},
	{"shl.b64 %d0, 1, 63", 1 << 63},
	{"shl.b16 %h1, 0x8001, 1; shr.u16 %h0, %h1, 1", 1},
	{"shr.s32 %r0, -8, 100", 0xffffffff},
	{"shr.u32 %r0, -8, 32", 0},
	{"not.b32 %r0, 0xff", 0xffffff00},
	{"cnot.b32 %r0, 0", 1},
	{"popc.b64 %r0, 0xff000000000000f0", 12},
	{"clz.b32 %r0, 0", 32},
	{"clz.b64 %r0, 1", 63},
	{"brev.b32 %r0, 0x12345678", 0x1e6a2c48},
	{"bfe.u32 %r0, 0xabcd1234, 12, 8", 0xd1},
	{"bfe.s32 %r0, 0xabcd1234, 12, 8", 0xffffffd1},
	{"bfe.s32 %r0, 0x80000000, 28, 8", 0xfffffff8},
	{"bfe.u64 %d0, -1, 60, 8", 0xf},
	{"bfi.b32 %r0, 0xfff, 0, 4, 8", 0xff0},
	{"bfi.b64 %d0, 0xff, 1, 60, 8", 0xf000000000000001},
	{"bfind.u32 %r0, 0", 0xffffffff},
	{"bfind.s32 %r0, -17", 4},
	{"bfind.shiftamt.u64 %r0, 16", 59},
	{"fns.b32 %r0, 0xaaaaaaaa, 3, 2", 5},
	{"prmt.b32 %r0, 0x33221100, 0xf7665544, 0xf741", 0xfff74411},
	{"shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3},
	{"shf.r.clamp.b32 %r0, 1, 2, 40", 2},
	{"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1b", 0xffffff1b},
	{"mov.b32 %r1, 1; mov.b32 %r2, 2; mov.b64 %d0, {%r1, %r2}", 0x200000001},
	{"mov.b64 %d1, 0x200000001; mov.b64 {_, %r0}, %d1", 2},

	{"setp.lt.s32 %p0, -1, 1", 1},
	{"setp.lo.u32 %p0, -1, 1", 0},
	{"setp.ne.f32 %p0, NaN, 1.0", 0},
	{"setp.neu.f32 %p0, NaN, 1.0", 1},
	{"setp.geu.f64 %p0, 1.0, 2.0", 0},
	{"setp.nan.f32 %p0, 1.0, NaN", 1},
	{"setp.eq.s32 %p1, 0, 1; setp.gt.and.s32 %p2|%p0, 1, 2, !%p1", 1},
	{"setp.eq.s32 %p1, 0, 0; not.pred %p2, %p1; xor.pred %p0, %p1, %p2", 1},
	{"set.le.f32.s32 %r0, 1, 1", f32(1)},
	{"slct.s32.s32 %r0, 7, 8, -1", 8},
	{"testp.finite.f32 %p0, 0f7f800000", 0},
	{"testp.subnormal.f64 %p0, 0d0000000000000001", 1},

	{"add.rn.f32 %r0, 1.0, 0f33800000", f32(1)},
	{"add.rp.f32 %r0, 1.0, 0f30000000", f32(1) + 1},
	{"sub.rz.f32 %r0, 1.0, 0f30000000", f32(1) - 1},
	{"add.rm.f64 %d0, -1.0, -1e-30", f64(-1) + 1},
	{"add.sat.f32 %r0, NaN, 1.0", 0},
	{"mul.f32 %r0, 0f7f800000, 0.0", 0x7fffffff},
	{"mul.f32 %r0, 0f00800000, 0.5", 0x00400000},
	{"mul.ftz.f32 %r0, 0f00800000, -0.5", 0x80000000},
	{"fma.rn.f32 %r0, 0f3f800001, 0f3f800001, 0fbf800002", f32(0x1p-46)},
	{"fma.rm.f32 %r0, 0f3f800001, 0f3f7fffff, 0.0", f32(1)},
	{"div.rn.f32 %r0, 1.0, 3.0", 0x3eaaaaab},
	{"div.rz.f32 %r0, 1.0, 3.0", 0x3eaaaaaa},
	{"sqrt.rn.f64 %d0, 2.0", f64(math.Sqrt2)},
	{"rcp.rn.f64 %d0, 10.0", f64(0.1)},
	{"min.f32 %r0, NaN, 2.0", f32(2)},
	{"max.NaN.f32 %r0, 2.0, NaN", 0x7fffffff},
	{"min.f32 %r0, 0.0, 0f80000000", 0x80000000},
	{"max.f64 %d0, 0d8000000000000000, 0.0", 0},
	{"copysign.f32 %r0, -1.0, 3.0", f32(-3)},

	{"cvt.rni.s32.f32 %r0, 2.5", 2},
	{"cvt.rmi.s32.f32 %r0, -2.5", 0xfffffffd},
	{"cvt.rpi.f64.f64 %d0, 2.25", f64(3)},
	{"cvt.rzi.s32.f32 %r0, 1e20", 0x7fffffff},
	{"cvt.rzi.u32.f32 %r0, -4.0", 0},
	{"cvt.rzi.u8.f32 %r0, 300.0", 255},
	{"mov.f32 %r1, NaN; cvt.rzi.s32.f32 %r0, %r1", 0},
	{"mov.f32 %r1, NaN; cvt.rzi.s64.f32 %d0, %r1", 1 << 63},
	{"cvt.rn.f32.s32 %r0, 0x1000001", f32(0x1000000)},
	{"cvt.rp.f32.u32 %r0, 0x80000001", f32(0x80000100)},
	{"cvt.rz.f32.u64 %r0, -1", f32(0x1p64) - 1},
	{"cvt.rm.f64.u32 %d0, 0", 0},
	{"cvt.rz.f32.f64 %r0, 0.1", f32(0.1) - 1},
	{"cvt.sat.f32.f32 %r0, 1.5", f32(1)},
	{"mov.b32 %r1, 0x180; cvt.s64.s8 %d0, %r1", 1<<64 - 128},
	{"mov.b64 %d1, 0x180000000; cvt.s64.s32 %d0, %d1", 0xffffffff80000000},
	{"cvt.sat.u8.s32 %r0, -3", 0},
	{"cvt.sat.s32.u64 %r0, -1", 0x7fffffff},
	{"mov.b32 %r1, 0x3f801000; cvt.rna.tf32.f32 %r0, %r1", 0x3f802000},
	{"mov.b32 %r1, 0xbf800fff; cvt.rna.tf32.f32 %r0, %r1", 0xbf800000},

	{"st.global.u8 [%out+1], 0x80; ld.global.s8 %d0, [%out+1]", 1<<64 - 128},
	{"st.v2.u32 [%out], {1, 2}; ld.global.u64 %d0, [%out]", 0x200000001},
	{"st.u32 [%out], 0x04030201; ld.global.v4.u8 {%h1, %h2, %h0, %h3}, [%out]", 3},
	{"st.u32 [%out], 5; atom.global.inc.u32 %r1, [%out], 5; ld.u32 %r0, [%out]", 0},
	{"st.u32 [%out], 5; red.global.min.s32 [%out], -1; ld.u32 %r0, [%out]", 0xffffffff},
	{"st.u64 [%out], 5; atom.cas.b64 %d1, [%out], 5, 9; atom.exch.b64 %d0, [%out], 0", 9},
	{"st.f32 [%out], 1.5; red.add.f32 [%out], 2.0; ld.f32 %r0, [%out]", f32(3.5)},
}

func TestGPUInstructions(t *testing.T) {
	widen := map[string]string{
		"%d0": "",
		"%r0": "cvt.u64.u32 %d0, %r0;",
		"%h0": "cvt.u64.u16 %d0, %h0;",
		"%p0": "selp.b64 %d0, 1, 0, %p0;",
	}
	result := regexp.MustCompile(`%[drhp]0`)
	var body strings.Builder
	for i, c := range instructionCases {
		ptx := strings.ReplaceAll(c.ptx, " NaN", " 0f7fc00000")
		fmt.Fprintf(&body, "%s; %s st.global.u64 [%%in+%d], %%d0;\n", ptx, widen[result.FindString(ptx)], 8*i)
	}

	r := newRig(t)
	results := r.allocate(8 * int64(len(instructionCases)))
	r.must(r.launch(r.load(module("", body.String())), 1, 1, r.allocate(8), results))
	for i, got := range download[uint64](r, results, len(instructionCases)) {
		assert.Equal(t, instructionCases[i].want, got, instructionCases[i].ptx)
	}
}
