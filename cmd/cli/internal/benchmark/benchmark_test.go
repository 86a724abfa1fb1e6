package benchmark

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

func TestNetworkFLOPsMatchTheLayerShapes(t *testing.T) {
	// Multiply-adds of each layer, as places × outputs × inputs × taps.
	for _, c := range []struct {
		name        string
		side        int
		withCritic  bool
		first, rest int
	}{
		{"small", 8, false, 64 * 16 * 3 * 8, 128*1024 + 128*128 + 6*128},
		{"small", 8, true, 64 * 16 * 3 * 8, 128*1024 + 128*128 + 7*128},
		{"strided", 16, false, 512 * 16 * 3 * 27, 64*32*16*27 + 8*64*32*27 + 256*512 + 6*256},
		{"navigator", 8, false, 512 * 16 * 3 * 27, 64*16*16*8 + 64*32*16*27 + 8*32*32*8 + 8*64*32*27 + 64*64*8 + 512*64 + 6*512},
	} {
		patch := [3]int{c.side, c.side, c.side}
		network, err := agent.NewNetwork(c.name, geometryOf(patch), 0)
		require.NoError(t, err)
		count, err := networkFLOPs(network, patch, c.withCritic)
		require.NoError(t, err)
		assert.Equal(t, flops{2 * (c.first + c.rest), 2 * (2*c.first + 3*c.rest)}, count, c.name)
	}
}

func TestMLPIsTheSameCompiledAndOnTape(t *testing.T) {
	compiled, err := newMLP(mlpBatch, mlpWidths)
	require.NoError(t, err)
	program, err := graph.Compile(compiled.outputs[0].Graph(), graph.Only(compiled.outputs...))
	require.NoError(t, err)
	defer program.Close()
	taped, err := newMLP(mlpBatch, mlpWidths)
	require.NoError(t, err)
	machine := taped.tapeMachine()
	defer machine.Close()

	// The second run would show a machine that overwrites its inputs, or adds to the last run's gradients.
	for range 2 {
		require.NoError(t, program.RunAll())
		machine.Reset()
		require.NoError(t, machine.RunAll())
	}
	require.Len(t, taped.outputs, 7)
	assert.InEpsilon(t, graph.DataOf(taped.outputs[0].Value()), graph.DataOf(compiled.outputs[0].Value()), 1e-5)
	for i := 1; i < len(taped.outputs); i++ {
		want := graph.DataOf(taped.outputs[i].Value()).([]float32)
		require.Greater(t, slices.Max(want), float32(1e-3))
		require.InDeltaSlice(t, want, graph.DataOf(compiled.outputs[i].Value()), 1e-5, "gradient %d", i)
	}
}

func TestRandomEpisodesSpreadOverTheBall(t *testing.T) {
	const lanes, blockVox = 16, 32
	shape, rules := volume.Shape{96, 96, 128}, env.Reference()
	rules.PatchVox = [3]int{4, 4, 4}
	e, err := env.New([]*volume.Case{ball(shape)}, rules, env.Options{Lanes: lanes})
	require.NoError(t, err)
	defer e.Close()
	runner, err := env.NewRunner(e)
	require.NoError(t, err)

	visited, actions, random := map[[3]int32]bool{}, make([]float32, 3*lanes), rand.New(rand.NewPCG(0, 0))
	for range 500 {
		for i := range actions {
			actions[i] = random.Float32()
		}
		result, err := runner.Step(actions)
		require.NoError(t, err)
		for lane, p := range result.Position {
			if result.Cause[lane] == env.Running {
				visited[[3]int32{p[0] / blockVox, p[1] / blockVox, p[2] / blockVox}] = true
			}
		}
	}
	assert.Len(t, visited, 3*3*4)
}

func TestTransitionBytesAreThePackedPatchAndAFewNumbers(t *testing.T) {
	bytes, err := TransitionBytes(t.Context(), nil)
	require.NoError(t, err)
	assert.Greater(t, bytes, 32*32*32/8.0)
	assert.LessOrEqual(t, bytes, 5000.0)
}

func TestWatchingUsageShowsALeak(t *testing.T) {
	const leakBytes = 4 << 20
	var leaked [][]byte
	usage, err := watchUsage(0, func() error {
		leaked = append(leaked, slices.Repeat([]byte{1}, leakBytes))
		return nil
	})
	require.NoError(t, err)
	require.Len(t, usage, 10)
	assert.InDelta(t, 9*leakBytes, usage[9].HeapBytes-usage[0].HeapBytes, leakBytes)
	if runtime.GOOS == "linux" {
		assert.Greater(t, usage[9].ResidentBytes-usage[0].ResidentBytes, 7*leakBytes)
		assert.Greater(t, residentBytes(residentPeak), len(leaked)*leakBytes)
	}
}
