package graph

import (
	"context"
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
)

// A Device runs programs, one at a time, for any goroutine. Programs on one device can share state.
type Device interface {
	// String names the device for a person.
	String() string
	// IsGPU reports whether the device is a GPU, which wants larger batches than the CPU does.
	IsGPU() bool
	// Fetch brings values up to date on the host, in one wait: the states and the results that Resident programs
	// have left on the device. The CPU device shares the host's memory, and has nothing to do.
	Fetch(values ...G.Value) error
	// FetchRows is Fetch for the first rows of one result of a Resident program. The rest stays stale.
	FetchRows(result G.Value, rows int) error
	// Close releases the device. Its programs can no longer run.
	Close() error

	load(p *plan) (executable, error)
}

// ErrOutOfMemory is in the chain of an error that comes from a GPU with too little free memory.
var ErrOutOfMemory = errors.New("out of memory")

var errClosed = errors.New("the device is closed")

// firstRows returns the memory of a value, and how many bytes of it the first rows take.
func firstRows(v G.Value, rows int) (data []byte, bytes int, err error) {
	if data, err = bytesOf(v); err != nil {
		return nil, 0, fmt.Errorf("cannot fetch a value: %w", err)
	}
	shape := v.Shape()
	if len(shape) == 0 || rows < 0 || rows > shape[0] {
		return nil, 0, fmt.Errorf("cannot fetch %d rows of a value of shape %v", rows, shape)
	}
	return data, len(data) / shape[0] * rows, nil
}

// An executable is a plan with its memory on a device.
type executable interface {
	// bind makes data the memory of an input and of its later versions.
	bind(input *G.Node, data []byte)
	// run does every launch, the given number of times, between bringing the inputs and returning the results.
	run(ctx context.Context, times int) error
	// read returns the host's view of a contiguous value.
	read(v Value) []byte
	close() error

	// launchCounts returns how many of the device's own launches each of the plan's takes.
	launchCounts() []int
	// hostCosts lists the transfers and waits of a call of run.
	hostCosts() []Cost
	// step does one launch and waits for it. A call of run must come first.
	step(i int) error
	// peek returns what an array holds now.
	peek(a *array) ([]byte, error)
}
