//go:build gpu

// Package kernel launches a CUDA kernel without upsetting Go's collector.
//
// The launches of gorgonia.org/cu store pointers, from Go, into fresh memory from malloc. During a collection such a
// store marks whatever the memory held before. That can be the address of a Go array that was uploaded earlier and
// has since been freed, and the process then dies with "found pointer to free object". Here C builds the table.
package kernel

/*
#cgo LDFLAGS: -lcuda
#cgo linux CFLAGS: -I/usr/local/cuda/include
#include <stdint.h>
#include <cuda.h>

typedef struct { unsigned x, y, z; } extent;

static CUresult launch(CUfunction f, extent grid, extent block, unsigned shared, CUstream stream, uint64_t *params, int n) {
	void *table[n + 1];
	for (int i = 0; i < n; i++) table[i] = &params[i];
	table[n] = NULL;
	return cuLaunchKernel(f, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream, table, NULL);
}
*/
import "C"

import (
	"unsafe"

	"gorgonia.org/cu"
)

// Launch queues f on a stream. Each parameter is one 64-bit slot. An error is one of cu's, such as cu.InvalidValue.
func Launch(f cu.Function, grid, block [3]int, sharedBytes int, stream cu.Stream, params ...uint64) error {
	return errorOf(C.launch(handleOf(f), extentOf(grid), extentOf(block), C.unsigned(sharedBytes), C.CUstream(unsafe.Pointer(stream.C())),
		(*C.uint64_t)(unsafe.SliceData(params)), C.int(len(params))))
}

// AllowShared sets the most dynamic shared memory that f may be launched with. Until then it has 48 KB in all.
func AllowShared(f cu.Function, bytes int) error {
	return errorOf(C.cuFuncSetAttribute(handleOf(f), C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(bytes)))
}

// handleOf returns f's only field, which has no accessor.
func handleOf(f cu.Function) C.CUfunction { return *(*C.CUfunction)(unsafe.Pointer(&f)) }

func errorOf(code C.CUresult) error {
	if code == C.CUDA_SUCCESS {
		return nil
	}
	return typedAs(cu.Success, code)
}

func extentOf(e [3]int) C.extent {
	return C.extent{x: C.unsigned(e[0]), y: C.unsigned(e[1]), z: C.unsigned(e[2])}
}

// typedAs converts a code to cu's type of error, which has no exported name.
func typedAs[Result ~int](_ Result, code C.CUresult) Result { return Result(code) }
