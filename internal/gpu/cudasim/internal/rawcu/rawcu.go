//go:build gpu

// Package rawcu gives the simulator's tests the driver calls that gorgonia.org/cu lacks, with no checks of its
// own, so that the tests can misuse them. An error's text is the name of its CUresult.
package rawcu

// #cgo LDFLAGS: -lcuda
// #include <cuda.h>
import "C"

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"
)

// Modes of capture.
const (
	Global      = C.CU_STREAM_CAPTURE_MODE_GLOBAL
	ThreadLocal = C.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL
)

func check(result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	var name *C.char
	C.cuGetErrorName(result, &name)
	return errors.New(C.GoString(name))
}

func streamOf(s cu.Stream) C.CUstream { return C.CUstream(unsafe.Pointer(s.C())) }

// Pinned allocates n words of pinned memory, which last as long as the context.
func Pinned(n int) ([]uint32, error) {
	var p unsafe.Pointer
	if err := check(C.cuMemAllocHost(&p, C.size_t(4*n))); err != nil {
		return nil, err
	}
	return unsafe.Slice((*uint32)(p), n), nil
}

// BeginCapture starts to capture a stream.
func BeginCapture(s cu.Stream, mode int) error {
	return check(C.cuStreamBeginCapture(streamOf(s), C.CUstreamCaptureMode(mode)))
}

// A Graph is ready to launch.
type Graph struct{ executable C.CUgraphExec }

// EndCapture ends a capture and instantiates it.
func EndCapture(s cu.Stream) (Graph, error) {
	var captured C.CUgraph
	if err := check(C.cuStreamEndCapture(streamOf(s), &captured)); err != nil {
		return Graph{}, err
	}
	var g Graph
	err := check(C.cuGraphInstantiateWithFlags(&g.executable, captured, 0))
	return g, errors.Join(err, check(C.cuGraphDestroy(captured)))
}

// Launch queues the graph on a stream.
func (g Graph) Launch(s cu.Stream) error { return check(C.cuGraphLaunch(g.executable, streamOf(s))) }

// Destroy frees the graph.
func (g Graph) Destroy() error { return check(C.cuGraphExecDestroy(g.executable)) }
