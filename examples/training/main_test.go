package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/train"
)

func TestTrainsAndTracksFromBothEnds(t *testing.T) {
	config := train.DefaultConfig()
	config.PPO.Envs, config.PPO.RolloutSteps, config.PPO.Minibatch, config.Steps = 4, 4, 16, 40

	var out strings.Builder
	last, paths, err := run(t.Context(), &out, config, 1)
	require.NoError(t, err)

	assert.Equal(t, 48, last.Steps, "three whole iterations")
	assert.Positive(t, last.GradNorm)
	assert.Zero(t, last.NaNActions)
	require.Len(t, paths, 2)
	assert.False(t, paths[0].Reversed)
	assert.True(t, paths[1].Reversed)
	assert.NotEqual(t, paths[0].Points[0], paths[1].Points[0])
	assert.Contains(t, out.String(), "step      48:")
	assert.Equal(t, 2, strings.Count(out.String(), "phantom-001: tracked"))
}
