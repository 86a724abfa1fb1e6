//go:build gpu

package cuda

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

func (d *driver) Allocate(bytes int) (address uint64, err error) {
	err = d.rearrange(func() error {
		pointer, err := cu.MemAlloc(int64(bytes))
		if errors.Is(err, cu.OutOfMemory) {
			if free, total, infoErr := cu.MemInfo(); infoErr == nil {
				return fmt.Errorf("%w: %.1f MB of %.1f MB are free", graph.ErrOutOfMemory, float64(free)/1e6, float64(total)/1e6)
			}
			return graph.ErrOutOfMemory
		}
		if err == nil {
			address = uint64(pointer)
			d.allocations[address] = true
		}
		return err
	})
	return address, err
}

// Free waits first, since queued work may still use the memory.
func (d *driver) Free(address uint64) error {
	if err := d.do(d.wait); err != nil {
		return err
	}
	return d.rearrange(func() error {
		delete(d.allocations, address)
		return cu.MemFree(cu.DevicePtr(address))
	})
}

// Copies go through pinned memory. Of an asynchronous copy with pageable memory the driver promises neither that it does not
// wait for the stream, nor that it is done with the memory when it returns.

func (d *driver) Upload(t cudadriver.Transfer) error {
	d.upload = t
	return d.do(d.doUpload)
}

// uploadNow waits only when earlier uploads have filled the staging memory.
func (d *driver) uploadNow() error {
	t := d.upload
	d.upload = cudadriver.Transfer{}
	for part := range slices.Chunk(t.Host, len(d.staging)) {
		if d.staged+len(part) > len(d.staging) {
			if err := d.wait(); err != nil {
				return err
			}
		}
		room := d.staging[d.staged:]
		d.staged += copy(room, part)
		if err := cu.MemcpyHtoDAsync(cu.DevicePtr(t.Address), unsafe.Pointer(&room[0]), int64(len(part)), d.stream); err != nil {
			return fmt.Errorf("%s: upload: %w", d.name, err)
		}
		t.Address += uint64(len(part))
	}
	return nil
}

func (d *driver) Download(transfers []cudadriver.Transfer) error {
	d.transfers = transfers
	return d.do(d.doDownload)
}

// downloadNow may use all the staging memory, since its copies come after any upload in the stream.
func (d *driver) downloadNow() error {
	room := d.staging
	for _, t := range d.transfers {
		part := room[:len(t.Host)]
		if err := cu.MemcpyDtoHAsync(unsafe.Pointer(&part[0]), cu.DevicePtr(t.Address), int64(len(part)), d.stream); err != nil {
			return fmt.Errorf("%s: download: %w", d.name, err)
		}
		room = room[len(part):]
	}
	if err := d.wait(); err != nil {
		return err
	}
	arrived := d.staging
	for _, t := range d.transfers {
		arrived = arrived[copy(t.Host, arrived):]
	}
	return nil
}
