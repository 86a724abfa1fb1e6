//go:build gpu

package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUARecurrentNetworkTrainsAsOnTheCPU(t *testing.T) {
	config := gpuConfig("small")
	config.Network, config.Default.Vector, config.Default.PatchVox = "gru", []string{"last_move", "goal"}, [3]int{4, 4, 4}
	onCPU, onGPU := trainerOn(t, config, nil), trainerOn(t, config, gputest.Device(t))
	initial := weightsOf(t, onCPU)
	for range 2 {
		require.Equal(t, iterate(t, onCPU, 1).Episodes, iterate(t, onGPU, 1).Episodes)
	}
	want := weightsOf(t, onCPU)
	assert.Less(t, distance(want, weightsOf(t, onGPU))/distance(want, initial), 1e-4)
}
