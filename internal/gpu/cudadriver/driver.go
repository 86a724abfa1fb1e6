package cudadriver

// NewDevice returns a graph.Device that runs PTX through a driver, which it closes when it is closed. With tf32,
// float32 matrix products and convolutions may round their operands for tensor cores.
//
// Package graph sets it. That package imports this one, so the result's type cannot be named here.
var NewDevice func(driver Driver, tf32 bool) any

// PTXVersion is that of all Clew's PTX. A driver refuses a version newer than itself, whatever the code uses, and this is the
// first that has sm_80.
const PTXVersion = "7.0"

// CopyWindow is the most bytes that go to or from a GPU in one wait. It bounds a driver's pinned memory.
const CopyWindow = 16 << 20

// A Driver is what a CUDA device needs of its hardware. Package graph/cuda has the real one.
//
// Its work runs in the order it was asked for. Download and Free wait for it, and Upload once for each CopyWindow
// bytes since the last wait, so the error of a kernel may come from a later call. The device makes one call at a time.
type Driver interface {
	// String names the hardware for a person.
	String() string

	// Allocate returns the address of memory that starts on a multiple of 256 bytes.
	Allocate(bytes int) (address uint64, err error)
	Free(address uint64) error

	// Upload copies host memory, which may change as soon as the call returns.
	Upload(t Transfer) error
	// Download waits for all the work so far, and copies at most CopyWindow bytes to host memory.
	Download(transfers []Transfer) error

	// Capture records launches, and returns the handle by which Replay runs them and Release forgets them.
	Capture(launches []Launch) (handle int, err error)
	Replay(handle, times int) error
	Release(handle int) error

	// Close frees everything.
	Close() error
}

// A Transfer pairs host memory with as much device memory.
type Transfer struct {
	Host    []byte
	Address uint64
}

// A Launch is a graph.Launch.
type Launch struct {
	PTX, Entry  string
	Grid, Block [3]int
	SharedBytes int
	Params      []uint64
}
