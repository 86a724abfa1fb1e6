//go:build gpu

package ops_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/gputest"
	"github.com/clew/clew/ops"
)

// assertOnlyLaunches wants work to ask nothing else of the simulator, and to launch the given numbers of graphs
// and kernels. A real GPU has no counts.
func assertOnlyLaunches(t *testing.T, graphs, kernels int, work func()) {
	before := cudasim.Read()
	if work(); cudasim.Active() {
		assert.Equal(t, cudasim.Counts{GraphLaunches: graphs, KernelLaunches: kernels}, cudasim.Read().Sub(before))
	}
}

func TestGPUUpdatesTheCallersTensorInPlace(t *testing.T) {
	checkUpdatesTheCallersTensor(t, gputest.Device(t), assertOnlyLaunches)
}

func TestGPUConditionalChainsAreOneLaunch(t *testing.T) {
	checkConditionalChainsAreOneLaunch(t, gputest.Device(t))
}

func TestGPUManyRunsInOneCallNeverWait(t *testing.T) {
	checkManyRuns(t, gputest.Device(t), func(call func()) { assertOnlyLaunches(t, manyRuns, manyRuns, call) })
}

func TestGPUPickUploadsNothing(t *testing.T) {
	device, x := gputest.Device(t), indices(3, 5, 7)
	for kernels, list := range map[int][]int{1: {1, 2, 3}, 2: {4, 0, 2}} {
		s := opCase{inputs: []array{x}, build: func(in []*G.Node) []*G.Node {
			return one(ops.Cast(must(ops.Pick(in[0], 1, list)), f32))
		}}.instantiate()
		p := s.compile(t, device, graph.Resident(), graph.Strict())
		defer p.Close()
		require.NoError(t, p.RunAll())
		assertOnlyLaunches(t, 1, kernels, func() { require.NoError(t, p.RunAll()) })
		require.NoError(t, device.Fetch(s.outputs[0].Value()))
		assert.Equal(t, picked(x, 1, list).data, arrayOf(s.outputs[0].Value()).data)
	}
}

// These take three passes of the merge sort.
func TestGPUScatterOfManyIndices(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow on the simulator")
	}
	const count = 1<<16 + 77
	r := newSource()
	opCase{inputs: []array{r.ints(-9, 20_009, count), r.floats(count)}, states: []array{r.floats(20_000)}, build: func(in []*G.Node) []*G.Node {
		return one(ops.ScatterAdd(in[2], in[0], in[1]))
	}}.requireSameAsCPU(t, 0)
}
