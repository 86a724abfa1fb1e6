//go:build gpu

package track

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/volume"
)

// gpus opens n devices, on as many different GPUs as there are.
func gpus(t *testing.T, n int) (devices []graph.Device) {
	for i := range n {
		device, err := cuda.New(cuda.Options{Index: i % max(cuda.Count(), 1), ExactFloat32: true})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, device.Close()) })
		devices = append(devices, device)
	}
	return devices
}

func requireGPUsMatchTheCPU(t *testing.T, getter Getter, seeds []volume.World, rules PropagatorOptions, splits ...PropagatorOptions) {
	cpu := newPropagator(t, getter, rules)
	want := collect(t, cpu, seeds)
	require.NotEmpty(t, want)
	for i, split := range splits {
		t.Run(fmt.Sprint(i%3+1, " devices"), func(t *testing.T) {
			o := rules
			o.Devices, o.Chunk, o.Lanes, o.PoolPoints = gpus(t, i%3+1), split.Chunk, split.Lanes, split.PoolPoints
			p := newPropagator(t, getter, o)
			before := cudasim.Read()
			require.Equal(t, want, collect(t, p, seeds))
			assert.Equal(t, cpu.Totals(), p.Totals())
			assert.Zero(t, cudasim.Read().Sub(before).Allocations)
		})
	}
}

func TestGPUPropagatorMatchesTheCPU(t *testing.T) {
	requireGPUsMatchTheCPU(t, wanderer{}, scatteredSeeds(60), PropagatorOptions{Seed: 1 << 40, MinLengthMM: 3, MaxLengthMM: 25},
		PropagatorOptions{Chunk: 16, Lanes: 5}, PropagatorOptions{Chunk: 9, Lanes: 40, PoolPoints: 30}, PropagatorOptions{Chunk: 40}) // one of the three gets no chunk
	requireGPUsMatchTheCPU(t, wanderer{}, scatteredSeeds(100), withRegions(), PropagatorOptions{Chunk: 30, Lanes: 7, PoolPoints: 90})
	requireGPUsMatchTheCPU(t, wanderer{}, scatteredSeeds(1500), PropagatorOptions{MaxLengthMM: 5, KeepLong: true}, PropagatorOptions{Chunk: 1500, Lanes: 700})
}

func TestGPUCopiesOnlyWhatWasProduced(t *testing.T) {
	if !cudasim.Active() {
		t.Skip("only the simulator counts bytes")
	}
	p := newPropagator(t, wanderer{}, PropagatorOptions{Devices: gpus(t, 1), Chunk: 64, PoolPoints: 1 << 16})
	before := cudasim.Read()
	for _, err := range p.Batches(context.Background(), SeedsAt(scatteredSeeds(60)...)) {
		require.NoError(t, err)
	}
	used, totals := cudasim.Read().Sub(before), p.Totals()
	const countsBytes = 88
	assert.EqualValues(t, 12*totals.Points+24*totals.Streamlines, used.DownloadBytes-(used.Downloads-2)*countsBytes)
	assert.Equal(t, 3, used.Uploads, "the seeds, their indices and their keys")
	assert.Zero(t, used.DeviceCopies)
}

func TestGPUPolicyGetterMatchesTheCPU(t *testing.T) {
	getter, err := NewPolicyGetter(rodPolicy(t), rod())
	require.NoError(t, err)
	var seeds []volume.World
	for i := range 24 {
		seeds = append(seeds, volume.World{5.2 + float64(i%3), 5, 1.3 * float64(i)})
	}
	requireGPUsMatchTheCPU(t, getter, seeds, PropagatorOptions{MaxLengthMM: 7, KeepLong: true},
		PropagatorOptions{Chunk: 24, Lanes: 16}, PropagatorOptions{Chunk: 12}, PropagatorOptions{Chunk: 12})
}

func TestGPUTrackerMatchesTheCPUAndFetchesOnceABurst(t *testing.T) {
	want, err := once(rodPolicy(t)).Evaluate(t.Context(), rod())
	require.NoError(t, err)
	device := gpus(t, 1)[0]
	before := cudasim.Read()
	got, err := Tracker{Policy: rodPolicy(t), Rollouts: 1, Device: device}.Evaluate(t.Context(), rod())
	require.NoError(t, err)
	assert.Equal(t, want, got)
	if cudasim.Active() {
		assert.EqualValues(t, rodFetches, cudasim.Read().Sub(before).Downloads)
	}
}
