//go:build gpu

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/train"
)

func TestGPUAnIterationAgreesWithTheCPU(t *testing.T) {
	first := func(device graph.Device) train.Metrics {
		learner, err := newLearner(0, device)
		require.NoError(t, err)
		defer learner.Close()
		m, err := learner.Iterate(t.Context())
		require.NoError(t, err)
		return m
	}
	gpu, err := cuda.New(cuda.Options{})
	require.NoError(t, err)
	defer gpu.Close()
	want, got := first(nil), first(gpu)
	assert.Equal(t, want.Episodes, got.Episodes)
	assert.InEpsilon(t, want.ValueLoss, got.ValueLoss, 1e-3)
	assert.InEpsilon(t, want.Entropy, got.Entropy, 1e-3)
}
