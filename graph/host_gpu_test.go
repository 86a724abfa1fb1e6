//go:build gpu

package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUOnHostChangesAValueInEveryRun(t *testing.T) { checkOnHost(t, graph.On(gputest.Device(t))) }

func TestGPUAFailedCallLeavesItsStateWithTheHost(t *testing.T) {
	checkStateAfterAFailedCall(t, graph.On(gputest.Device(t)))
}

func TestGPUTheContextIsCheckedBetweenStepsOnTheHost(t *testing.T) {
	checkContextBetweenStepsOnTheHost(t, graph.On(gputest.Device(t)))
}

func TestGPUExplainCountsWhatOnHostMoves(t *testing.T) {
	if !cudasim.Active() {
		t.Skip("hardware keeps no counts")
	}
	for size, windows := range map[int]int{3: 1, cudadriver.CopyWindow/4 + 5: 2} {
		p := run(t, visiting(tensor.New(tensor.Of(f32), tensor.WithShape(size))), graph.On(gputest.Device(t)), graph.Resident())
		before := cudasim.Read()
		require.NoError(t, p.RunAll())
		got, r := cudasim.Read().Sub(before), p.Report()
		assert.Equal(t, cudasim.Counts{
			KernelLaunches: r.Launches, GraphLaunches: 3, Waits: 2 * (2*windows - 1),
			Downloads: 2 * windows, DownloadBytes: 2 * 4 * size, Uploads: 2 * windows, UploadBytes: 2 * 4 * size,
		}, got)
		assert.Equal(t, []int{got.Waits, got.Downloads + got.Uploads}, []int{r.HostSyncs, r.HostTransfers})
		require.NoError(t, p.Close())
	}
}
