package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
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
	transfers       []cudadriver.Transfer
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

func (d *device) Fetch(values ...G.Value) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return plan.ErrClosed
	}
	d.fetching = d.fetching[:0]
	for _, v := range values {
		data, err := node.Bytes(v)
		if err != nil {
			return fmt.Errorf("cannot fetch a value: %w", err)
		}
		if m := cmp.Or(d.results[spanOf(data)], d.mirrors[spanOf(data)]); m != nil {
			d.fetching = append(d.fetching, m)
			continue
		}
		for _, all := range [...]map[span]*mirror{d.results, d.mirrors} {
			for _, m := range all {
				if node.Overlap(data, m.Host) { // it is a slice of a state or of a result
					d.fetching = append(d.fetching, m)
				}
			}
		}
	}
	return d.fetch(d.fetching)
}

func (d *device) FetchRows(result G.Value, rows int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return plan.ErrClosed
	}
	data, bytes, err := plan.FirstRows(result, rows)
	if err != nil {
		return err
	}
	m := d.results[spanOf(data)]
	if m == nil {
		return errors.New("cannot fetch rows of a value that is not a whole result of a program on this device: use Fetch")
	}
	if !m.ahead {
		return nil
	}
	return d.download(data[:bytes], m.Address)
}

// download fills host memory from an address, in one wait for each window.
func (d *device) download(host []byte, address uint64) error {
	for offset := 0; offset < len(host); offset += cudadriver.DownloadWindow {
		window := host[offset:min(offset+cudadriver.DownloadWindow, len(host))]
		d.transfers = append(d.transfers[:0], cudadriver.Transfer{Host: window, Address: address + uint64(offset)})
		if err := d.driver.Download(d.transfers); err != nil {
			return err
		}
	}
	return nil
}

func (d *device) allocate(bytes int, what string) (uint64, error) {
	address, err := d.driver.Allocate(bytes)
	if err != nil {
		return 0, fmt.Errorf("%s needs %.1f MB for %s: %w", d.name, float64(bytes)/1e6, what, err)
	}
	return address, nil
}
