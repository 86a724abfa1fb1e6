package tile

const (
	stagedSide, stagedThreads, stages = 128, 128, 3
	// stagedStretch is the least depth whose loads outweigh, four times, the store and the load of a part's sums.
	stagedStretch = 4 * stagedSide
)

var staged = Shape{stagedSide, stagedSide}

// StagedBlocks is how many blocks the staged product must keep busy to be chosen: about one for each multiprocessor of an
// H100. Tests and benchmarks change it.
var StagedBlocks = 128

// StagedSplit cuts a product in TF32 for staged.cuh, and reports whether that suits it. Its operands must allow loads of
// 16 bytes.
func StagedSplit(rows, cols, depth int) (s Split, suits bool) {
	s = Split{Shape: staged, Tiles: staged.Tiles(rows, cols)}
	if 4*rows*cols <= 3*s.Tiles*stagedSide*stagedSide || depth < stages*step {
		return s, false
	}
	const blocks, manyBlocks = fullCard / blockWarps, manyWarps / blockWarps
	parts := max(min(blocks/s.Tiles, depth/stagedStretch), min(manyBlocks/s.Tiles, ceilDiv(depth, longStretch)), 1)
	s.Stretch = ceilDiv(depth, parts*step) * step
	s.Parts = ceilDiv(depth, s.Stretch)
	return s, s.Tiles*s.Parts >= StagedBlocks
}
