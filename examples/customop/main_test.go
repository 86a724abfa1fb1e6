package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

func smallRewards() *tensor.Dense {
	return tensor.New(tensor.WithShape(3, 2), tensor.WithBacking([]float32{1, 0, 1, 0, 1, 8}))
}

var smallReturns = []float32{1.75, 2, 1.5, 4, 1, 8}

func TestReturnsAndTheirGradient(t *testing.T) {
	device := graph.NewCPU(1)
	defer device.Close()
	returns, gradient, err := returnsOn(device, smallRewards(), 0.5)
	require.NoError(t, err)
	assert.Equal(t, smallReturns, graph.DataOf(returns))
	assert.Equal(t, []float32{1, 1, 1.5, 1.5, 1.75, 1.75}, graph.DataOf(gradient))
}

func TestRunsOnTheTapeMachine(t *testing.T) {
	g := G.NewGraph()
	returns, err := discount(graph.Input(g, "rewards", smallRewards()), 0.5, true)
	require.NoError(t, err)
	machine := G.NewTapeMachine(g)
	defer machine.Close()
	require.NoError(t, machine.RunAll())
	assert.Equal(t, smallReturns, graph.DataOf(returns.Value()))
}

func TestRefusesAVector(t *testing.T) {
	_, err := discount(graph.Input(G.NewGraph(), "rewards", tensor.New(tensor.WithBacking([]float32{1, 2}))), 0.5, true)
	assert.ErrorContains(t, err, "Discount")
}
