//go:build gpu

package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"gorgonia.org/cu"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

const (
	// leastComputeMajor is that of the embedded PTX.
	leastComputeMajor = 8
	// leastDriver is CUDA 12.2, which came with driver 535: the oldest that "make check-old-cuda" tries.
	leastDriver = 12020
)

// rearranging keeps captures apart from the calls that may wait for a whole context, which is illegal while any of its
// streams is captured: those that allocate, free, load and unload.
var rearranging sync.Mutex

// Count returns the number of GPUs that this build can use.
func Count() int {
	n, _ := cu.NumDevices() // on an error there are none, and New says why
	return n
}

// New returns a device on a GPU, with a stream of its own. Devices on one GPU share its primary context, with each other
// and with other CUDA libraries, so their kernels and copies can overlap. After a kernel's fault, none of them works.
func New(o Options) (graph.Device, error) {
	d, err := open(o.Index)
	if err != nil {
		return nil, fmt.Errorf("cuda:%d: %w", o.Index, err)
	}
	return cudadriver.NewDevice(d, !o.ExactFloat32).(graph.Device), nil
}

// A driver owns a stream. A context is current on an OS thread, so one locked goroutine makes every call.
type driver struct {
	name     string
	requests chan func() error
	replies  chan error

	gpu         cu.Device
	stream      cu.Stream
	staging     []byte // pinned
	staged      int    // how much of it uploads in the stream have yet to read
	allocations map[uint64]bool
	modules     map[string]*module
	graphs      map[int]capturedGraph
	handles     int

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
		return nil, fmt.Errorf("the driver is for CUDA %d.%d, and Clew needs 12.2 (driver 535) or later: update it", version/1000, version%1000/10)
	}

	d := &driver{
		name: fmt.Sprintf("cuda:%d (%s)", index, name), requests: make(chan func() error), replies: make(chan error),
		gpu: device, allocations: map[uint64]bool{}, modules: map[string]*module{}, graphs: map[int]capturedGraph{},
	}
	d.doUpload, d.doDownload, d.doRun = d.uploadNow, d.downloadNow, d.replayNow
	go d.serve()
	if err := d.rearrange(d.start); err != nil {
		close(d.requests)
		return nil, err
	}
	return d, nil
}

func (d *driver) start() error {
	context, err := d.gpu.RetainPrimaryCtx()
	if err != nil {
		return fmt.Errorf("take the primary context: %w", err)
	}
	if err = cu.SetCurrentContext(context); err == nil {
		d.stream, err = cu.MakeStream(cu.NonBlocking)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("make a stream: %w", err), d.gpu.ReleasePrimaryCtx())
	}
	if d.staging, err = allocatePinned(cudadriver.CopyWindow); err != nil {
		return errors.Join(fmt.Errorf("allocate pinned memory: %w", err), d.stream.Destroy(), d.gpu.ReleasePrimaryCtx())
	}
	return nil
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

func (d *driver) rearrange(request func() error) error {
	rearranging.Lock()
	defer rearranging.Unlock()
	return d.do(request)
}

func (d *driver) String() string { return d.name }

// Close reports a kernel's failure that nothing has waited for.
func (d *driver) Close() error {
	defer close(d.requests)
	failure := d.do(d.wait)
	return cmp.Or(failure, d.rearrange(func() error {
		// The context may live on, and would keep all this.
		var errs []error
		for handle := range d.graphs {
			errs = append(errs, d.releaseNow(handle))
		}
		for _, m := range d.modules {
			errs = append(errs, m.loaded.Unload())
		}
		for address := range d.allocations {
			errs = append(errs, cu.MemFree(cu.DevicePtr(address)))
		}
		return cmp.Or(append(errs, freePinned(d.staging), d.stream.Destroy(), d.gpu.ReleasePrimaryCtx())...)
	}))
}

func (d *driver) wait() error {
	if err := d.stream.Synchronize(); err != nil {
		return fmt.Errorf("%s: a kernel or a copy failed: %w", d.name, err)
	}
	d.staged = 0
	return nil
}
