package graph

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	G "gorgonia.org/gorgonia"
)

// A cudaDevice keeps a mirror of each stretch of host memory that its programs use. Programs that are given
// the same memory get the same mirror, which is how they share state.
type cudaDevice struct {
	mu      sync.Mutex
	name    string
	driver  Driver // nil once closed
	tf32    bool
	mirrors map[span]*mirror // of inputs and constants
	results map[span]*mirror // apart, so that no program's input lies in the arena of another

	// These are kept so that a fetch allocates nothing.
	fetching, stale []*mirror
	transfers       []Transfer
}

type span struct {
	first *byte
	bytes int
}

func spanOf(data []byte) span { return span{unsafe.SliceData(data), len(data)} }

type mirror struct {
	Transfer
	users int
	// ahead says that a program has written the device's copy since the host last saw it.
	ahead bool
	// shadow is what the device holds, if it is not ahead. Comparing with it shows what the host has changed.
	shadow []byte
	// inArena says that it is a program's result, and that the memory is that program's.
	inArena bool
}

func (m *mirror) changed() bool { return !m.ahead && !bytes.Equal(m.Host, m.shadow) }

// NewCUDA returns a device that runs PTX through a driver, which it closes when it is closed. With tf32,
// float32 matrix products and convolutions may round their operands for tensor cores.
func NewCUDA(driver Driver, tf32 bool) Device {
	return &cudaDevice{name: driver.String(), driver: driver, tf32: tf32, mirrors: map[span]*mirror{}, results: map[span]*mirror{}}
}

func (d *cudaDevice) String() string { return d.name }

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
	for offset := 0; offset < len(host); offset += DownloadWindow {
		d.transfers = append(d.transfers[:0], Transfer{host[offset:min(offset+DownloadWindow, len(host))], address + uint64(offset)})
		if err := d.driver.Download(d.transfers); err != nil {
			return err
		}
	}
	return nil
}

// fetch brings the host up to date with those mirrors that are ahead, in one wait for each window.
func (d *cudaDevice) fetch(mirrors []*mirror) (err error) {
	d.stale, d.transfers = d.stale[:0], d.transfers[:0]
	for _, m := range mirrors {
		if m.ahead {
			d.stale = append(d.stale, m)
		}
	}
	cutIntoWindows(len(d.stale), func(i int) int { return len(d.stale[i].Host) }, func(i, offset, bytes int, last bool) {
		m := d.stale[i]
		d.transfers = append(d.transfers, Transfer{m.Host[offset : offset+bytes], m.Address + uint64(offset)})
		if last && err == nil {
			err = d.driver.Download(d.transfers)
			d.transfers = d.transfers[:0]
		}
	})
	if err != nil {
		return err
	}
	for _, m := range d.stale {
		if m.ahead = false; !m.inArena {
			m.shadow = append(m.shadow[:0], m.Host...)
		}
	}
	return nil
}

// cutIntoWindows packs n items into windows of DownloadWindow bytes, and calls piece for each part of an item.
func cutIntoWindows(n int, size func(i int) int, piece func(i, offset, bytes int, lastOfWindow bool)) {
	room := DownloadWindow
	for i := range n {
		for offset := 0; offset < size(i); {
			bytes := min(size(i)-offset, room)
			room -= bytes
			piece(i, offset, bytes, room == 0 || i == n-1 && offset+bytes == size(i))
			if offset += bytes; room == 0 {
				room = DownloadWindow
			}
		}
	}
}

// acquire returns the mirror of host memory, uploading it if it is new. what names it in an error.
func (d *cudaDevice) acquire(host []byte, what string, mayChange bool) (*mirror, error) {
	m := d.mirrors[spanOf(host)]
	if m == nil {
		address, err := d.allocate(len(host), what)
		if err != nil {
			return nil, err
		}
		m = &mirror{Transfer: Transfer{host, address}}
		if err := d.driver.Upload(m.Transfer); err != nil {
			return nil, errors.Join(err, d.driver.Free(address))
		}
		if d.mirrors[spanOf(host)] = m; mayChange {
			m.shadow = slices.Clone(host)
		}
	}
	m.users++
	return m, nil
}

func (d *cudaDevice) allocate(bytes int, what string) (uint64, error) {
	address, err := d.driver.Allocate(bytes)
	if err != nil {
		return 0, fmt.Errorf("%s needs %.1f MB for %s: %w", d.name, float64(bytes)/1e6, what, err)
	}
	return address, nil
}

func (d *cudaDevice) release(m *mirror) error {
	if m.inArena {
		delete(d.results, spanOf(m.Host))
		return nil
	}
	if m.users--; m.users > 0 {
		return nil
	}
	delete(d.mirrors, spanOf(m.Host))
	return d.driver.Free(m.Address)
}

// refresh uploads an input if the host has changed it.
func (d *cudaDevice) refresh(m *mirror) error {
	if !m.changed() {
		return nil
	}
	m.shadow = append(m.shadow[:0], m.Host...)
	return d.driver.Upload(m.Transfer)
}
