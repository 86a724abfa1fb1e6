//go:build gpu

package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
)

func TestGPUMatchesTheCPUBitForBit(t *testing.T) {
	const steps, lanes = 7, 131 // the second block is nearly empty
	data, random := make([]float32, steps*lanes), rand.New(rand.NewPCG(1, 2))
	for i := range data {
		data[i] = float32(random.NormFloat64())
	}
	rewards := tensor.New(tensor.WithShape(steps, lanes), tensor.WithBacking(data))

	cpu := graph.NewCPU(1)
	defer cpu.Close()
	wantReturns, wantGradient, err := returnsOn(cpu, rewards, 0.9)
	require.NoError(t, err)

	gpu, err := cuda.New(cuda.Options{})
	require.NoError(t, err)
	defer gpu.Close()
	returns, gradient, err := returnsOn(gpu, rewards, 0.9)
	require.NoError(t, err)
	assert.Equal(t, graph.DataOf(wantReturns), graph.DataOf(returns))
	assert.Equal(t, graph.DataOf(wantGradient), graph.DataOf(gradient))
}
