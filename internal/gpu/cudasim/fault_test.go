//go:build gpu

package cudasim_test

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/clew/clew/internal/gpu/cudadriver/kernel"
)

// Each case runs in two blocks of 64 threads. %out is 64 written words and %in is 64 words, of which only the
// first byte is written. %r1 is the address of the thread's word of tile, and %p0 and %p1 pick threads 0 and 1.
var faultCases = []struct {
	name, body string
	want       error
	report     string
}{
	{"store past the end", "st.global.u32 [%mine+4], 0;", cu.IllegalAddress,
		`kernel k, PTX line 11, block \([01],0,0\), thread \(63,0,0\): out-of-bounds global access: 4-byte store at .*offset 256 of an allocation of 256 bytes`},
	{"load before the start", "ld.global.u8 %r0, [%mine+-1];", cu.IllegalAddress, `thread \(0,0,0\): out-of-bounds.*offset -1 of`},
	{"truncated pointer", "and.b64 %d0, %out, 0xffffffff; ld.u32 %r0, [%d0];", cu.IllegalAddress, "near no allocation"},
	{"misaligned word", "ld.global.u32 %r0, [%out+2];", cu.MisalignedAddress, "misaligned address: 4-byte load"},
	{"misaligned vector", "st.global.v4.u32 [%out+8], {0, 0, 0, 0};", cu.MisalignedAddress, "16-byte store"},
	{"misaligned shared vector", "st.shared.v2.u32 [tile], {0, 0};", cu.MisalignedAddress, "8-byte store"},
	{"unwritten global", "ld.global.nc.u32 %r0, [%in+4];", cu.LaunchFailed, "unwritten global memory.*offset 4 of"},
	{"partly written global", "ld.global.u16 %r0, [%in];", cu.LaunchFailed, "unwritten global memory"},
	{"atomic on unwritten global", "red.global.add.u32 [%in+4], 1;", cu.LaunchFailed, "unwritten global memory: 4-byte atomic"},
	{"past a local array", ".local .align 16 .b8 a[16]; mov.u64 %d0, a; st.local.u32 [%d0+16], 0;", cu.IllegalAddress, "out-of-bounds local"},

	{"two blocks store one word", "st.global.u32 [%mine], 1;", cu.LaunchFailed, "race with another block's store: 4-byte store"},
	{"a block loads what another stores", `mov.u32 %r2, %ctaid.x; setp.eq.s32 %p2, %r2, 0;
		@%p2 st.global.u8 [%mine+3], 1; @!%p2 ld.global.u32 %r0, [%mine];`, cu.LaunchFailed, "race with another block's (store|load)"},
	{"a block stores what all have loaded", `mov.u32 %r2, %ctaid.x; setp.eq.s32 %p2, %r2, 1;
		ld.global.u32 %r0, [%mine]; @%p2 st.global.u32 [%mine], 1;`, cu.LaunchFailed, "race with another block's (store|load)"},
	{"a load among another block's atomics", "red.global.add.u32 [%mine], 1; ld.global.u32 %r0, [%mine];", cu.LaunchFailed,
		"race with another block's load: 4-byte atomic"},

	{"from one shared array towards the next", "st.shared.u32 [%r1+4], 0; @%p0 st.shared.u32 [next], 0;", cu.IllegalAddress,
		`thread \(63,0,0\): out-of-bounds shared store at offset 256 of a variable of 256 bytes`},
	{"past dynamic shared memory", "st.shared.u8 [pool+256], 0;", cu.IllegalAddress, "out-of-bounds shared store"},
	{"unwritten shared", "ld.shared.u32 %r0, [%r1];", cu.LaunchFailed, "load of unwritten shared memory"},
	{"shared memory written by another block", `bar.sync 0; atom.global.exch.b32 %r2, [%mine], 1;
		setp.eq.s32 %p2, %r2, 0; @%p2 st.shared.u32 [%r1], 0; ld.shared.u32 %r0, [%r1];`, cu.LaunchFailed, "unwritten shared memory"},
	{"two stores", "st.shared.u32 [tile], %t;", cu.LaunchFailed, "race.*this store and the store of thread"},
	{"no barrier between warps", `st.shared.u32 [%r1], 0; bar.sync 0;
		st.shared.u32 [%r1], 1; bar.warp.sync -1; @%p0 ld.shared.u32 %r0, [tile+128];`, cu.LaunchFailed, "shared-memory race at offset 128"},
	{"no barrier within a warp", `st.shared.u32 [%r1], 0; bar.sync 0;
		st.shared.u32 [%r1], 1; @%p0 ld.shared.u32 %r0, [tile+4];`, cu.LaunchFailed, "shared-memory race at offset 4"},
	{"a shuffle is not a barrier", `st.shared.u32 [%r1], 0; shfl.sync.idx.b32 %r0, %t, 0, 31, -1; @%p0 ld.shared.u32 %r0, [tile+4];`,
		cu.LaunchFailed, "this load and the store of thread 1\n"},
	{"a warp barrier that leaves out the writer", `st.shared.u32 [%r1], 0; bar.sync 0; st.shared.u32 [%r1], 1;
		or.pred %p2, %p0, %p1; @%p2 bar.warp.sync 3; @%p0 ld.shared.u32 %r0, [tile+8];`, cu.LaunchFailed, "shared-memory race at offset 8"},
	{"a tile refilled while it is read", `st.shared.u32 [%r1], 0; bar.sync 0;
		ld.shared.u32 %r0, [tile]; bar.warp.sync -1; @%p0 st.shared.u32 [tile], 1;`, cu.LaunchFailed, "shared-memory race"},
	{"a load among atomics", `st.shared.u32 [%r1], 0; bar.sync 0;
		red.shared.add.u32 [tile], 1; @%p0 ld.shared.u32 %r0, [tile];`, cu.LaunchFailed, "race.*atomic"},

	{"divergent barrier", "@%p0 bar.sync 0;\n@!%p0 bar.sync 0;", cu.LaunchFailed, "divergent barrier"},
	{"a lane misses a shuffle", "@!%p0 shfl.sync.idx.b32 %r0, %t, 0, 31, -1; bar.sync 0;", cu.LaunchFailed, "deadlock"},
	{"a lane outside its mask", "bar.warp.sync 0x7fffffff;", cu.LaunchFailed, "not in its own member mask"},
	{"mma with a lane gone", `@%p0 exit; mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32
		{%r4, %r5, %r6, %r7}, {%t, %t, %t, %t}, {%t, %t}, {%t, %t, %t, %t};`, cu.LaunchFailed, "all 32 lanes"},
	{"trap", "@%p1 trap;", cu.LaunchFailed, `thread \(1,0,0\): trap`},
}

func TestKernelFaults(t *testing.T) {
	const (
		declarations = ".shared .align 4 .b8 tile[256]; .shared .u32 next; .extern .shared .align 16 .b8 pool[];"
		prologue     = "mov.u32 %r1, tile; mad.lo.s32 %r1, %t, 4, %r1; setp.eq.s32 %p0, %t, 0; setp.eq.s32 %p1, %t, 1;\n"
	)
	for _, c := range faultCases {
		t.Run(c.name, func(t *testing.T) {
			r := simulatorRig(t)
			in := r.allocate(256)
			r.must(cu.MemsetD8(in, 0, 1))
			r.must(r.launch(r.load(module(declarations, prologue+c.body)), 2, 64, upload(r, make([]uint32, 64)), in))
			r.refuses(c.want, c.report, r.stream.Synchronize)

			_, err := cu.MemAlloc(1)
			assert.Equal(t, c.want, err, "the error is sticky")
		})
	}
}

// Blocks may share loads, or atomics and volatile loads, and store neighbouring bytes. The next launch may read all of it.
func TestGPUBlocksThatDoNotRace(t *testing.T) {
	r := newRig(t)
	out, in := upload(r, make([]uint32, 2)), upload(r, []uint32{5})
	r.must(r.launch(r.load(module("", `mov.u32 %r0, %ctaid.x; cvt.u64.u32 %d0, %r0; add.u64 %d0, %d0, %out;
		ld.global.u32 %r1, [%in]; st.global.u8 [%d0], %r1; red.global.add.u32 [%out+4], 1;
		ld.volatile.global.u32 %r2, [%out+4];`)), 4, 1, out, in))
	r.must(r.launch(r.load(module("", "ld.global.u32 %r0, [%out]; red.global.add.u32 [%out+4], %r0;")), 2, 1, out, in))
	assert.Equal(t, []uint32{0x05050505, 0x0a0a0a0e}, download[uint32](r, out, 2))
}

func TestBadPTX(t *testing.T) {
	r := simulatorRig(t)
	for body, report := range map[string]string{
		"frobnicate.b32 %r0, %r1;":       "PTX line 10: unknown instruction frobnicate.b32",
		"add.sideways.s32 %r0, %r1, 1;":  "unknown instruction add.sideways.s32",
		"add.f16 %h0, %h1, %h2;":         "unknown instruction add.f16",
		"bar.sync 1, 32;":                "unknown instruction bar.sync",
		"add.s32 %r0, %r1;":              "too few operands",
		"add.s64 %d0, %r1, 1;":           "a source has the wrong type",
		"mov.u32 %r16, 0;":               "unknown name %r16",
		"bra NOWHERE;":                   "unknown label NOWHERE",
		"call missing;":                  "unknown function missing",
		"ld.param.u64 %d0, [out+8];":     "wider than its parameter",
		".shared .b8 large[49153];":      "too much static shared memory",
		"{ add.s32 %r0, %r0, 1; // open": "the module ends too early",
	} {
		r.refuses(cu.InvalidPtx, report, func() error {
			m, err := cu.LoadData(module("", body))
			if err == nil {
				_, err = m.Function("k")
			}
			return err
		})
	}
}

func TestLaunchLimits(t *testing.T) {
	r := simulatorRig(t)
	f := r.load(".version 8.0\n.target sm_80\n.address_size 64\n.entry k() .maxntid 128 { .shared .b8 a[1024]; ret; }")
	for _, c := range []struct {
		gridY, blockX, blockZ, shared int
		report                        string
	}{
		{0, 1, 1, 0, "the grid is out of range"},
		{65536, 1, 1, 0, "the grid is out of range"},
		{1, 1025, 1, 0, "the block is out of range"},
		{1, 1, 65, 0, "the block is out of range"},
		{1, 65, 2, 0, "too many threads"},
		{1, 1, 1, 47<<10 + 1, "too much shared memory"},
	} {
		r.refuses(cu.InvalidValue, c.report, func() error {
			return kernel.Launch(f, [3]int{1, c.gridY, 1}, [3]int{c.blockX, 1, c.blockZ}, c.shared, r.stream)
		})
	}
	r.must(kernel.Launch(f, [3]int{1, 3, 1}, [3]int{64, 1, 2}, 47<<10, r.stream))
	r.must(r.stream.Synchronize())
}

func TestHostAccessToDeviceMemory(t *testing.T) {
	if inChild() {
		address := upload(newRig(t), []uint32{1})
		fmt.Println(**(**uint32)(unsafe.Pointer(&address)))
		return
	}
	out, err := rerun(t)
	require.Error(t, err)
	assert.Contains(t, out, "cudasim: host access to device memory")
}

func TestGPUNilDereferenceStillPanics(t *testing.T) {
	var p *int
	assert.Panics(t, func() { *p++ })
}
