package graph

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/cpu"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/fold"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/work"
)

// A Kernel is the code of one launch.
//
// Make it a comparable struct of sizes and settings. The compiler merges calls of equal kernels on equal
// inputs, which lets several nodes share the outputs of one launch.
type Kernel interface {
	// CPU binds the kernel to memory and returns its loops. It may allocate; they may not.
	CPU(args Args) []Task
}

// A Call describes one launch of a kernel.
type Call struct {
	// Kernel is the code to run.
	Kernel Kernel
	// In holds the values that it reads. A run fails if it finds that the kernel has changed one. The CPU looks in
	// every run at a value of up to 64 KiB, and in runs 1, 2, 4, 8 and so on at a larger one. A GPU looks in the first,
	// which therefore waits after each step.
	In []Value
	// State holds the versions of state that it reads and writes in place.
	State []Value
	// Out describes the values that it writes in full. One that nothing reads serves as workspace.
	Out []Type
}

// A Type is the dtype and shape of a kernel's output.
type Type struct {
	// Dtype is the type of the elements.
	Dtype tensor.Dtype
	// Shape is empty for a scalar.
	Shape []int
}

// Args holds the memory of a Call's values, in the same order. Each buffer is contiguous and in C order.
type Args struct {
	// In, State and Out match the Call's fields of those names. Out holds leftovers until the kernel writes it.
	In, State, Out []Buffer
}

// A Buffer is the memory of one value. Data gives its elements.
type Buffer struct{ bytes []byte }

// Data returns a buffer's memory as elements of type T.
func Data[T any](b Buffer) []T { return memory.As[T](b.bytes) }

// A Task is a loop over independent items. Threads take ranges of it in no fixed order, so the result of an
// item must not depend on the range it comes in. A task ends before the next one starts.
type Task struct {
	// Items is the length of the loop.
	Items int
	// Cost is a rough time for one item, in nanoseconds. It decides whether and how finely the loop is shared.
	Cost int
	// Scratch is the number of float32 values that Run needs for itself.
	Scratch int
	// Run does items lo to hi-1. Its scratch is 64-byte aligned and holds leftovers.
	Run func(scratch []float32, lo, hi int)
}

// wrapped returns a kernel as the devices take it. Equal kernels stay equal.
func wrapped(k Kernel) plan.Custom {
	if _, ok := k.(CUDAKernel); ok {
		return cudaKernel{cpuKernel{k}}
	}
	return cpuKernel{k}
}

type cpuKernel struct{ kernel Kernel }

var _ cpu.Kernel = cpuKernel{}

func (k cpuKernel) Unwrap() any { return k.kernel }

func (k cpuKernel) Fold(w fold.Work) plan.Custom {
	if own, ok := k.kernel.(interface{ Fold(fold.Work) Kernel }); ok {
		if both := own.Fold(w); both != nil {
			return wrapped(both)
		}
	}
	return nil
}

func (k cpuKernel) Tasks(args cpu.Args) []work.Task {
	buffer := func(data []byte) Buffer { return Buffer{data} }
	tasks := k.kernel.CPU(Args{In: mapped(args.In, buffer), State: mapped(args.State, buffer), Out: mapped(args.Out, buffer)})
	return mapped(tasks, func(t Task) work.Task { return work.Task(t) })
}
