package graph

import (
	"github.com/clew/clew/graph/internal/gpu"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A CUDAKernel is a Kernel that also runs on a CUDA device.
type CUDAKernel interface {
	Kernel
	// CUDA binds the kernel to device memory and returns its launches, which run in order. It is called more
	// than once, at first with addresses that are not final, and must ask for the same memory each time.
	CUDA(args CUDAArgs) []Launch
}

// CUDAArgs holds the device memory of a Call's values, in the same order. A buffer starts on a multiple of its
// element size; it starts on a multiple of 16 bytes unless it is a slice of a larger value.
type CUDAArgs struct {
	// In, State and Out match the Call's fields of those names. Out holds leftovers until the kernel writes it.
	In, State, Out []CUDABuffer
	// TF32 allows float32 matrix products to round their operands to 10 bits of mantissa, for tensor cores.
	TF32 bool

	inner gpu.Args
}

// A CUDABuffer is a stretch of device memory.
type CUDABuffer struct {
	// Address is where it starts.
	Address uint64
	// Bytes is its length.
	Bytes int
}

// Table returns the address of a copy of data that goes to the device once. Use it for lists of addresses and
// for anything else too large for a launch's parameters.
func (a CUDAArgs) Table(data []uint64) uint64 { return a.inner.Table(data) }

// Scratch returns the address of memory that holds leftovers, and that only this call's launches use.
func (a CUDAArgs) Scratch(bytes int) uint64 { return a.inner.Scratch(bytes) }

// A Launch is one grid of threads.
type Launch struct {
	// PTX is the text of a module, and Entry the name of a kernel in it. A device loads each module once.
	PTX, Entry string
	// Grid counts blocks, and Block the threads of each, along x, y and z. An axis of 0 counts as 1.
	Grid, Block [3]int
	// SharedBytes is the size of a block's dynamic shared memory, up to what the GPU has: 99 KB on the least of them.
	SharedBytes int
	// Params has a slot for each of the kernel's parameters, which are of at most 8 bytes. See Slots.
	Params []uint64
}

// Slots turns kernel arguments into parameter slots. It takes CUDABuffer (its address), uint64, int, int32,
// bool, float32 and float64, and panics on anything else. An int suits a parameter of either 32 or 64 bits.
func Slots(values ...any) []uint64 {
	return gpu.Slots(mapped(values, func(v any) any {
		if b, ok := v.(CUDABuffer); ok {
			return b.Address
		}
		return v
	})...)
}

type cudaKernel struct{ cpuKernel }

var _ gpu.Kernel = cudaKernel{}

func (k cudaKernel) Launches(args gpu.Args) []cudadriver.Launch {
	buffer := func(b gpu.Buffer) CUDABuffer { return CUDABuffer(b) }
	launches := k.kernel.(CUDAKernel).CUDA(CUDAArgs{
		In: mapped(args.In, buffer), State: mapped(args.State, buffer), Out: mapped(args.Out, buffer), TF32: args.TF32, inner: args,
	})
	return mapped(launches, func(l Launch) cudadriver.Launch { return cudadriver.Launch(l) })
}
