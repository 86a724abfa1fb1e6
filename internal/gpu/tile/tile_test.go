package tile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitCoversTheDepthWithWholeSteps(t *testing.T) {
	for _, tiles := range []int{1, 7, 132, 133, 5000, 1 << 24} {
		for _, depth := range []int{1, 31, 255, 256, 1157, 65536, 1 << 30} {
			s := NewSplit(Shape{}, tiles, depth)
			name, part := fmt.Sprint(tiles, " tiles of depth ", depth), s.Stretch<<s.SharerBits
			assert.Zero(t, s.Stretch%step, name)
			assert.GreaterOrEqual(t, s.Parts*part, depth, name)
			assert.Less(t, (s.Parts-1)*part, depth, name)
			assert.LessOrEqual(t, s.Parts<<s.SharerBits*tiles, max(tiles, manyWarps), name)

			grid, block := SumLaunch(s.Parts, 1000)
			assert.Equal(t, Threads, block[0]*block[1], name)
			assert.GreaterOrEqual(t, grid[0]*block[0], 1000, name)
		}
	}
}

func TestSplitCutsOnlyWhereItPays(t *testing.T) {
	cut := func(tiles, depth int) [2]int {
		s := NewSplit(Shape{}, tiles, depth)
		return [2]int{s.Parts, 1 << s.SharerBits}
	}
	assert.Equal(t, [2]int{1, 1}, cut(1, 0), "no depth")
	assert.Equal(t, [2]int{1, 1}, cut(1, 50), "a short depth")
	assert.Equal(t, [2]int{1, 8}, cut(8, 2048), "a depth that one block can share")
	assert.Equal(t, [2]int{1, 1}, cut(2000, 4096), "a full card")
	assert.Equal(t, [2]int{8, 8}, cut(8, 4096), "an idle card")
	assert.Equal(t, [2]int{2, 8}, cut(2000, 65536), "a long sum")
}

func TestOnlyLargeProductsAreStaged(t *testing.T) {
	parts := func(rows, cols, depth int) int {
		s, suits := StagedSplit(rows, cols, depth)
		if !suits {
			return 0
		}
		assert.Zero(t, s.Stretch%step)
		assert.Equal(t, ceilDiv(depth, s.Stretch), s.Parts, "every part has terms")
		return s.Parts
	}
	assert.Equal(t, 1, parts(8192, 1024, 128), "a full card")
	assert.Equal(t, 2, parts(8192, 128, 1024), "half a card")
	assert.Equal(t, 16, parts(128, 1024, 8192), "a weight's gradient")
	assert.Equal(t, 4, parts(2048, 2048, 16384), "a long sum")
	assert.Zero(t, parts(256, 128, 1024), "the CPU's batch")
	assert.Zero(t, parts(1<<20, 64, 1024), "half-empty tiles")
	assert.Zero(t, parts(8192, 8192, 32), "too short to fill the stages")
	assert.Zero(t, parts(0, 128, 1024), "nothing")
}
