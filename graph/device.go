package graph

import (
	"errors"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/cpu"
	"github.com/clew/clew/graph/internal/gpu"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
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
	// FetchParts is Fetch for some stretches of one state or result, each the bytes from its first number up to its second.
	// The rest stays stale, so the device still ignores what the host writes to that state.
	FetchParts(value G.Value, parts ...[2]int) error
	// Close releases the device. Its programs can no longer run.
	Close() error

	backend() plan.Device
}

// ErrOutOfMemory is in the chain of an error that comes from a GPU with too little free memory.
var ErrOutOfMemory = errors.New("out of memory")

type device struct{ plan.Device }

func (d device) backend() plan.Device { return d.Device }

// NewCPU returns the CPU device, with a pool of workers that lives until Close. Results do not depend on the
// number of threads; below 1, it is one for each processor that Go may use.
func NewCPU(threads int) Device { return device{cpu.New(threads)} }

// Package graph/cuda makes its devices this way, which keeps the driver out of the public API.
func init() {
	cudadriver.NewDevice = func(driver cudadriver.Driver, tf32 bool) any { return device{gpu.New(driver, tf32)} }
}
