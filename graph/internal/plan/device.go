package plan

import (
	"context"
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
)

// A Device is a graph.Device, which documents the first six methods, that loads plans.
type Device interface {
	String() string
	IsGPU() bool
	Fetch(values ...G.Value) error
	FetchRows(result G.Value, rows int) error
	FetchParts(value G.Value, parts ...[2]int) error
	Close() error

	// Load finds memory and code for a plan.
	Load(p *Plan) (Executable, error)
}

// ErrClosed comes from any use of a device after Close.
var ErrClosed = errors.New("the device is closed")

// FirstRows returns the memory of a value, and how many bytes of it the first rows take.
func FirstRows(v G.Value, rows int) (data []byte, bytes int, err error) {
	if data, err = node.Bytes(v); err != nil {
		return nil, 0, fmt.Errorf("cannot fetch a value: %w", err)
	}
	shape := v.Shape()
	if len(shape) == 0 || rows < 0 || rows > shape[0] {
		return nil, 0, fmt.Errorf("cannot fetch %d rows of a value of shape %v", rows, shape)
	}
	return data, len(data) / shape[0] * rows, nil
}

// WithParts returns the memory of a value, if it has the given stretches of bytes.
func WithParts(v G.Value, parts [][2]int) ([]byte, error) {
	data, err := node.Bytes(v)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch a value: %w", err)
	}
	for _, p := range parts {
		if p[0] < 0 || p[1] < p[0] || p[1] > len(data) {
			return nil, fmt.Errorf("cannot fetch bytes %d to %d of a value that has %d", p[0], p[1], len(data))
		}
	}
	return data, nil
}

// An Executable is a plan with its memory on a device.
type Executable interface {
	// Bind makes data the memory of an input and of its later versions.
	Bind(input *G.Node, data []byte)
	// Run does every launch, the given number of times, between bringing the inputs and returning the results.
	Run(ctx context.Context, times int) error
	// Read returns the host's view of a contiguous value.
	Read(v Value) []byte
	Close() error

	// LaunchCounts returns how many of the device's own launches each of the plan's takes by itself.
	LaunchCounts() []int
	// HostCosts lists the transfers and waits of a call of run.
	HostCosts() []Cost
	// Step does one launch, apart from any group, and waits for it. A call of run must come first.
	Step(i int) error
	// Peek returns what an array holds now.
	Peek(a *Array) ([]byte, error)
}
