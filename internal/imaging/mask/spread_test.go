package mask

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func speckled(random *rand.Rand, share float64) *Mask {
	shape := volume.Shape{6, 9, 11}
	inside := make([]bool, shape.Len())
	for i := range inside {
		inside[i] = random.Float64() < share
	}
	return Crop(shape, inside)
}

func TestClearanceMatchesASearchOfEveryVoxel(t *testing.T) {
	random, spacing := rand.New(rand.NewPCG(3, 4)), [3]float64{2.5, 1.5, 1}
	m := speckled(random, 0.97)
	heights := make([]float64, len(m.Inside))
	for i, set := range m.Inside {
		if set {
			heights[i] = 6 * random.Float64()
		}
	}
	for i, got := range m.Clearance(func(i int) float64 { return heights[i] }, spacing) {
		want := math.Inf(1)
		for other, height := range heights {
			squared := height * height
			for axis, step := range spacing {
				squared += math.Pow(step*float64(m.Voxel(i)[axis]-m.Voxel(other)[axis]), 2)
			}
			want = min(want, math.Sqrt(squared))
		}
		require.InDelta(t, want, got, 1e-5)
	}
}

func TestSpreadAndClustersMatchRepeatedRelaxation(t *testing.T) {
	for seed := range uint64(10) {
		m, spacing := speckled(rand.New(rand.NewPCG(seed, 0)), 0.15), [3]float64{2, 1, 1.5}
		clusters := m.Clusters()
		largest := slices.MaxFunc(clusters, func(a, b []int) int { return len(a) - len(b) })
		sources := []Source{{largest[0], 3}, {largest[len(largest)-1], 0}}
		want := slices.Repeat([]float64{math.Inf(1)}, len(m.Inside))
		want[sources[0].At], want[sources[1].At] = 3, 0
		for range largest {
			for i, set := range m.Inside {
				for _, n := range m.Neighbours(spacing) {
					if set {
						want[i] = min(want[i], want[i+n.Offset]+n.Distance)
					}
				}
			}
		}
		got, from := m.Spread(sources, spacing)
		for i := range want {
			require.Equal(t, slices.Contains(largest, i), !math.IsInf(want[i], 1))
			if require.Equal(t, from[i] < 0, math.IsInf(want[i], 1)); from[i] >= 0 {
				require.InDelta(t, want[i], got[i], 1e-4)
			}
		}
	}
}

func TestCavitiesAreWhatTheOutsideCannotReach(t *testing.T) {
	for seed := range uint64(10) {
		m := speckled(rand.New(rand.NewPCG(seed, 0)), 0.7)
		unset := New(volume.Voxel{}, volume.Voxel{m.Shape[0] - 1, m.Shape[1] - 1, m.Shape[2] - 1})
		for i, set := range m.Inside {
			unset.Inside[unset.Index(m.Shape.Voxel(i))] = !set
		}
		_, sizes := unset.Pieces() // the first is the outside
		var got []int
		for _, cavity := range m.Cavities() {
			got = append(got, len(cavity))
		}
		require.NotEmpty(t, got)
		assert.Equal(t, sizes[1:], got)
	}
}
