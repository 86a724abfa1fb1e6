//go:build gpu

package trace

import (
	"testing"

	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUReplaysThePublishedEnvironment(t *testing.T) { replayPublished(t, gputest.Device(t)) }
