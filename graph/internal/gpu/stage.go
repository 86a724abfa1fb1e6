package gpu

import (
	"fmt"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

// A stage is a stretch of a program's launches on a CUDA device. Most programs are one capturedStage.
type stage interface {
	run(d *device, times int) error
	release(d *device) error
}

// newStage takes launches first to end-1 of the plan. A step on the host must be the only one.
func (e *executable) newStage(first, end int) (stage, error) {
	l := e.plan.Launches[first]
	if k, ok := l.Kernel.(*plan.Host); ok {
		in := bufferAt(l.In[0], e.addressOf(l.In[0].Array))
		return &hostStage{l, k.Change, memory.Zeros[byte](in.Bytes), in.Address, e.addressOf(l.Out[0])}, nil
	}
	handle, err := e.device.driver.Capture(e.toCapture(first, end))
	return capturedStage(handle), err
}

// toCapture returns the device's launches for those of the plan from first to end-1, with each whole group as one.
func (e *executable) toCapture(first, end int) (launches []cudadriver.Launch) {
	split := libraries{}
	for i := first; i < end; i++ {
		l := e.plan.Launches[i]
		if g := l.Group; g.Within(first, end) {
			launches, i = append(launches, e.groupLaunch(g, split)), g.End-1
			continue
		}
		for _, launch := range e.bound[i] {
			if skippable(l) {
				launch = e.guarded(l, launch, split)
			}
			launches = append(launches, launch)
		}
	}
	return launches
}

// A capturedStage is the driver's handle of a captured graph.
type capturedStage int

func (s capturedStage) run(d *device, times int) error { return d.driver.Replay(int(s), times) }

func (s capturedStage) release(d *device) error { return d.driver.Release(int(s)) }

// A hostStage brings a value to the host, changes it there, and sends it back.
type hostStage struct {
	launch   *plan.Launch
	change   func([]byte) error
	data     []byte
	from, to uint64
}

func (s *hostStage) run(d *device, times int) error {
	for range times {
		if err := d.download(cudadriver.Transfer{Host: s.data, Address: s.from}); err != nil {
			return err
		}
		var err error
		if panicked := plan.Try(func() { err = s.change(s.data) }); panicked != nil {
			err = panicked
		}
		if err != nil {
			return fmt.Errorf("%s failed: %w", node.Describe(s.launch.Node), err)
		}
		if err := d.driver.Upload(cudadriver.Transfer{Host: s.data, Address: s.to}); err != nil {
			return err
		}
	}
	return nil
}

func (s *hostStage) release(*device) error { return nil }
