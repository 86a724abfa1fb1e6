package graph

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A cudaDevice keeps a mirror of each stretch of host memory that its programs use. Programs that are given
// the same memory get the same mirror, which is how they share state.
type cudaDevice struct {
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

var _ Device = (*cudaDevice)(nil)

// Package graph/cuda makes its devices this way, which keeps the driver out of the public API.
func init() { cudadriver.NewDevice = newCUDA }

func newCUDA(driver cudadriver.Driver, tf32 bool) any {
	return &cudaDevice{name: driver.String(), driver: driver, tf32: tf32, mirrors: map[span]*mirror{}, results: map[span]*mirror{}}
}

func (d *cudaDevice) String() string { return d.name }

func (d *cudaDevice) IsGPU() bool { return true }

func (d *cudaDevice) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	driver := d.driver
	if d.driver, d.mirrors, d.results = nil, nil, nil; driver == nil {
		return nil
	}
	return driver.Close()
}

func (d *cudaDevice) Fetch(values ...G.Value) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return errClosed
	}
	d.fetching = d.fetching[:0]
	for _, v := range values {
		data, err := bytesOf(v)
		if err != nil {
			return fmt.Errorf("cannot fetch a value: %w", err)
		}
		if m := cmp.Or(d.results[spanOf(data)], d.mirrors[spanOf(data)]); m != nil {
			d.fetching = append(d.fetching, m)
			continue
		}
		for _, all := range [...]map[span]*mirror{d.results, d.mirrors} {
			for _, m := range all {
				if overlap(data, m.Host) { // it is a slice of a state or of a result
					d.fetching = append(d.fetching, m)
				}
			}
		}
	}
	return d.fetch(d.fetching)
}

func (d *cudaDevice) FetchRows(result G.Value, rows int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return errClosed
	}
	data, bytes, err := firstRows(result, rows)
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
func (d *cudaDevice) download(host []byte, address uint64) error {
	for offset := 0; offset < len(host); offset += cudadriver.DownloadWindow {
		window := host[offset:min(offset+cudadriver.DownloadWindow, len(host))]
		d.transfers = append(d.transfers[:0], cudadriver.Transfer{Host: window, Address: address + uint64(offset)})
		if err := d.driver.Download(d.transfers); err != nil {
			return err
		}
	}
	return nil
}

func (d *cudaDevice) allocate(bytes int, what string) (uint64, error) {
	address, err := d.driver.Allocate(bytes)
	if err != nil {
		return 0, fmt.Errorf("%s needs %.1f MB for %s: %w", d.name, float64(bytes)/1e6, what, err)
	}
	return address, nil
}
