//go:build gpu

package cuda

import (
	"errors"
	"fmt"
	"runtime"

	"gorgonia.org/cu"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// The least that the embedded PTX needs: it is for compute_80, from CUDA 12.9.
const (
	leastComputeMajor = 8
	leastDriver       = 12090
)

// Count returns the number of GPUs that this build can use.
func Count() int {
	n, _ := cu.NumDevices() // on an error there are none, and New says why
	return n
}

// New returns the device of a GPU.
func New(o Options) (graph.Device, error) {
	d, err := open(o.Index)
	if err != nil {
		return nil, fmt.Errorf("cuda:%d: %w", o.Index, err)
	}
	return cudadriver.NewDevice(d, !o.ExactFloat32).(graph.Device), nil
}

// A driver owns a context. A context belongs to an OS thread, so one locked goroutine makes every call.
type driver struct {
	name     string
	requests chan func() error
	replies  chan error

	context cu.CUContext
	stream  cu.Stream
	staging []byte // pinned
	modules map[string]*module
	graphs  map[int]capturedGraph
	handles int

	// The arguments of the calls in a training loop, and their functions, made once so that they allocate nothing.
	transfers                   []cudadriver.Transfer
	upload                      cudadriver.Transfer
	handle, times               int
	doUpload, doDownload, doRun func() error
}

func open(index int) (*driver, error) {
	count, err := cu.NumDevices()
	if err != nil {
		return nil, fmt.Errorf("count the GPUs: %w", err)
	}
	if index < 0 || index >= count {
		return nil, fmt.Errorf("there is no such GPU: the driver shows %d", count)
	}
	device := cu.Device(index)
	name, nameErr := device.Name()
	major, majorErr := device.Attribute(cu.ComputeCapabilityMajor)
	version, versionErr := driverVersion()
	switch err := errors.Join(nameErr, majorErr, versionErr); {
	case err != nil:
		return nil, fmt.Errorf("ask about the GPU: %w", err)
	case major < leastComputeMajor:
		return nil, fmt.Errorf("%s has compute capability %d, and Clew needs %d or later", name, major, leastComputeMajor)
	case version < leastDriver:
		return nil, fmt.Errorf("the driver is for CUDA %d.%d, and Clew needs 12.9 or later: update it", version/1000, version%1000/10)
	}

	d := &driver{
		name: fmt.Sprintf("cuda:%d (%s)", index, name), requests: make(chan func() error), replies: make(chan error),
		modules: map[string]*module{}, graphs: map[int]capturedGraph{},
	}
	d.doUpload, d.doDownload, d.doRun = d.uploadNow, d.downloadNow, d.replayNow
	go d.serve()
	err = d.do(func() (err error) {
		if d.context, err = device.MakeContext(cu.SchedAuto); err != nil {
			return fmt.Errorf("make a context: %w", err)
		}
		if d.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
			return errors.Join(fmt.Errorf("make a stream: %w", err), d.context.Destroy())
		}
		return nil
	})
	if err != nil {
		close(d.requests)
		return nil, err
	}
	return d, nil
}

func (d *driver) serve() {
	runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
	for request := range d.requests {
		d.replies <- request()
	}
}

func (d *driver) do(request func() error) error {
	d.requests <- request
	return <-d.replies
}

func (d *driver) String() string { return d.name }

// Close reports a kernel's failure that nothing has waited for.
func (d *driver) Close() error {
	defer close(d.requests)
	return d.do(func() error {
		errs := []error{d.wait()}
		for handle := range d.graphs {
			errs = append(errs, d.releaseNow(handle))
		}
		// Destroying the context frees its memory.
		return errors.Join(append(errs, freePinned(d.staging), d.stream.Destroy(), d.context.Destroy())...)
	})
}

func (d *driver) wait() error {
	if err := d.stream.Synchronize(); err != nil {
		return fmt.Errorf("%s: a kernel or a copy failed: %w", d.name, err)
	}
	return nil
}
