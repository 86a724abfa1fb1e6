//go:build gpu

package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

func (d *driver) Allocate(bytes int) (address uint64, err error) {
	err = d.do(func() error {
		pointer, err := cu.MemAlloc(int64(bytes))
		if errors.Is(err, cu.OutOfMemory) {
			if free, total, infoErr := cu.MemInfo(); infoErr == nil {
				return fmt.Errorf("%w: %.1f MB of %.1f MB are free", graph.ErrOutOfMemory, float64(free)/1e6, float64(total)/1e6)
			}
			return graph.ErrOutOfMemory
		}
		address = uint64(pointer)
		return err
	})
	return address, err
}

// Free waits first, since queued work may still use the memory.
func (d *driver) Free(address uint64) error {
	return d.do(func() error {
		if err := d.wait(); err != nil {
			return err
		}
		return cu.MemFree(cu.DevicePtr(address))
	})
}

func (d *driver) Upload(t cudadriver.Transfer) error {
	d.upload = t
	return d.do(d.doUpload)
}

// uploadNow relies on the driver's rule for pageable memory: it has read the source when the call returns.
func (d *driver) uploadNow() error {
	t := d.upload
	d.upload = cudadriver.Transfer{}
	if err := upload(t.Address, t.Host, d.stream); err != nil {
		return fmt.Errorf("%s: upload: %w", d.name, err)
	}
	return nil
}

func (d *driver) Download(transfers []cudadriver.Transfer) error {
	d.transfers = transfers
	return d.do(d.doDownload)
}

// downloadNow goes through pinned memory, because a copy to pageable memory is a wait of its own.
func (d *driver) downloadNow() (err error) {
	if d.staging == nil {
		if d.staging, err = allocatePinned(cudadriver.DownloadWindow); err != nil {
			return fmt.Errorf("%s: allocate pinned memory: %w", d.name, err)
		}
	}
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
