package gpu

import (
	"math"

	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A Kernel is the code of one launch of a plan.
type Kernel interface {
	// Launches binds the kernel to device memory. It is called more than once, at first with addresses that are not
	// final, and must ask for the same memory each time.
	Launches(args Args) []cudadriver.Launch
}

// The compiler's own kernels, with this device's code as their methods. Chains are written for each program.
type (
	concat      plan.Concat
	dropout     plan.Dropout
	embed       plan.Embed
	matMul32    plan.MatMul32
	matMul64    plan.MatMul64
	maxPool     plan.MaxPool
	maxPoolGrad plan.MaxPoolGrad
	reduce      plan.Reduce
	transpose   plan.Transpose
)

// kernelFor returns nil for a kernel that has no CUDA code.
func kernelFor(description any) Kernel {
	switch k := description.(type) {
	case plan.Concat:
		return concat(k)
	case plan.Dropout:
		return dropout(k)
	case plan.Embed:
		return embed(k)
	case plan.MatMul32:
		return matMul32(k)
	case plan.MatMul64:
		return matMul64(k)
	case plan.MaxPool:
		return maxPool(k)
	case plan.MaxPoolGrad:
		return maxPoolGrad(k)
	case plan.Reduce:
		return reduce(k)
	case plan.Transpose:
		return transpose(k)
	case Kernel:
		return k
	}
	return nil
}

// Args holds the device memory of a plan.Call's values, in the same order.
type Args struct {
	In, State, Out []Buffer
	TF32           bool // float32 products may round their operands for tensor cores

	extra *extraMemory
}

// A Buffer is a stretch of device memory.
type Buffer struct {
	// Address is where it starts.
	Address uint64
	// Bytes is its length.
	Bytes int
}

// Table returns the address of a copy of data that goes to the device once. Use it for lists of addresses and
// for anything else too large for a launch's parameters.
func (a Args) Table(data []uint64) uint64 { return a.extra.table(data) }

// Scratch returns the address of memory that holds leftovers, and that only this call's launches use.
func (a Args) Scratch(bytes int) uint64 { return a.extra.scratch(bytes) }

// Slots turns buffers, numbers and bools into a launch's parameters.
func Slots(values ...any) []uint64 {
	slots := make([]uint64, len(values))
	for i, v := range values {
		switch v := v.(type) {
		case Buffer:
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

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
