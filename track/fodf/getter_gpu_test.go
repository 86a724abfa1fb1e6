//go:build gpu

package fodf

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/gpu/cudasim"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// onGPUs adds n devices, which allow TF32, to the options. They share the GPUs that there are.
func onGPUs(t *testing.T, n int, o track.PropagatorOptions) track.PropagatorOptions {
	require.Positive(t, cuda.Count())
	for i := range n {
		device := must(cuda.New(cuda.Options{Index: i % cuda.Count()}))
		t.Cleanup(func() { device.Close() })
		o.Devices = append(o.Devices, device)
	}
	return o
}

// requireAsOnTheCPU demands equal bits, which the GPU shares with the AVX2 kernels.
func requireAsOnTheCPU(t *testing.T, g *Getter, devices int, seeds []volume.World) {
	o := track.PropagatorOptions{Seed: 7, Chunk: 8, Lanes: 6}
	p := must(track.NewPropagator(g, onGPUs(t, devices, o)))
	defer p.Close()

	var afterFirst cudasim.Counts
	for range p.Streamlines(t.Context(), track.SeedsAt(seeds[:min(o.Chunk*devices, len(seeds))]...)) {
		afterFirst = cudasim.Read()
	}
	want, got := propagate(t, g, o, seeds), collect(t, p, seeds)
	assert.Zero(t, cudasim.Read().Sub(afterFirst).Allocations)
	require.NotEmpty(t, want)
	require.Equal(t, want, got)
}

func TestGPUAgreesWithTheCPU(t *testing.T) {
	sh, stop, seeds := crossing(obliqueGrid(3, -4, 5), Descoteaux07Legacy, VoxelFrame, 8, 33)
	seeds = append(seeds, sh.Affine.ToWorld(volume.Point{-0.4, 0, 0}), volume.World{500, 0, 0}, seeds[0])
	field := must(NewField(sh, stop, "", ""))
	for _, algorithm := range []Algorithm{Deterministic, Probabilistic, ParallelTransport} {
		g := must(NewGetter(field, Options{Algorithm: algorithm, Threshold: bundles.Threshold, StepMM: 3}))
		for devices := 1; devices <= 3; devices++ {
			t.Run(fmt.Sprint(algorithm, "/devices=", devices), func(t *testing.T) {
				requireAsOnTheCPU(t, g, devices, seeds)
			})
		}
	}
}

func TestGPUResamplesASeriesAsTheCPUDoes(t *testing.T) {
	affine := obliqueGrid(3, -4, 5)
	sh, stop, seeds := crossing(affine, Descoteaux07Legacy, VoxelFrame, 4, 9)
	dwi, gradients := seriesOf(bundles.Phantom{Shape: sh.Shape, Affine: affine}, 41)
	for _, model := range []Model{CSA, OPDT} {
		field := must(NewSeries(dwi, stop, gradients, SeriesOptions{Model: model}))
		requireAsOnTheCPU(t, must(NewGetter(field, Options{Threshold: bundles.Threshold, StepMM: 4})), 1, seeds)
	}
}

func TestGPUStopsByACutoffAndAMapOnItsOwnGrid(t *testing.T) {
	sh, stop, seeds := crossing(obliqueGrid(3, -4, 5), Descoteaux07Legacy, VoxelFrame, 8, 12)
	field := must(NewField(sh, regridded(stop, volume.Shape{40, 50, 30}, volume.Affine{{3, 0, 0, -50}, {0, 3, 0, -70}, {0, 0, 3, -60}, {3: 1}}), "", ""))
	for _, algorithm := range []Algorithm{Deterministic, Probabilistic, ParallelTransport} {
		requireAsOnTheCPU(t, must(NewGetter(field, Options{Algorithm: algorithm, Threshold: 0.1, Cutoff: 0.4, StepMM: 3})), 1, seeds)
	}
}

func TestGPUFindsEveryPeakOnAnySphere(t *testing.T) {
	sh, stop, seeds := bristles()
	unfolded := *DefaultSphere()
	unfolded.octant = 0
	g := must(NewGetter(must(NewField(sh, stop, Descoteaux07Legacy, WorldFrame)), Options{MaxAngleDeg: 15, StepMM: 2, Sphere: &unfolded}))
	requireAsOnTheCPU(t, g, 1, seeds)
}

func TestGPUTakesTheLargestSphere(t *testing.T) {
	spiral := make([]volume.World, maxVertices)
	for i := range spiral {
		z := (float64(i) + 0.5) / maxVertices
		sin, cos := math.Sincos(float64(i) * math.Pi * (3 - math.Sqrt(5)))
		spiral[i] = volume.World{cos * math.Sqrt(1-z*z), sin * math.Sqrt(1-z*z), z}
	}
	sh, stop, seeds := crossing(obliqueGrid(3, -4, 5), Descoteaux07Legacy, VoxelFrame, 4, 2)
	o := Options{Algorithm: Probabilistic, Threshold: bundles.Threshold, StepMM: 6, Sphere: must(NewSphere(spiral))}
	requireAsOnTheCPU(t, must(NewGetter(must(NewField(sh, stop, "", "")), o)), 1, seeds)
}
