package cpu

import (
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/simd/work"
)

// A Kernel is the code of one launch.
type Kernel interface {
	// Tasks binds the kernel to memory and returns its loops. It may allocate; they may not.
	Tasks(args Args) []work.Task
}

// Args holds the memory of a plan.Call's values, in the same order.
type Args struct {
	In, State, Out [][]byte
	// Threads is the number that will share the loops. No result may depend on it.
	Threads int
}

// The compiler's own kernels, with this device's code as their methods.
type (
	chain       plan.Chain
	concat      plan.Concat
	dropout     plan.Dropout
	embed       plan.Embed
	fallback    plan.Fallback
	host        plan.Host
	matMul32    plan.MatMul32
	matMul64    plan.MatMul64
	maxPool     plan.MaxPool
	maxPoolGrad plan.MaxPoolGrad
	reduce      plan.Reduce
	transpose   plan.Transpose
)

func kernelFor(description any) Kernel {
	switch k := description.(type) {
	case *plan.Chain:
		return (*chain)(k)
	case plan.Concat:
		return concat(k)
	case plan.Dropout:
		return dropout(k)
	case plan.Embed:
		return embed(k)
	case *plan.Fallback:
		return (*fallback)(k)
	case *plan.Host:
		return (*host)(k)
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
	}
	return description.(Kernel)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
