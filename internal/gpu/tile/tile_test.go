package tile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitCoversTheDepthWithWholeStages(t *testing.T) {
	for _, tiles := range []int{1, 7, 132, 133, 5000, 1 << 24} {
		for _, depth := range []int{1, 31, 255, 256, 1157, 65536, 1 << 35} {
			s := NewSplit(tiles, depth)
			name := fmt.Sprint(tiles, " tiles of depth ", depth)
			assert.Zero(t, s.Depth%stage, name)
			assert.GreaterOrEqual(t, s.Parts*s.Depth, depth, name)
			assert.Less(t, (s.Parts-1)*s.Depth, depth, name)
			assert.LessOrEqual(t, s.Parts*tiles, max(tiles, manyBlocks), name)

			grid, block := s.SumLaunch(1000)
			assert.Equal(t, Threads, block[0]*block[1], name)
			assert.GreaterOrEqual(t, grid[0]*block[0], 1000, name)
		}
	}
}

func TestSplitCutsOnlyWhereItPays(t *testing.T) {
	assert.Equal(t, 1, NewSplit(1, 0).Parts, "no depth")
	assert.Equal(t, 1, NewSplit(1, 200).Parts, "a short depth")
	assert.Equal(t, 1, NewSplit(500, 4096).Parts, "a full card")
	assert.Equal(t, 32, NewSplit(8, 4096).Parts, "an idle card")
	assert.Equal(t, 8, NewSplit(500, 65536).Parts, "a long sum")
}
