package tile

import "fmt"

// Threads is the size of a block.
const Threads = 256

const (
	// stage is the depth that shared memory holds at a time.
	stage = 32
	// fullCard is two blocks for each multiprocessor of an H100.
	fullCard = 2 * 132
	// shortPart is the least depth that is worth writing a partial sum for.
	shortPart = 4 * stage
	// A float32 sum of more than longPart terms loses accuracy, so it is cut until there are manyBlocks.
	longPart, manyBlocks = 1 << 13, 16 * fullCard
)

// A Shape is the size of a tile of the result.
type Shape struct{ Rows, Cols int }

// Entry returns the name of a kernel's variant for the shape and a precision.
func (s Shape) Entry(kernel string, tf32 bool) string {
	precision := "exact"
	if tf32 {
		precision = "tf32"
	}
	return fmt.Sprintf("%s_%dx%d_%s", kernel, s.Rows, s.Cols, precision)
}

// Tiles returns how many tiles cover a (rows, cols) result.
func (s Shape) Tiles(rows, cols int) int { return ceilDiv(rows, s.Rows) * ceilDiv(cols, s.Cols) }

// A Split cuts the depth into Parts stretches of Depth, of which the last may be shorter.
type Split struct{ Parts, Depth int }

// NewSplit cuts a product of the given number of tiles and depth.
func NewSplit(tiles, depth int) Split {
	parts := max(1, min(fullCard/tiles, depth/shortPart), min(manyBlocks/tiles, depth/longPart))
	each := max(1, ceilDiv(depth, parts*stage)) * stage
	return Split{Parts: max(1, ceilDiv(depth, each)), Depth: each}
}

// SumLaunch returns the grid and block with which sumParts adds up the parts of a result of size elements.
func (s Split) SumLaunch(size int) (grid, block [3]int) {
	sharers := 1
	for sharers < 32 && 8*sharers < s.Parts {
		sharers *= 2
	}
	return [3]int{ceilDiv(size, Threads/sharers)}, [3]int{Threads / sharers, sharers}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
