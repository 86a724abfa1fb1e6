package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
)

func TestHazardIsPaidForAndSeen(t *testing.T) {
	step, observation, err := takeStep()
	require.NoError(t, err)
	patch := env.Default().PatchVox
	require.Equal(t, []int{lanes, 4, patch[0], patch[1], patch[2]}, []int(observation.Shape()))

	positions := graph.DataOf(step.Position.Value()).([]int32)
	assert.Equal(t, positions[2]+2, positions[5], "the lanes part by two voxels")
	for lane := range lanes {
		hazard := float32(positions[3*lane+2]) / sideVox
		assert.Equal(t, -hazard, graph.DataOf(step.Terms["hazard"].Value()).([]float32)[lane])

		seen, err := observation.Value().(*tensor.Dense).At(lane, 3, patch[0]/2, patch[1]/2, patch[2]/2)
		require.NoError(t, err)
		assert.Equal(t, hazard, seen, "the middle of the new channel")

		var sum float32
		for _, term := range step.Terms {
			sum += graph.DataOf(term.Value()).([]float32)[lane]
		}
		assert.InDelta(t, sum, graph.DataOf(step.Reward.Value()).([]float32)[lane], 1e-5)
	}
}
