//go:build gpu

package lanes

import (
	"testing"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUPrefixSums(t *testing.T) { checkPrefixSums(t, graph.On(gputest.Device(t))) }
