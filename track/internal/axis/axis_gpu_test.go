//go:build gpu

package axis

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
	"github.com/clew/clew/volume"
)

func TestGPUGivesTheCPUsField(t *testing.T) {
	in, _ := straightTube(volume.Shape{16, 16, 8}, r3.Vec{Z: 1})
	network, err := BuiltIn()
	require.NoError(t, err)
	on := func(device graph.Device) [][]float32 {
		fields, err := network.Fields(t.Context(), device, in, [3]bool{})
		require.NoError(t, err)
		return fields[0].arrays()
	}
	got := on(gputest.Device(t))
	for i, want := range on(nil) {
		assert.InDeltaSlice(t, want, got[i], 1e-4)
	}
}
