package track

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestReadingAheadLosesNoSeed(t *testing.T) {
	for n, wantFew := range map[int]int{3: 3, fewSeeds: 0, fewSeeds + 5: 0} {
		seeds, few, stop, err := ReadAhead(func(yield func(volume.World, error) bool) {
			for i := 0; i < n && yield(volume.World{float64(i)}, nil); i++ {
			}
		})
		require.NoError(t, err)
		count := 0
		for seed := range seeds {
			require.EqualValues(t, count, seed[0])
			count++
		}
		stop()
		assert.Equal(t, []int{n, wantFew}, []int{count, few})
	}
}
