//go:build mpi

package ranks

/*
// Debian's place for the header, searched after any -I, so that CC=mpicc picks another MPI.
#cgo linux,amd64 CFLAGS: -isystem /usr/include/x86_64-linux-gnu/mpi
#cgo linux,arm64 CFLAGS: -isystem /usr/include/aarch64-linux-gnu/mpi
#cgo LDFLAGS: -lmpi

#include <mpi.h>

// Handles are pointers in one MPI and integers in another, so only C names them, and Go sees their Fortran integers.
// Data is char *, not void *, or cgo would search the whole object around a slice for pointers.

static int start(int *threads, int *rank, int *size) {
	int code = MPI_Init_thread(0, 0, MPI_THREAD_SERIALIZED, threads);
	*threads = *threads >= MPI_THREAD_SERIALIZED;
	if (!code) code = MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	if (!code) code = MPI_Comm_rank(MPI_COMM_WORLD, rank);
	return code ? code : MPI_Comm_size(MPI_COMM_WORLD, size);
}

typedef struct { int code; MPI_Fint handle; } started;

static started outcome(int code, MPI_Request *r) { return (started){code, code ? 0 : MPI_Request_c2f(*r)}; }

static started startSum(char *data, int bytes, int elementBytes) {
	MPI_Request r;
	MPI_Datatype type = elementBytes == 4 ? MPI_FLOAT : MPI_DOUBLE;
	return outcome(MPI_Iallreduce(MPI_IN_PLACE, data, bytes / elementBytes, type, MPI_SUM, MPI_COMM_WORLD, &r), &r);
}

static started startSend(char *data, int bytes, int to, int tag) {
	MPI_Request r;
	return outcome(MPI_Isend(data, bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD, &r), &r);
}

static started startReceive(char *data, int bytes, int from, int tag) {
	MPI_Request r;
	return outcome(MPI_Irecv(data, bytes, MPI_BYTE, from, tag, MPI_COMM_WORLD, &r), &r);
}

typedef struct { int code, done; } tested;

static tested test(MPI_Fint handle) {
	MPI_Request r = MPI_Request_f2c(handle);
	tested t = {0, 0};
	t.code = MPI_Test(&r, &t.done, MPI_STATUS_IGNORE);
	return t;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// An mpiWorld is the transport over MPI_COMM_WORLD.
type mpiWorld struct {
	rank, size int
	patience   time.Duration
	finish     chan struct{}
	finished   chan error

	mu sync.Mutex // MPI takes one call at a time
	// pinned holds the memory that MPI may still use. That of a request which was given up stays for good.
	pinned map[*runtime.Pinner]bool
}

// world is set once: MPI cannot be started again.
var world atomic.Pointer[mpiWorld]

func startMPI(patience time.Duration) (Transport, error) {
	w := &mpiWorld{patience: patience, finish: make(chan struct{}), finished: make(chan error, 1), pinned: map[*runtime.Pinner]bool{}}
	if !world.CompareAndSwap(nil, w) {
		return nil, errors.New("MPI starts only once in a process: do all the work in one job")
	}
	started := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // the thread that starts MPI must be the one to finish it
		var serialised, rank, size C.int
		err := mpiError(C.start(&serialised, &rank, &size))
		if err == nil && serialised == 0 {
			err = errors.New("this MPI lacks MPI_THREAD_SERIALIZED: use a build of it with threads")
		}
		w.rank, w.size = int(rank), int(size)
		started <- err
		<-w.finish
		w.finished <- mpiError(C.MPI_Finalize())
	}()
	// Machines may take long to load the program, and no heartbeat can tell that from a death yet.
	return w, await(started, 10*patience, "start")
}

// await bounds one of the two calls that wait for every rank and cannot be polled.
func await(outcome <-chan error, limit time.Duration, verb string) error {
	select {
	case err := <-outcome:
		return err
	case <-time.After(limit):
		return fmt.Errorf("a rank %w: MPI did not %s in %v; if it is only slow, raise %s", ErrSilent, verb, limit, patienceVariable)
	}
}

func mpiError(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	C.MPI_Error_string(code, &text[0], &length)
	return fmt.Errorf("MPI: %s", C.GoStringN(&text[0], length))
}

func (w *mpiWorld) Rank() int { return w.rank }
func (w *mpiWorld) Size() int { return w.size }

func (w *mpiWorld) Sum(data []byte, elementBytes int) Request {
	return w.request(data, func(p *C.char, n C.int) C.started { return C.startSum(p, n, C.int(elementBytes)) })
}

func (w *mpiWorld) Send(to, tag int, data []byte) Request {
	return w.request(data, func(p *C.char, n C.int) C.started { return C.startSend(p, n, C.int(to), C.int(tag)) })
}

func (w *mpiWorld) Receive(from, tag int, data []byte) Request {
	return w.request(data, func(p *C.char, n C.int) C.started { return C.startReceive(p, n, C.int(from), C.int(tag)) })
}

func (w *mpiWorld) request(data []byte, start func(*C.char, C.int) C.started) Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	pin := new(runtime.Pinner)
	pin.Pin(&data[0])
	w.pinned[pin] = true
	r := start((*C.char)(unsafe.Pointer(&data[0])), C.int(len(data)))
	return func() (bool, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if r.code != C.MPI_SUCCESS {
			return false, mpiError(r.code)
		}
		t := C.test(r.handle)
		if t.code != C.MPI_SUCCESS || t.done == 0 {
			return false, mpiError(t.code)
		}
		pin.Unpin()
		delete(w.pinned, pin)
		return true, nil
	}
}

func (w *mpiWorld) Finish() error {
	close(w.finish)
	return await(w.finished, w.patience, "finish")
}
