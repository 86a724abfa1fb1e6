//go:build gpu

package trace

import (
	"testing"

	"github.com/clew/clew/internal/gputest"
)

func TestGPUReplaysThePublishedEnvironment(t *testing.T) { replayPublished(t, gputest.Device(t)) }
