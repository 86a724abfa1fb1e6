package graph

import "math"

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

	extra *extraMemory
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
func (a CUDAArgs) Table(data []uint64) uint64 { return a.extra.table(data) }

// Scratch returns the address of memory that holds leftovers, and that only this call's launches use.
func (a CUDAArgs) Scratch(bytes int) uint64 { return a.extra.scratch(bytes) }

// A Launch is one grid of threads.
type Launch struct {
	// PTX is the text of a module, and Entry the name of a kernel in it. A device loads each module once.
	PTX, Entry string
	// Grid counts blocks, and Block the threads of each, along x, y and z. An axis of 0 counts as 1.
	Grid, Block [3]int
	// SharedBytes is the size of a block's dynamic shared memory, up to 48 KB.
	SharedBytes int
	// Params has a slot for each of the kernel's parameters, which are of at most 8 bytes. See Slots.
	Params []uint64
}

// Slots turns kernel arguments into parameter slots. It takes CUDABuffer (its address), uint64, int, int32,
// bool, float32 and float64, and panics on anything else. An int suits a parameter of either 32 or 64 bits.
func Slots(values ...any) []uint64 {
	slots := make([]uint64, len(values))
	for i, v := range values {
		switch v := v.(type) {
		case CUDABuffer:
			slots[i] = v.Address
		case uint64:
			slots[i] = v
		case int:
			slots[i] = uint64(v)
		case int32:
			slots[i] = uint64(v)
		case bool:
			slots[i] = choose[uint64](v, 1, 0)
		case float32:
			slots[i] = uint64(math.Float32bits(v))
		case float64:
			slots[i] = math.Float64bits(v)
		default:
			panic("a kernel argument is not a buffer, a number or a bool")
		}
	}
	return slots
}

// deviceAlignment is the boundary on which CUDA starts an allocation.
const deviceAlignment = 256

func alignUp(bytes int) int { return ceilDiv(bytes, deviceAlignment) * deviceAlignment }

// extraMemory hands out what kernels ask for beyond their arguments.
type extraMemory struct {
	tablesAt, scratchAt uint64
	tables              []uint64
	scratchUsed         int // by the current call
	scratchBytes        int // by the call that uses most
}

func (m *extraMemory) table(data []uint64) uint64 {
	address := m.tablesAt + 8*uint64(len(m.tables))
	m.tables = append(m.tables, data...)
	m.tables = append(m.tables, make([]uint64, len(m.tables)%2)...) // keeps the next on 16 bytes
	return address
}

func (m *extraMemory) scratch(bytes int) uint64 {
	address := m.scratchAt + uint64(m.scratchUsed)
	m.scratchUsed += alignUp(bytes)
	m.scratchBytes = max(m.scratchBytes, m.scratchUsed)
	return address
}
