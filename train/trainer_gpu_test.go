//go:build gpu

package train

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/gpu/gputest"
)

func gpuConfig(network string) Config {
	c := DefaultConfig()
	c.Network, c.PPO.Envs, c.PPO.RolloutSteps, c.PPO.Minibatch, c.PPO.EntropyWeight = network, 6, 4, 12, 0.003
	if network != "small" {
		c.Rules, c.Reference.PatchVox = "reference", [3]int{8, 9, 8}
		c.PPO.Envs, c.PPO.RolloutSteps, c.PPO.Minibatch, c.PPO.Epochs = 2, 1, 2, 1
	}
	c.Steps = 3 * c.PPO.transitions()
	return c
}

func trainerOn(t *testing.T, config Config, device graph.Device) *Trainer {
	trainer, err := New(phantoms(t, 2), config, Options{Device: device})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, trainer.Close()) })
	return trainer
}

func weightsOf(t *testing.T, trainer *Trainer) (all []float32) {
	_, err := trainer.Policy()
	require.NoError(t, err)
	for _, w := range trainer.weights {
		all = append(all, w.(*tensor.Dense).Float32s()...)
	}
	return all
}

// The tolerance is a share of how far the three iterations move the weights. With TF32 no tight one holds, so graph and
// ops test each product against a reference that rounds its operands alike.
func TestGPUThreeIterationsAgreeWithTheCPU(t *testing.T) {
	const tolerance = 1e-4
	for _, network := range []string{"small", "strided", "navigator"} {
		t.Run(network, func(t *testing.T) {
			config := gpuConfig(network)
			onCPU, onGPU := trainerOn(t, config, nil), trainerOn(t, config, gputest.Device(t))
			require.Equal(t, onCPU.policy.Scaling, onGPU.policy.Scaling)
			initial := weightsOf(t, onCPU)
			for range 3 {
				want, got := iterate(t, onCPU, 1), iterate(t, onGPU, 1)
				require.Equal(t, want.Episodes, got.Episodes)
				require.InDelta(t, want.Reward, got.Reward, 1e-4)
				assert.InEpsilon(t, want.ValueLoss, got.ValueLoss, tolerance)
				assert.InEpsilon(t, want.GradNorm, got.GradNorm, tolerance)
			}
			want := weightsOf(t, onCPU)
			share := distance(want, weightsOf(t, onGPU)) / distance(want, initial)
			t.Logf("the weights differ by %.2g of their change", share)
			assert.Less(t, share, tolerance)
		})
	}
}

func TestGPUACheckpointMovesBetweenDevices(t *testing.T) {
	config, cases := gpuConfig("small"), phantoms(t, 2)
	moved := func(from *Trainer, to graph.Device) *Trainer {
		want, err := from.snapshot()
		require.NoError(t, err)
		trainer, err := newFrom(&want, cases, config, Options{Device: to})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, trainer.Close()) })
		return trainer
	}
	whole := trainerOn(t, config, gputest.Device(t))
	initial := weightsOf(t, whole)
	iterate(t, whole, 1)
	onCPU := moved(whole, nil)
	backOnGPU := moved(onCPU, gputest.Device(t))

	want := iterate(t, whole, 2)
	assert.Equal(t, fmt.Sprint(want), fmt.Sprint(iterate(t, backOnGPU, 2))) // as text, since NaN is unequal to itself
	assert.True(t, slices.Equal(weightsOf(t, whole), weightsOf(t, backOnGPU)))
	assert.Equal(t, want.endings, iterate(t, onCPU, 2).endings)
	assert.Less(t, distance(weightsOf(t, whole), weightsOf(t, onCPU)), 1e-4*distance(weightsOf(t, whole), initial))
}

func TestGPUACheckpointDownloadsWhatIsDrawnOnce(t *testing.T) {
	trainer := trainerOn(t, gpuConfig("small"), gputest.Device(t))
	iterate(t, trainer, 1)
	before := cudasim.Read()
	_, err := trainer.Policy()
	require.NoError(t, err)
	s, err := trainer.snapshot()
	require.NoError(t, err)
	counts := cudasim.Read().Sub(before)

	saved, bricks := 0, 0
	for _, a := range s.arrays {
		if saved += len(a.Data); a.Dtype == maskDtype {
			bricks += (len(a.Data) - 32*trainer.envs) / 72
		}
	}
	require.Positive(t, bricks)
	if cudasim.Active() {
		assert.Equal(t, saved-4*bricks, counts.DownloadBytes, "a brick's place is 4 bytes on the device, and 8 in the file")
	}

	_, err = trainer.fetchState(true)
	require.NoError(t, err)
	whole, err := trainer.env.Masks()["path mask"].MarshalBinary()
	require.NoError(t, err)
	assert.Equal(t, whole, s.arrays["path mask"].Data)
}

func TestGPUAnIterationWaitsOnceAndMovesOnlyItsMetrics(t *testing.T) {
	trainer := trainerOn(t, gpuConfig("small"), gputest.TF32Device(t))
	iterate(t, trainer, 1)
	before := cudasim.Read()
	assert.Zero(t, testing.AllocsPerRun(1, func() { // two iterations, with the one that warms up
		if _, err := trainer.Iterate(context.Background()); err != nil {
			t.Error(err)
		}
	}))
	if cudasim.Active() {
		launches := 2 * 4 * (trainer.rollout.Report().Launches + trainer.update.Report().Launches)
		numbers := 5 + len(trainer.termNames) + 12 + 1 + len(env.Causes())
		t.Logf("%d bytes of metrics", 8*numbers)
		want := cudasim.Counts{KernelLaunches: launches, GraphLaunches: 2 * (4 + 4), Waits: 2, Downloads: 2 * 3, DownloadBytes: 2 * 8 * numbers}
		assert.Equal(t, want, cudasim.Read().Sub(before))
	}
	assert.Zero(t, trainer.rollout.Report().StateCopies+trainer.update.Report().StateCopies)
}

func TestGPUProgramsOfTheDefaultRecipeAssemble(t *testing.T) {
	var recorder gputest.Recorder
	iterate(t, trainerOn(t, DefaultConfig(), recorder.Device()), 1)
	last := recorder.Captures[len(recorder.Captures)-2:]
	assert.Equal(t, []int{16, 27}, []int{len(last[0]), len(last[1])}, "the launches of a rollout step and of an update")
	recorder.Assemble(t)
}

// exhausted is a driver with no memory to give.
type exhausted struct{ cudadriver.Driver }

func (exhausted) String() string               { return "cuda:0" }
func (exhausted) Allocate(int) (uint64, error) { return 0, graph.ErrOutOfMemory }

func TestGPUOutOfMemoryNamesTheSettings(t *testing.T) {
	_, err := New(phantoms(t, 1), DefaultConfig(), Options{Device: cudadriver.NewDevice(exhausted{}, true).(graph.Device)})
	assert.Regexp(t, `cuda:0 needs .* MB for .*: out of memory; lower envs \(128\)`, err)
}
