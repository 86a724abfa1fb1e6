//go:build gpu

package track_test

import (
	"testing"

	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUARecurrentNetworkTracks(t *testing.T) { checkQuickening(t, gputest.Device(t)) }
