package fodf

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestDrawSharesOutTheUnitInterval(t *testing.T) {
	for uniform, want := range map[float32]int{0: 3, 0.124: 3, 0.125: 63, 0.49: 63, 0.5: 64, 0.75: 127, math.Nextafter32(1, 0): 127} {
		amplitudes := slices.Repeat([]float32{9}, 128)
		amplitudes[3], amplitudes[63], amplitudes[64], amplitudes[127] = 1, 3, 2, 2
		set := []uint64{1<<3 | 1<<63, 1 | 1<<63}
		assert.Equal(t, 63, strongest(set, amplitudes))
		assert.Equal(t, want, draw(set, amplitudes, make([]int32, 128), uniform), "at %v", uniform)
	}
	assert.Equal(t, -1, draw([]uint64{0}, make([]float32, 64), make([]int32, 64), 0.5))
	assert.Equal(t, -1, strongest([]uint64{0}, make([]float32, 64)))
	assert.Equal(t, 1, strongest([]uint64{7}, []float32{1, 3, 3}), "the first of equals")
}

func TestKernelsSkipIdleAndLostLanesAndAllocateNothing(t *testing.T) {
	sh, stop := uniformField(volume.Identity(), Tournier07.At(4, [3]float64{1, 0, 0}))
	getter := must(NewGetter(must(NewField(sh, stop, Tournier07, "")), Options{Algorithm: Probabilistic}))
	g, nan := G.NewGraph(), float32(math.NaN())
	input := func(data any, shape ...int) *G.Node {
		return graph.Input(g, "", tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data)))
	}
	points, zeros := input([]float32{4, 4, 4, 4, 4, 4, 4, nan, 4, 8.5, 4, 4}, 4, 3), input(make([]int32, 4), 4)
	begun := must(getter.Begin(track.Seeds{Points: points}))
	step := must(getter.Advance(track.Lanes{
		Points: points, Headings: input(slices.Repeat([]float32{1, 0, 0}, 4), 4, 3), Active: input([]bool{true, false, true, true}, 4),
		Backward: input(make([]bool, 4), 4), Steps: zeros, Kept: zeros,
		Random: func(n int) (*G.Node, error) { return input(make([]float32, 4*n), 4, n), nil },
	}))
	program := must(graph.Compile(g))
	defer program.Close()

	assert.Zero(t, testing.AllocsPerRun(3, func() {
		if err := program.RunAll(); err != nil {
			t.Error(err)
		}
	}))
	require.Equal(t, []int32{1, 1, 0, 0}, graph.DataOf(begun.Counts.Value()))
	none := int32(env.NoDirection)
	require.Equal(t, []int32{int32(track.Going), none, none, none}, graph.DataOf(step.Stop.Value()))
}
