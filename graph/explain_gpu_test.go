//go:build gpu

package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUExplainAgreesWithTheSimulatorsCounts(t *testing.T) {
	if !cudasim.Active() {
		t.Skip("hardware keeps no counts")
	}
	small, _ := explained()
	large := G.NewGraph() // its result takes two windows, and its sum two launches
	reduce(graph.Add, bump(state(large, tensor.New(tensor.Of(f32), tensor.WithShape(cudadriver.CopyWindow/4+5)))))

	for _, c := range []struct {
		g                *G.ExprGraph
		resident         graph.Option
		waits, transfers int
	}{{small, nil, 1, 3}, {small, graph.Resident(), 0, 0}, {large, nil, 2, 3}} {
		p := run(t, c.g, graph.On(gputest.Device(t)), graph.AllowCopies(), c.resident)
		before := cudasim.Read()
		require.NoError(t, p.Run(t.Context(), 2))
		x, bytes := p.Explain(), 0
		for _, cost := range x.Costs {
			if cost.Kind == "transfer" {
				bytes += cost.Bytes
			}
		}
		want := cudasim.Counts{KernelLaunches: 2 * x.Launches, GraphLaunches: 2, Waits: x.HostSyncs, Downloads: x.HostTransfers, DownloadBytes: bytes}
		assert.Equal(t, want, cudasim.Read().Sub(before))
		assert.Equal(t, []int{c.waits, c.transfers}, []int{x.HostSyncs, x.HostTransfers})
		require.NoError(t, p.Close())
	}
}

func TestGPUStrictForbidsWaitsAndTransfers(t *testing.T) {
	g, step := G.NewGraph(), vector(1, 2)
	s := state(g, vector(0, 0))
	assign(s, mapped(graph.Add, s, graph.Input(g, "step", step)))
	on := graph.On(gputest.Device(t))
	_, err := graph.Compile(g, on, graph.Strict())
	assert.Regexp(t, `a transfer is forbidden by Strict: Assign.*the state "s" is downloaded.*Resident`, err)
	assert.ErrorContains(t, err, "a wait is forbidden")

	p := run(t, g, on, graph.Strict(), graph.Resident())
	require.NoError(t, p.RunAll())
	step.(*tensor.Dense).Float32s()[0] = 5
	assert.ErrorContains(t, p.RunAll(), `the host has changed the input "step"`)
}

func TestGPUStrictRunsAfterACallThatMadeNoRun(t *testing.T) {
	g, value, device := G.NewGraph(), vector(1, 2), gputest.Device(t)
	s := state(g, value)
	assign(s, mapped(graph.Add, s, s))
	p := compile(t, g, graph.On(device), graph.Strict(), graph.Resident())
	require.NoError(t, p.Run(t.Context(), 0))
	require.NoError(t, p.RunAll())
	require.NoError(t, device.Fetch(value))
	assert.Equal(t, []float64{2, 4}, elements(value))
}
