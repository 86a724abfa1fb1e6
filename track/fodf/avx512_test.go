package fodf

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/kerneltest"
	"github.com/clew/clew/internal/simd/work"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// noisyField returns one lobe everywhere, with noise in every coefficient.
func noisyField(order int) *Field {
	rng := rand.New(rand.NewPCG(1, 2))
	sh, stop := uniformField(volume.Identity(), Tournier07.At(order, [3]float64{2. / 7, 3. / 7, 6. / 7}))
	for i := range sh.Data {
		sh.Data[i] += 0.2 * rng.Float32()
	}
	return must(NewField(sh, stop, Tournier07, ""))
}

func TestAVX512AmplitudesHaveTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	unfolded := *DefaultSphere()
	unfolded.octant = 0
	rng, points := rand.New(rand.NewPCG(3, 4)), make([][3]float32, batchRows+11)
	for i := range points {
		points[i] = [3]float32{8 * rng.Float32(), 8 * rng.Float32(), 8 * rng.Float32()}
	}
	for _, order := range []int{2, 8} {
		for _, sphere := range []*Sphere{DefaultSphere(), &unfolded} {
			t.Run(fmt.Sprint("order ", order, ", octant of ", sphere.octant), func(t *testing.T) {
				sizes, made := makeTables(noisyField(order), Options{Sphere: sphere, StepMM: 1})
				floats := func(i int) []float32 { return graph.DataOf(made[i]).([]float32) }
				tables := tables{tableSizes: sizes, coefficients: floats(0), terms: graph.DataOf(made[2]).([]int32), harmonics: floats(3)}
				got := kerneltest.Poisoned(t, len(points)*sizes.width)
				keep := func(row int, amplitudes []float32, _ workspace) { copy(got[row*sizes.width:], amplitudes) }
				task := work.Task(tables.eachAmplitudes(points, nil, nil, 0, keep, nil)[0])
				kerneltest.Run(t, []work.Task{task}, nil, got) // which makes the comparison
				require.Greater(t, slices.Max(got), float32(0.1))
			})
		}
	}
}

func TestAVX512StreamlinesAreThoseOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	field, seeds := noisyField(8), []volume.World{{4, 4, 4}, {2.5, 5.1, 3.3}, {6.2, 1.7, 4.9}}
	for _, algorithm := range []Algorithm{Deterministic, Probabilistic} {
		g := must(NewGetter(field, Options{Algorithm: algorithm}))
		run := func() []line { return propagate(t, g, track.PropagatorOptions{Seed: 7, Chunk: 8, Lanes: 11}, seeds) }
		want := kerneltest.WithoutAVX512(run)
		require.GreaterOrEqual(t, len(want), len(seeds))
		require.Equal(t, want, run())
	}
}
