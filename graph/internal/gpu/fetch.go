package gpu

import (
	"cmp"
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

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
		} else { // it may be a slice of a state or of a result
			d.fetching = d.overlapping(d.fetching, data)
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
	return d.fetchParts(m, [2]int{0, bytes})
}

func (d *device) FetchParts(value G.Value, parts ...[2]int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return plan.ErrClosed
	}
	data, err := plan.WithParts(value, parts)
	if err != nil {
		return err
	}
	m := cmp.Or(d.results[spanOf(data)], d.mirrors[spanOf(data)])
	if m == nil { // it is a slice of something larger, or not on the device
		return d.fetch(d.overlapping(d.fetching[:0], data))
	}
	return d.fetchParts(m, parts...)
}

// fetchParts leaves the mirror ahead, if it was.
func (d *device) fetchParts(m *mirror, parts ...[2]int) error {
	d.wanted = d.wanted[:0]
	for _, p := range parts {
		if m.ahead && p[0] < p[1] {
			d.wanted = append(d.wanted, cudadriver.Transfer{Host: m.Host[p[0]:p[1]], Address: m.Address + uint64(p[0])})
		}
	}
	return d.download(d.wanted...)
}

// overlapping appends the mirrors that share a byte with data.
func (d *device) overlapping(found []*mirror, data []byte) []*mirror {
	for _, all := range [...]map[span]*mirror{d.results, d.mirrors} {
		for _, m := range all {
			if node.Overlap(data, m.Host) {
				found = append(found, m)
			}
		}
	}
	return found
}

// fetch brings the host up to date with those mirrors that are ahead, each once.
func (d *device) fetch(mirrors []*mirror) error {
	d.stale, d.wanted = d.stale[:0], d.wanted[:0]
	for _, m := range mirrors {
		if m.ahead {
			m.ahead = false
			d.stale, d.wanted = append(d.stale, m), append(d.wanted, m.Transfer)
		}
	}
	err := d.download(d.wanted...)
	for _, m := range d.stale {
		if m.ahead = err != nil; !m.ahead && !m.inArena {
			m.shadow = append(m.shadow[:0], m.Host...)
		}
	}
	return err
}

// download fills host memory, in one wait for each CopyWindow bytes.
func (d *device) download(transfers ...cudadriver.Transfer) (err error) {
	d.window = d.window[:0]
	cutIntoWindows(len(transfers), func(i int) int { return len(transfers[i].Host) }, func(i, offset, bytes int, last bool) {
		t := transfers[i]
		d.window = append(d.window, cudadriver.Transfer{Host: t.Host[offset : offset+bytes], Address: t.Address + uint64(offset)})
		if last && err == nil {
			err = d.driver.Download(d.window)
			d.window = d.window[:0]
		}
	})
	return err
}

// cutIntoWindows packs n items, of which the last is not empty, into windows of CopyWindow bytes, and calls piece for each part of an item.
func cutIntoWindows(n int, size func(i int) int, piece func(i, offset, bytes int, lastOfWindow bool)) {
	room := cudadriver.CopyWindow
	for i := range n {
		for offset := 0; offset < size(i); {
			bytes := min(size(i)-offset, room)
			room -= bytes
			piece(i, offset, bytes, room == 0 || i == n-1 && offset+bytes == size(i))
			if offset += bytes; room == 0 {
				room = cudadriver.CopyWindow
			}
		}
	}
}
