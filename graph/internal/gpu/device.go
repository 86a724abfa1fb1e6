package gpu

import (
	"fmt"
	"sync"

	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A device keeps a mirror of each stretch of host memory that its programs use. Programs that are given
// the same memory get the same mirror, which is how they share state.
type device struct {
	mu      sync.Mutex
	name    string
	driver  cudadriver.Driver // nil once closed
	tf32    bool
	mirrors map[span]*mirror // of inputs and constants
	results map[span]*mirror // apart, so that no program's input lies in the arena of another

	// These are kept so that a fetch allocates nothing.
	fetching, stale []*mirror
	wanted, window  []cudadriver.Transfer
}

// New returns a device that runs PTX through a driver, which it closes when it is closed.
func New(driver cudadriver.Driver, tf32 bool) plan.Device {
	return &device{name: driver.String(), driver: driver, tf32: tf32, mirrors: map[span]*mirror{}, results: map[span]*mirror{}}
}

func (d *device) String() string { return d.name }

func (d *device) IsGPU() bool { return true }

func (d *device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	driver := d.driver
	if d.driver, d.mirrors, d.results = nil, nil, nil; driver == nil {
		return nil
	}
	return driver.Close()
}

func (d *device) allocate(bytes int, what string) (uint64, error) {
	address, err := d.driver.Allocate(bytes)
	if err != nil {
		return 0, fmt.Errorf("%s needs %.1f MB for %s: %w", d.name, float64(bytes)/1e6, what, err)
	}
	return address, nil
}
