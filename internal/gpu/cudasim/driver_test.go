//go:build gpu

package cudasim_test

import (
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"gorgonia.org/cu"

	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/cudasim/internal/rawcu"
)

var increment = module("", "red.global.add.u32 [%mine], 1;")

func (r *rig) pinned(n int) []uint32 {
	words, err := rawcu.Pinned(n)
	r.must(err)
	return words
}

// onOtherThread runs f on a thread that has never had a context.
func onOtherThread(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		result <- f()
	}()
	return <-result
}

func allocateByte() error {
	_, err := cu.MemAlloc(1)
	return err
}

func TestGPUGraphReplayAndCounts(t *testing.T) {
	r := newRig(t)
	before := cudasim.Read()
	f, host, state, copied := r.load(increment), r.pinned(2), upload(r, []uint32{10, 20}), r.allocate(8)
	r.must(rawcu.BeginCapture(r.stream, rawcu.Global))
	r.must(r.launch(f, 1, 2, state, 0))
	r.must(r.launch(f, 1, 1, state, 0))
	r.must(cu.MemcpyDtoDAsync(copied, state, 8, r.stream))
	g, err := rawcu.EndCapture(r.stream)
	r.must(err)
	for range 3 {
		r.must(g.Launch(r.stream))
	}
	r.must(g.Destroy())
	r.must(cu.MemcpyDtoHAsync(unsafe.Pointer(&host[0]), copied, 8, r.stream))
	r.must(r.stream.Synchronize())
	assert.Equal(t, []uint32{16, 23}, host)

	var want cudasim.Counts
	if cudasim.Active() {
		want = cudasim.Counts{
			KernelLaunches: 6, GraphLaunches: 3, Allocations: 3, DeviceCopies: 3, Waits: 2,
			Uploads: 1, UploadBytes: 8, Downloads: 1, DownloadBytes: 8,
		}
	}
	assert.Equal(t, want, cudasim.Read().Sub(before))
}

func TestIllegalDuringCapture(t *testing.T) {
	var word uint32
	host := unsafe.Pointer(&word)
	for name, c := range map[string]struct {
		want error
		call func(r *rig, p cu.DevicePtr) error
	}{
		"allocate": {cu.StreamCaptureUnsupported, func(*rig, cu.DevicePtr) error { return allocateByte() }},
		"allocate pinned": {errors.New("CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"), func(*rig, cu.DevicePtr) error {
			_, err := rawcu.Pinned(1)
			return err
		}},
		"allocate on another thread": {cu.StreamCaptureUnsupported, func(r *rig, _ cu.DevicePtr) error {
			return onOtherThread(func() error { return errors.Join(cu.SetCurrentContext(r.context), allocateByte()) })
		}},
		"load": {cu.StreamCaptureUnsupported, func(*rig, cu.DevicePtr) error {
			_, err := cu.LoadData(increment)
			return err
		}},
		"free":             {cu.StreamCaptureUnsupported, func(_ *rig, p cu.DevicePtr) error { return cu.MemFree(p) }},
		"wait for stream":  {cu.StreamCaptureUnsupported, func(r *rig, _ cu.DevicePtr) error { return r.stream.Synchronize() }},
		"wait for context": {cu.StreamCaptureUnsupported, func(*rig, cu.DevicePtr) error { return cu.Synchronize() }},
		"pageable copy":    {cu.StreamCaptureUnsupported, func(r *rig, p cu.DevicePtr) error { return cu.MemcpyHtoDAsync(p, host, 4, r.stream) }},
		"synchronous copy": {cu.StreamCaptureImplicit, func(_ *rig, p cu.DevicePtr) error { return cu.MemcpyDtoH(host, p, 4) }},
		"legacy stream":    {cu.StreamCaptureImplicit, func(_ *rig, p cu.DevicePtr) error { return cu.MemsetD8(p, 0, 4) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := simulatorRig(t)
			p := upload(r, []uint32{1})
			r.must(rawcu.BeginCapture(r.stream, rawcu.Global))
			r.refuses(c.want, "illegal during stream capture", func() error { return c.call(r, p) })
			_, err := rawcu.EndCapture(r.stream)
			assert.EqualError(t, err, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED")
			assert.Equal(t, []uint32{1}, download[uint32](r, p, 1), "the context is still usable")
		})
	}
}

func TestGPUThreadLocalCaptureLeavesOtherThreadsFree(t *testing.T) {
	r := newRig(t)
	r.must(rawcu.BeginCapture(r.stream, rawcu.ThreadLocal))
	r.must(onOtherThread(func() error { return errors.Join(cu.SetCurrentContext(r.context), allocateByte()) }))
	g, err := rawcu.EndCapture(r.stream)
	r.must(err)
	r.must(g.Destroy())
}

func TestMissingWaitsShow(t *testing.T) {
	r := simulatorRig(t)
	host, p := r.pinned(2), r.allocate(4)
	host[0], host[1] = 1, 0
	r.must(cu.MemcpyHtoDAsync(p, unsafe.Pointer(&host[0]), 4, r.stream))
	r.must(cu.MemcpyDtoHAsync(unsafe.Pointer(&host[1]), p, 4, r.stream))
	host[0] = 2 // too soon

	other, err := cu.MakeStream(cu.NonBlocking)
	r.must(err)
	r.must(other.Synchronize())
	assert.Zero(t, host[1], "only the wrong stream has been waited for")
	r.must(r.stream.Synchronize())
	assert.EqualValues(t, 2, host[1])
}

func TestAPageableUploadCountsAsAWait(t *testing.T) {
	r := simulatorRig(t)
	word, p, before := uint32(1), r.allocate(4), cudasim.Read()
	r.must(cu.MemcpyHtoDAsync(p, unsafe.Pointer(&word), 4, r.stream))
	assert.Equal(t, cudasim.Counts{Uploads: 1, UploadBytes: 4, Waits: 1}, cudasim.Read().Sub(before))
	word = 2
	assert.Equal(t, []uint32{1}, download[uint32](r, p, 1))
}

func TestBadCopies(t *testing.T) {
	r := simulatorRig(t)
	var host [64]byte
	p, q := r.allocate(40), r.allocate(40)
	r.refuses(cu.InvalidValue, "out-of-bounds range of 41 bytes", func() error { return cu.MemcpyHtoD(p, unsafe.Pointer(&host), 41) })
	r.refuses(cu.InvalidValue, "overlap", func() error { return cu.MemcpyDtoD(p, p+4, 8) })
	r.refuses(cu.InvalidValue, "not the start", func() error { return cu.MemFree(p + 4) })

	r.must(cu.MemsetD8(p, 7, 37))
	r.must(cu.MemcpyDtoD(q, p+1, 39))
	assert.EqualValues(t, 7, download[byte](r, q, 36)[35])
	r.refuses(cu.LaunchFailed, "download of unwritten global memory.*offset 36", func() error {
		return cu.MemcpyDtoH(unsafe.Pointer(&host), q, 37)
	})
}

func TestGraphOutlivesItsMemory(t *testing.T) {
	r := simulatorRig(t)
	f, p := r.load(increment), upload(r, []uint32{0})
	r.must(rawcu.BeginCapture(r.stream, rawcu.Global))
	r.must(r.launch(f, 1, 1, p, 0))
	g, err := rawcu.EndCapture(r.stream)
	r.must(err)
	r.must(cu.MemFree(p))
	upload(r, []uint32{0})
	r.must(g.Launch(r.stream))
	r.refuses(cu.IllegalAddress, "out-of-bounds global access", r.stream.Synchronize)
}

func TestContextsAreSeparate(t *testing.T) {
	r := simulatorRig(t)
	p := upload(r, []uint32{5})
	r.refuses(cu.InvalidContext, "no current context", func() error { return onOtherThread(allocateByte) })

	t.Run("another context", func(t *testing.T) {
		other := newRig(t)
		other.refuses(cu.InvalidHandle, "another context", r.stream.Synchronize)
		other.must(other.launch(other.load(increment), 1, 1, p, 0))
		other.refuses(cu.IllegalAddress, "near no allocation of this context", cu.Synchronize)
	})
	assert.Equal(t, []uint32{5}, download[uint32](r, p, 1))
}

func TestDevicesAndTheirMemory(t *testing.T) {
	if !inChild() {
		out, err := rerun(t, "CLEW_SIM_DEVICES=3", "CLEW_SIM_MEMORY=1000")
		require.NoError(t, err, out)
		out, err = rerun(t, "CLEW_SIM_MEMORY=1GB")
		require.Error(t, err)
		assert.Contains(t, out, "CLEW_SIM_MEMORY=1GB is not a whole number")
		return
	}
	r := newRig(t)
	count, err := cu.NumDevices()
	r.must(err)
	assert.Equal(t, 3, count)
	name, err := cu.Device(2).Name()
	r.must(err)
	assert.Contains(t, name, "simulator")
	_, err = cu.Device(3).MakeContext(cu.SchedAuto)
	assert.Equal(t, cu.InvalidDevice, err)

	p := r.allocate(1000)
	assert.Equal(t, cu.OutOfMemory, allocateByte())
	r.must(onOtherThread(func() error {
		_, err := cu.Device(2).MakeContext(cu.SchedAuto)
		return errors.Join(err, allocateByte())
	}))
	r.must(cu.MemFree(p))
	r.allocate(400)
	free, total, err := cu.MemInfo()
	r.must(err)
	assert.Equal(t, [2]int64{600, 1000}, [2]int64{free, total})
}

func TestLargeAllocationsCommitLazily(t *testing.T) {
	const offset = 20 << 30
	r := simulatorRig(t)
	p := r.allocate(offset + 4)
	r.must(cu.MemsetD8(p+offset-1<<30, 0, 1<<30+4))
	r.must(r.launch(r.load(increment), 1, 1, p+offset, 0))
	assert.Equal(t, []uint32{0, 1}, download[uint32](r, p+offset-4, 2))

	var usage unix.Rusage
	r.must(unix.Getrusage(unix.RUSAGE_SELF, &usage))
	assert.Less(t, usage.Maxrss<<10, int64(1<<30))
}

func TestOtherCallsAreNotSupported(t *testing.T) {
	simulatorRig(t)
	_, err := cu.MemAllocManaged(4, cu.AttachGlobal)
	assert.Equal(t, cu.NotSupported, err)
}
