//go:build gpu

package cudasim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gorgonia.org/cu"
)

// stage has 16 bytes for each of 64 threads, at %r1, and so has the input, at %d1. %r2 is a thread of the other warp.
const (
	stage         = ".shared .align 16 .b8 stage[1024];"
	stagePrologue = `mov.u32 %r1, stage; xor.b32 %r2, %t, 32; mad.lo.s32 %r2, %r2, 16, %r1; mad.lo.s32 %r1, %t, 16, %r1;
		mad.wide.u32 %d1, %t, 16, %in; setp.eq.s32 %p0, %t, 0;`
	copyOwn  = "cp.async.cg.shared.global [%r1], [%d1], 16;"
	commit   = "cp.async.commit_group;"
	waitAll  = "cp.async.wait_group 0;"
	loadOwn  = "ld.shared.u32 %r0, [%r1];"
	loadPeer = "ld.shared.u32 %r0, [%r2];"
	loadRows = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4, %r5, %r6, %r7}, [%r2];"
)

// staged launches a body on blocks of 64 threads. Input word i is i+1, and each thread has four words of output.
func (r *rig) staged(blocks int, body string) (out cu.DevicePtr) {
	words := make([]uint32, 260)
	for i := range words {
		words[i] = uint32(i + 1)
	}
	out = upload(r, make([]uint32, 256))
	r.must(r.launch(r.load(module(stage, stagePrologue+body)), blocks, 64, out, upload(r, words)))
	return out
}

// Odd threads copy zeros. Each warp then loads the other's rows as four matrices.
func TestGPUStagedMatrices(t *testing.T) {
	r := newRig(t)
	out := r.staged(1, `and.b32 %r3, %t, 1; mad.lo.s32 %r3, %r3, -16, 16; cp.async.cg.shared.global [%r1], [%d1+16], 16, %r3;`+
		commit+commit+"cp.async.wait_group 1; bar.sync 0;"+loadRows+
		"mad.wide.u32 %out, %t, 16, %out; st.global.v4.b32 [%out], {%r4, %r5, %r6, %r7};")
	var want [64][4]uint32
	for thread := range want {
		for matrix := range 4 {
			if row := (thread^32)&32 + 8*matrix + thread%32/4; row%2 == 0 {
				want[thread][matrix] = uint32(4*(row+1) + thread%4 + 1)
			}
		}
	}
	assert.Equal(t, want[:], download[[4]uint32](r, out, 64))
}

func TestStagingFaults(t *testing.T) {
	const inFlight, landed = "has not been waited for", copyOwn + commit + waitAll + "bar.sync 0;"
	for _, c := range []struct {
		name, body string
		want       error
		report     string
	}{
		{"a barrier is no wait", copyOwn + commit + "bar.sync 0;" + loadOwn, cu.LaunchFailed, inFlight},
		{"no commit", copyOwn + waitAll + loadOwn, cu.LaunchFailed, inFlight},
		{"the newest group", copyOwn + commit + "cp.async.wait_group 1;" + loadOwn, cu.LaunchFailed, inFlight},
		{"two copies to one place", copyOwn + copyOwn, cu.LaunchFailed, inFlight},
		{"a barrier before the wait", copyOwn + commit + "bar.sync 0;" + waitAll + loadPeer, cu.LaunchFailed, inFlight + "|shared-memory race"},
		{"no barrier within a warp", copyOwn + commit + "bar.sync 0;" + waitAll +
			"vote.sync.any.pred %p1, %p0, -1; @%p0 ld.shared.u32 %r0, [%r1+16];",
			cu.LaunchFailed, "shared-memory race"},
		{"a stage refilled while it is read", landed + loadRows + copyOwn, cu.LaunchFailed, inFlight + "|shared-memory race"},
		{"a misaligned source", "cp.async.cg.shared.global [%r1], [%d1+4], 16;", cu.MisalignedAddress, "16-byte load"},
		{"past the source", "cp.async.cg.shared.global [%r1], [%d1+32], 16;", cu.IllegalAddress, "out-of-bounds global"},
		{"a misaligned row", landed + "add.s32 %r2, %r2, 8;" + loadRows, cu.MisalignedAddress, "16-byte load"},
		{"ldmatrix with a lane gone", landed + "@%p0 exit;" + loadRows, cu.LaunchFailed, "all 32 lanes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := simulatorRig(t)
			r.staged(2, c.body)
			r.refuses(c.want, c.report, r.stream.Synchronize)
		})
	}
}
