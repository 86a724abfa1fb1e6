//go:build !gpu

package cuda

import (
	"errors"

	"github.com/clew/clew/graph"
)

// Count returns the number of GPUs that this build can use.
func Count() int { return 0 }

// New returns the device of a GPU.
func New(Options) (graph.Device, error) {
	return nil, errors.New("this build has only the CPU device: 'make gpu' in a checkout of Clew builds bin/clew-gpu, " +
		"and the build tag gpu adds CUDA to your own program")
}
