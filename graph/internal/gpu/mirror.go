package gpu

import (
	"bytes"
	"errors"
	"slices"
	"unsafe"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

// A span identifies a stretch of host memory.
type span struct {
	first *byte
	bytes int
}

func spanOf(data []byte) span { return span{unsafe.SliceData(data), len(data)} }

// A mirror pairs a stretch of host memory with the device's copy of it.
type mirror struct {
	cudadriver.Transfer
	users int
	// ahead says that a program has written the device's copy since the host last saw it.
	ahead bool
	// shadow is what the device holds, if it is not ahead. Comparing with it shows what the host has changed.
	shadow []byte
	// inArena says that it is a program's result, and that the memory is that program's.
	inArena bool
}

func (m *mirror) changed() bool { return !m.ahead && !bytes.Equal(m.Host, m.shadow) }

// acquire returns the mirror of host memory, uploading it if it is new. what names it in an error.
func (d *device) acquire(host []byte, what string, mayChange bool) (*mirror, error) {
	m := d.mirrors[spanOf(host)]
	if m == nil {
		address, err := d.allocate(len(host), what)
		if err != nil {
			return nil, err
		}
		m = &mirror{Transfer: cudadriver.Transfer{Host: host, Address: address}}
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

func (d *device) release(m *mirror) error {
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

// move gives a mirror other host memory of the same size, and reports whether it could. The device's address stays,
// so a program that is given a new tensor for each batch allocates and captures nothing.
func (d *device) move(m *mirror, host []byte) bool {
	if m.users > 1 || d.mirrors[spanOf(host)] != nil {
		return false
	}
	delete(d.mirrors, spanOf(m.Host))
	m.Host, d.mirrors[spanOf(host)] = host, m
	return true
}

// fetchResultIn brings host memory up to date if it is a result that a Resident program has left on the device.
func (d *device) fetchResultIn(host []byte) error {
	if m := d.results[spanOf(host)]; m != nil && m.ahead {
		d.fetching = append(d.fetching[:0], m)
		return d.fetch(d.fetching)
	}
	return nil
}

// refresh uploads an input if the host has changed it.
func (d *device) refresh(m *mirror) error {
	if !m.changed() {
		return nil
	}
	m.shadow = append(m.shadow[:0], m.Host...)
	return d.driver.Upload(m.Transfer)
}
