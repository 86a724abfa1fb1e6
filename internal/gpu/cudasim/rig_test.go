//go:build gpu

package cudasim_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"gorgonia.org/cu"

	"github.com/clew/clew/internal/gpu/cudadriver/kernel"
	"github.com/clew/clew/internal/gpu/cudasim"
)

// A rig is a fresh context and a stream, on a locked thread.
type rig struct {
	*testing.T
	context cu.CUContext
	stream  cu.Stream
}

func newRig(t *testing.T) *rig {
	runtime.LockOSThread()
	r := &rig{T: t}
	var err error
	r.context, err = cu.Device(0).MakeContext(cu.SchedAuto)
	r.must(err)
	t.Cleanup(func() { r.must(r.context.Destroy()) })
	r.stream, err = cu.MakeStream(cu.DefaultStream)
	r.must(err)
	return r
}

// simulatorRig is for tests of what hardware need not do.
func simulatorRig(t *testing.T) *rig {
	if !cudasim.Active() {
		t.Skip("needs the simulator")
	}
	return newRig(t)
}

func (r *rig) must(err error) {
	r.Helper()
	require.NoError(r, err)
}

// module wraps a body as the kernel k, with its two parameters in %out and %in, the thread's index in %t, and
// the address of the thread's word of %out in %mine. The first line of the body is line 10.
func module(declarations, body string) string {
	return `.version 8.0
.target sm_80
.address_size 64
` + declarations + `
.visible .entry k(.param .u64 out, .param .u64 in) {
.reg .b64 %out, %in, %mine, %d<8>; .reg .b32 %t, %r<16>; .reg .b16 %h<4>; .reg .pred %p<4>;
ld.param.u64 %out, [out]; ld.param.u64 %in, [in];
mov.u32 %t, %tid.x;
mad.wide.u32 %mine, %t, 4, %out;
` + body + "\nret;\n}\n"
}

// load returns the kernel k. Where ptxas is at hand, it also shows that the test's PTX is legal.
func (r *rig) load(ptx string) cu.Function {
	r.Helper()
	if home := os.Getenv("CLEW_NVCC_HOME"); home != "" {
		out, err := exec.Command(filepath.Join(home, "bin", "ptxas"), "-O0", "-arch=sm_80", "-o", os.DevNull, "-ias", ptx).CombinedOutput()
		require.NoError(r, err, "%s", out)
	}
	m, err := cu.LoadData(ptx)
	r.must(err)
	f, err := m.Function("k")
	r.must(err)
	return f
}

func (r *rig) allocate(bytes int64) cu.DevicePtr {
	r.Helper()
	p, err := cu.MemAlloc(bytes)
	r.must(err)
	return p
}

const dynamicSharedBytes = 256

func (r *rig) launch(f cu.Function, blocks, threads int, out, in cu.DevicePtr) error {
	return kernel.Launch(f, [3]int{blocks, 1, 1}, [3]int{threads, 1, 1}, dynamicSharedBytes, r.stream, uint64(out), uint64(in))
}

// words runs a kernel on n zeroed words, and returns them.
func (r *rig) words(ptx string, blocks, threads, n int) []uint32 {
	r.Helper()
	out := upload(r, make([]uint32, n))
	r.must(r.launch(r.load(ptx), blocks, threads, out, 0))
	return download[uint32](r, out, n)
}

func upload[T any](r *rig, values []T) cu.DevicePtr {
	r.Helper()
	bytes := int64(len(values)) * int64(unsafe.Sizeof(values[0]))
	p := r.allocate(bytes)
	r.must(cu.MemcpyHtoD(p, unsafe.Pointer(&values[0]), bytes))
	return p
}

func download[T any](r *rig, p cu.DevicePtr, n int) []T {
	r.Helper()
	values := make([]T, n)
	r.must(cu.MemcpyDtoH(unsafe.Pointer(&values[0]), p, int64(n)*int64(unsafe.Sizeof(values[0]))))
	return values
}

// report returns what the simulator prints during a call, and the call's result.
func (r *rig) report(call func() error) (string, error) {
	file, err := os.CreateTemp(r.TempDir(), "stderr")
	r.must(err)
	defer file.Close()
	saved, err := unix.Dup(unix.Stderr)
	r.must(err)
	defer unix.Close(saved)
	r.must(unix.Dup2(int(file.Fd()), unix.Stderr))
	result := call()
	r.must(unix.Dup2(saved, unix.Stderr))
	text, err := os.ReadFile(file.Name())
	r.must(err)
	return string(text), result
}

// refuses asserts that a call fails, and what the simulator says about it.
func (r *rig) refuses(want error, pattern string, call func() error) {
	r.Helper()
	text, err := r.report(call)
	require.EqualError(r, err, want.Error())
	require.Regexp(r, pattern, text)
}

func inChild() bool { return os.Getenv("CUDASIM_TEST_CHILD") != "" }

// rerun runs the calling test alone in a process of its own, where inChild is true.
func rerun(t *testing.T, env ...string) (string, error) {
	if !cudasim.Active() {
		t.Skip("needs the simulator")
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), "CUDASIM_TEST_CHILD=1"), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}
