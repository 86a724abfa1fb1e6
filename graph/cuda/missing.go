//go:build gpu

package cuda

// This file holds the driver calls that gorgonia.org/cu lacks: capture, graph launch and pinned memory.

/*
#cgo LDFLAGS: -lcuda
#cgo linux CFLAGS: -I/usr/local/cuda/include
#include <cuda.h>

static CUresult finish_capture(CUstream stream, CUgraphExec *executable) {
	CUgraph graph = NULL;
	CUresult result = cuStreamEndCapture(stream, &graph);
	if (result != CUDA_SUCCESS) return result;
	result = cuGraphInstantiateWithFlags(executable, graph, 0);
	CUresult destroyed = cuGraphDestroy(graph);
	return result != CUDA_SUCCESS ? result : destroyed;
}

static CUresult replay(CUgraphExec executable, CUstream stream, int times) {
	CUresult result = CUDA_SUCCESS;
	for (int i = 0; i < times && result == CUDA_SUCCESS; i++) result = cuGraphLaunch(executable, stream);
	return result;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"gorgonia.org/cu"
)

func check(result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	var name *C.char
	if C.cuGetErrorName(result, &name) != C.CUDA_SUCCESS {
		return fmt.Errorf("CUDA error %d", int(result))
	}
	return errors.New(C.GoString(name))
}

func streamOf(s cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(s.C())) }

func driverVersion() (int, error) {
	var version C.int
	err := check(C.cuDriverGetVersion(&version))
	return int(version), err
}

type capturedGraph struct{ executable C.CUgraphExec }

// beginCapture restricts only this thread, so that other devices can go on allocating.
func beginCapture(s cu.Stream) error {
	return check(C.cuStreamBeginCapture(streamOf(s), C.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL))
}

func endCapture(s cu.Stream) (capturedGraph, error) {
	var executable C.CUgraphExec
	err := check(C.finish_capture(streamOf(s), &executable))
	return capturedGraph{executable}, err
}

func (g capturedGraph) launch(s cu.Stream, times int) error {
	return check(C.replay(g.executable, streamOf(s), C.int(times)))
}

func (g capturedGraph) destroy() error { return check(C.cuGraphExecDestroy(g.executable)) }

func allocatePinned(bytes int) ([]byte, error) {
	var pointer unsafe.Pointer
	if err := check(C.cuMemHostAlloc(&pointer, C.size_t(bytes), 0)); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(pointer), bytes), nil
}

func freePinned(memory []byte) error {
	return check(C.cuMemFreeHost(unsafe.Pointer(&memory[0])))
}
