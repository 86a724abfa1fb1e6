package graph

import (
	"fmt"
	"slices"

	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

// A stage is a stretch of a program's launches on a CUDA device. Most programs are one capturedStage.
type stage interface {
	run(d *cudaDevice, times int) error
	release(d *cudaDevice) error
}

// newStage takes launches first to end-1 of the plan. A step on the host must be the only one.
func (e *cudaExecutable) newStage(first, end int) (stage, error) {
	l := e.plan.launches[first]
	if k, ok := l.kernel.(*hostKernel); ok {
		in := l.in[0].bufferAt(e.addressOf(l.in[0].array))
		return &hostStage{l, k.change, memory.Zeros[byte](in.Bytes), in.Address, e.addressOf(l.out[0])}, nil
	}
	var launches []cudadriver.Launch
	for _, l := range slices.Concat(e.bound[first:end]...) {
		launches = append(launches, cudadriver.Launch(l))
	}
	handle, err := e.device.driver.Capture(launches)
	return capturedStage(handle), err
}

// A capturedStage is the driver's handle of a captured graph.
type capturedStage int

func (s capturedStage) run(d *cudaDevice, times int) error { return d.driver.Replay(int(s), times) }
func (s capturedStage) release(d *cudaDevice) error        { return d.driver.Release(int(s)) }

// A hostStage brings a value to the host, changes it there, and sends it back.
type hostStage struct {
	launch   *launch
	change   func(Buffer) error
	data     []byte
	from, to uint64
}

func (s *hostStage) run(d *cudaDevice, times int) error {
	for range times {
		if err := d.download(s.data, s.from); err != nil {
			return err
		}
		var err error
		if panicked := try(func() { err = s.change(Buffer{s.data}) }); panicked != nil {
			err = panicked
		}
		if err != nil {
			return fmt.Errorf("%s failed: %w", describe(s.launch.node), err)
		}
		if err := d.driver.Upload(cudadriver.Transfer{Host: s.data, Address: s.to}); err != nil {
			return err
		}
	}
	return nil
}

func (s *hostStage) release(*cudaDevice) error { return nil }
