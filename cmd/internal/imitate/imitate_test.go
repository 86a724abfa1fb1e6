package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func phantoms(t *testing.T, seed uint64, count int) (cases []*volume.Case) {
	for c, err := range phantom.Set(t.Context(), phantom.Options{Kind: phantom.Fused, Seed: seed}, count) {
		require.NoError(t, err)
		cases = append(cases, c)
	}
	return cases
}

func TestImitationAloneFollowsUnseenTubesBothWays(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains a policy")
	}
	config := train.DefaultConfig()
	config.Default.Progress, config.Default.SymmetryShare = env.Centerline, 1
	var errors []float64
	policy, err := imitate(t.Context(), phantoms(t, 1, 8), config, 200_000, func(_ int, errorVox float64) { errors = append(errors, errorVox) })
	require.NoError(t, err)
	assert.Less(t, errors[len(errors)-1], errors[0]/3)

	successes := 0
	for _, c := range phantoms(t, 2, 5) {
		paths, err := track.Tracker{Policy: policy, Rollouts: 1}.Evaluate(t.Context(), c)
		require.NoError(t, err)
		for _, p := range paths {
			if p.Metrics.Success {
				successes++
			}
		}
	}
	assert.GreaterOrEqual(t, successes, 9, "of 10")
}

func TestACaseWithNoCentrelineIsRefused(t *testing.T) {
	c := phantoms(t, 1, 1)[0]
	c.Centerline = nil
	_, err := newTeacher([]*volume.Case{c})
	assert.ErrorContains(t, err, "has no centreline")
}
