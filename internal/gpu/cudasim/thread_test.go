//go:build gpu

package cudasim_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/gpu/cudadriver/kernel"
)

func choose(condition bool, yes, no int) int {
	if condition {
		return yes
	}
	return no
}

// Each case runs in blocks of 96 threads, and leaves a value in each thread's %r0. Many blocks run it, so that
// each case meets many orders.
var threadCases = []struct {
	name, declarations, body string
	want                     func(t int) int
}{
	{"shuffle up", "", "shfl.sync.up.b32 %r0, %t, 3, 0, -1;",
		func(t int) int { return choose(t%32 >= 3, t-3, t) }},
	{"shuffle down in eights", "", "shfl.sync.down.b32 %r0|%p0, %t, 3, 0x181f, -1; @!%p0 add.s32 %r0, %r0, 1000;",
		func(t int) int { return choose(t%8 < 5, t+3, t+1000) }},
	{"shuffle butterfly in place", "", "mov.b32 %r0, %t; shfl.sync.bfly.b32 %r0, %r0, 5, 31, -1;",
		func(t int) int { return t ^ 5 }},
	{"shuffle index in sixteens", "", "shfl.sync.idx.b32 %r0, %t, 18, 0x101f, -1;",
		func(t int) int { return t&^15 + 2 }},
	{"ballot", "", "setp.lt.u32 %p0, %t, 37; vote.sync.ballot.b32 %r0, %p0, -1;",
		func(t int) int { return []int{math.MaxUint32, 31, 0}[t/32] }},
	{"votes", "", `setp.lt.u32 %p0, %t, 37;
		vote.sync.all.pred %p1, %p0, -1; vote.sync.any.pred %p2, %p0, -1; vote.sync.uni.pred %p3, %p0, -1;
		mov.b32 %r0, 0; @%p1 or.b32 %r0, %r0, 1; @%p2 or.b32 %r0, %r0, 2; @%p3 or.b32 %r0, %r0, 4;`,
		func(t int) int { return []int{7, 2, 4}[t/32] }},
	{"each half of a warp with its own mask", "", "and.b32 %r1, %t, 16; shl.b32 %r1, 0xffff, %r1; redux.sync.add.s32 %r0, %t, %r1;",
		func(t int) int { return 16*(t&^15) + 120 }},
	{"signed reduction", "", "sub.s32 %r1, 40, %t; redux.sync.max.s32 %r0, %r1, -1; add.s32 %r0, %r0, 100;",
		func(t int) int { return 140 - t&^31 }},
	{"exited lanes take no part", "", `and.b32 %r1, %t, 1; setp.eq.s32 %p0, %r1, 1; @%p0 bra LATE;
		redux.sync.add.u32 %r0, 1, -1; bar.sync 0; bra DONE; LATE: exit; DONE:`,
		func(t int) int { return choose(t%2 == 0, 16, 0) }},
	{"match", "", "shr.u32 %r1, %t, 2; match.any.sync.b32 %r0, %r1, -1;",
		func(t int) int { return 15 << (t % 32 &^ 3) }},
	{"active mask holds its own lane", "", "activemask.b32 %r1; mov.b32 %r2, %lanemask_eq; and.b32 %r0, %r1, %r2;",
		func(t int) int { return 1 << (t % 32) }},
	{"lanes meet after loops of different lengths", "", `mov.b32 %r0, 0; mov.b32 %r1, %t;
		LOOP: add.s32 %r0, %r0, %r1; sub.s32 %r1, %r1, 1; setp.gt.s32 %p0, %r1, 0; @%p0 bra LOOP;
		shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1;`,
		func(t int) int { return (t ^ 1) * (t ^ 1 + 1) / 2 }},
	{"a predicate that only some lanes have set", "", `mov.b32 %r0, 0; and.b32 %r1, %t, 3; setp.eq.s32 %p0, %r1, 0; @%p0 bra DONE;
		setp.eq.s32 %p1, %r1, 2; @%p1 bra DONE; mov.b32 %r0, 1; DONE:`,
		func(t int) int { return t % 2 }},
	{"barrier with a count", "", "setp.lt.u32 %p0, %t, 37; bar.red.popc.u32 %r0, 0, %p0;",
		func(int) int { return 37 }},
	{"bytes of shared memory", ".shared .b8 tile[96];", `mov.u32 %r1, tile; add.s32 %r2, %r1, %t; st.shared.u8 [%r2], %t;
		bar.sync 0; sub.s32 %r2, %r1, %t; ld.shared.u8 %r0, [%r2+95];`,
		func(t int) int { return 95 - t }},
	{"dynamic shared memory by generic address", ".extern .shared .align 16 .b8 pool[];", `cvta.shared.u64 %d0, pool;
		mad.wide.u32 %d1, %t, 2, %d0; st.u16 [%d1], %t; bar.warp.sync -1; xor.b64 %d1, %d1, 2; ld.u16 %r0, [%d1];`,
		func(t int) int { return t ^ 1 }},
	{"warp barriers in two branches", ".shared .align 4 .b8 tile[384];", `mov.u32 %r1, tile; mad.lo.s32 %r2, %t, 4, %r1;
		st.shared.u32 [%r2], %t; and.b32 %r3, %t, 1; setp.eq.s32 %p0, %r3, 1; @%p0 bra ODD;
		bar.warp.sync -1; ld.shared.u32 %r0, [%r2+4]; bra DONE; ODD: bar.warp.sync -1; ld.shared.u32 %r0, [%r2+-4]; DONE:`,
		func(t int) int { return t ^ 1 }},
	{"shared atomics", ".shared .u32 total;", `setp.eq.s32 %p0, %t, 0; @%p0 st.shared.u32 [total], 0; bar.sync 0;
		red.shared.add.u32 [total], %t; bar.sync 0; ld.shared.u32 %r0, [total];`,
		func(int) int { return 95 * 96 / 2 }},
	{"tables and local arrays", ".const .align 8 .u32 table[4] = {7, 11, 13};", `.local .align 16 .b8 copy[16];
		ld.const.v2.u32 {%r1, %r2}, [table]; ld.const.v2.u32 {%r3, %r4}, [table+8]; st.local.v4.u32 [copy], {%r1, %r2, %r3, %r4};
		and.b32 %r1, %t, 3; cvta.local.u64 %d0, copy; mad.wide.u32 %d0, %r1, 4, %d0; ld.u32 %r0, [%d0];`,
		func(t int) int { return []int{7, 11, 13, 0}[t%4] }},
	{"calls", `.func (.reg .b32 y) twice(.reg .b32 x) { add.s32 y, x, x; ret; }
		.func (.param .b32 y) f(.param .b32 x) { .reg .b32 %r0; .reg .pred %p0; ld.param.b32 %r0, [x];
			st.param.b32 [y], 1; setp.lt.u32 %p0, %r0, 9; @%p0 ret; call (%r0), twice, (%r0); st.param.b32 [y], %r0; ret; }`,
		"{ .param .b32 a; .param .b32 b; st.param.b32 [a], %t; call.uni (b), f, (a); ld.param.b32 %r0, [b]; }",
		func(t int) int { return choose(t < 9, 1, 2*t) }},
	{"scopes", "", `mov.b32 %r0, %t; { .reg .b32 %r0; bra L; L: mov.b32 %r0, 5; { mov.b32 %r1, %r0; } }
		{ bra L; mov.b32 %r1, 0; L: add.s32 %r0, %r0, %r1; }`,
		func(t int) int { return t + 5 }},
}

func TestGPUThreads(t *testing.T) {
	const blocks, threads = 16, 96
	const store = "\nmov.u32 %r1, %ctaid.x; mad.wide.u32 %mine, %r1, 384, %mine; st.global.u32 [%mine], %r0;"
	r := newRig(t)
	for _, c := range threadCases {
		want := make([]uint32, blocks*threads)
		for i := range want {
			want[i] = uint32(c.want(i % threads))
		}
		assert.Equal(t, want, r.words(module(c.declarations, c.body+store), blocks, threads, len(want)), c.name)
	}
}

func TestGPUEveryThreadOfAGridRunsOnce(t *testing.T) {
	body := "mov.b32 %r0, 0;"
	for _, index := range []string{"ctaid.z", "ctaid.y", "ctaid.x", "tid.z", "tid.y", "tid.x"} {
		body += fmt.Sprintf("mov.u32 %%r1, %%n%s; mov.u32 %%r2, %%%s; mad.lo.s32 %%r0, %%r0, %%r1, %%r2;", index, index)
	}
	body += "mad.wide.u32 %mine, %r0, 4, %out; red.global.add.u32 [%mine], 1;"
	const n = 2 * 3 * 4 * 5 * 3 * 7
	r := newRig(t)
	out := upload(r, make([]uint32, n))
	r.must(kernel.Launch(r.load(module("", body)), [3]int{2, 3, 4}, [3]int{5, 3, 7}, 0, r.stream, uint64(out), uint64(out)))
	assert.Equal(t, slices.Repeat([]uint32{1}, n), download[uint32](r, out, n))
}

func TestGPUTensorCoreProduct(t *testing.T) {
	var a, c [16][8]float32
	var b [8][8]float32
	for i := range 128 {
		a[i/8][i%8], b[i/8%8][i%8], c[i/8][i%8] = float32(i*i%37), float32(i%64*7%23-11), float32(i)
	}
	want := c
	for i := range 16 * 8 * 8 {
		row, column, k := i/64, i/8%8, i%8
		want[row][column] += a[row][k] * b[k][column]
	}
	a[3][2] += 0x1p-12 // below the precision of TF32

	// The fragments, as in the manual's "Matrix Fragments for mma.m16n8k8".
	var fragments []float32
	for lane := range 32 {
		g, i := lane/4, lane%4
		fragments = append(fragments,
			a[g][i], a[g+8][i], a[g][i+4], a[g+8][i+4],
			c[g][2*i], c[g][2*i+1], c[g+8][2*i], c[g+8][2*i+1],
			b[i][g], b[i+4][g], 0, 0)
	}
	r := newRig(t)
	out := r.allocate(4 * 128)
	r.must(r.launch(r.load(module("", `mad.wide.u32 %in, %t, 48, %in; mad.wide.u32 %out, %t, 8, %out;
		ld.global.nc.v4.b32 {%r0, %r1, %r2, %r3}, [%in];
		ld.global.nc.v4.b32 {%r4, %r5, %r6, %r7}, [%in+16];
		ld.global.nc.v2.b32 {%r8, %r9}, [%in+32];
		mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%r4, %r5, %r6, %r7}, {%r0, %r1, %r2, %r3}, {%r8, %r9}, {%r4, %r5, %r6, %r7};
		st.global.v2.b32 [%out], {%r4, %r5};
		st.global.v2.b32 [%out+256], {%r6, %r7};`)), 1, 32, out, upload(r, fragments)))
	assert.Equal(t, want[:], download[[8]float32](r, out, 16))
}

func TestSeedShufflesOrder(t *testing.T) {
	if inChild() {
		const ticket = "atom.global.add.u32 %r0, [%out], 1; mov.u32 %r1, %ctaid.x; mad.wide.u32 %mine, %r1, 4, %mine; st.u32 [%mine+4], %r0;"
		r := newRig(t)
		warps := r.words(module("", ticket), 1, 1024, 1025)[1:]
		for i := range 32 {
			warps[i] = warps[32*i] / 32
		}
		fmt.Println(r.words(module("", ticket), 32, 1, 33)[1:])
		fmt.Println(warps[:32])
		fmt.Println(r.words(module("", ticket), 1, 32, 33)[1:])
		return
	}
	orders := func(seed string) []string {
		out, err := rerun(t, "CLEW_SIM_SEED="+seed)
		require.NoError(t, err, out)
		return strings.Split(out, "\n")[:3]
	}
	first, other := orders("1"), orders("2")
	assert.Equal(t, first, orders("1"))
	for i, what := range []string{"blocks", "warps", "lanes"} {
		assert.NotEqual(t, first[i], other[i], what)
	}
}

// A warp that passes values through global memory with no barrier is right only while its lanes keep in step.
func TestLanesDoNotKeepInStep(t *testing.T) {
	swap := func(barrier string) []uint32 {
		return simulatorRig(t).words(module("", `mov.u32 %r1, %ctaid.x; mad.wide.u32 %mine, %r1, 128, %mine;
			st.global.u32 [%mine], 1;`+barrier+"xor.b64 %d0, %mine, 4; ld.global.u32 %r0, [%d0]; st.global.u32 [%mine+8192], %r0;"),
			64, 32, 4096)
	}
	assert.NotContains(t, swap("bar.warp.sync -1;"), uint32(0))
	assert.Contains(t, swap(""), uint32(0))
}
