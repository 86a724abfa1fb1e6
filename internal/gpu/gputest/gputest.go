//go:build gpu

package gputest

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
)

var (
	exact = sync.OnceValues(func() (graph.Device, error) { return cuda.New(cuda.Options{ExactFloat32: true}) })
	tf32  = sync.OnceValues(func() (graph.Device, error) { return cuda.New(cuda.Options{}) })
)

// Device returns a device with exact float32. Tests share it, and must not close it.
func Device(t testing.TB) graph.Device {
	device, err := exact()
	require.NoError(t, err)
	return device
}

// TF32Device is Device with tensor cores.
func TF32Device(t testing.TB) graph.Device {
	device, err := tf32()
	require.NoError(t, err)
	return device
}
