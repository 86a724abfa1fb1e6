package track

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestSelectKeepsTheFirstStreamlinesAndCountsOnlyTheirSeeds(t *testing.T) {
	seeds, rules := scatteredSeeds(400), withRegions()
	all, _ := wanderAll(seeds, rules)
	for _, n := range []int{1, 40, 41, len(all)} {
		_, want := wanderAll(seeds[:all[n-1].Seed+1], rules)
		want.Streamlines, want.Points = int64(n), 0
		for _, s := range all[:n] {
			want.Points += int64(len(s.Points))
		}
		for _, chunk := range []int{1, 7, 1000} {
			o := rules
			o.Select, o.Chunk, o.Threads = int64(n), chunk, 2
			p := newPropagator(t, wanderer{}, o)
			for range 2 {
				requireSameLines(t, all[:n], collect(t, p, seeds))
				require.Equal(t, want, p.Totals(), "%d, in chunks of %d", n, chunk)
			}
		}
	}
}

func TestSeedsThroughoutAMaskAreSpreadEvenlyWhereverTheyEnd(t *testing.T) {
	mask := &volume.Volume{Shape: volume.Shape{10, 10, 10}, Affine: wandererAffine, Data: slices.Repeat([]float32{1}, 1000)}
	counts, low := map[volume.Voxel]int{}, 0
	for seed, err := range SeedsThroughout(mask, 2500, 1) {
		require.NoError(t, err)
		v := mask.Affine.ToVoxel(seed).Voxel()
		if counts[v]++; counts[v] == 3 && v[0] < 5 {
			low++
		}
	}
	require.Len(t, counts, 1000)
	for _, n := range counts {
		require.Contains(t, []int{2, 3}, n)
	}
	assert.InDelta(t, 250, low, 25)
}

func TestAKeyGoesByThePositionAndItsRepeats(t *testing.T) {
	a, b := [3]float32{1, 2, 3}, [3]float32{1, 2, 3.5}
	first, second := newCensus(PropagatorOptions{}), newCensus(PropagatorOptions{})
	keys := []int64{first.key(a, 0), first.key(a, 1)}
	second.key(b, 0)
	assert.Equal(t, keys[0], second.key(a, 1))
	second.key(b, 2)
	assert.Equal(t, keys[1], second.key(a, 3))
	assert.NotEqual(t, keys[0], keys[1])
	assert.Equal(t, keys[0], new(census).key(a, 9), "as when the seeds are known to be distinct")

	first.positions = mostRemembered
	assert.NotEqual(t, first.key(b, 5), first.key(b, 6), "positions that it has no room for still differ")
}
