package tile

import (
	"fmt"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

// Threads is the size of a block.
const Threads = 32 * blockWarps

const (
	blockWarps = 8
	// step is the depth that a warp takes with one round of loads.
	step = 16
	// fullCard is the warps of two blocks on each multiprocessor of an H100.
	fullCard = 2 * 132 * blockWarps
	// shortStretch is the least depth that is worth a warp, and shortPart the least that is worth a second launch to halve.
	shortStretch, shortPart = 2 * step, 16 * step
	// A float32 sum of more than longStretch terms loses accuracy, so it is cut until there are manyWarps.
	longStretch, manyWarps = 1 << 12, 16 * fullCard
)

// LargeTileWarps is how many warps the large tile must keep busy to be chosen. Tests lower it.
var LargeTileWarps = fullCard / 2

// A Shape is the size of a tile of the result.
type Shape struct{ Rows, Cols int }

// ShapeFor returns the tile for a product of two matrices: the large one, unless that leaves most of the card idle or most
// of itself empty.
func ShapeFor(rows, cols, depth int) Shape {
	large := Shape{32, 32}
	if min(rows, cols) <= 16 || large.Tiles(rows, cols)*ceilDiv(depth, 4*step) < LargeTileWarps {
		return Shape{16, 16}
	}
	return large
}

// Tiles returns how many tiles cover a (rows, cols) result.
func (s Shape) Tiles(rows, cols int) int { return ceilDiv(rows, s.Rows) * ceilDiv(cols, s.Cols) }

// A Split cuts the depth into stretches, of which the last may be shorter or empty. In each of Parts blocks,
// 2^SharerBits warps take one each.
type Split struct {
	Shape
	Tiles, Parts, SharerBits, Stretch int
}

// NewSplit cuts a product of the given number of tiles and depth.
func NewSplit(shape Shape, tiles, depth int) Split {
	s := Split{Shape: shape, Tiles: tiles}
	stretches := max(min(fullCard/tiles, depth/shortStretch), min(manyWarps/tiles, ceilDiv(depth, longStretch)))
	for 2<<s.SharerBits <= min(stretches, blockWarps) {
		s.SharerBits++
	}
	parts := 1
	if depth>>s.SharerBits > shortPart {
		parts = max(1, min(stretches, depth/(2*shortStretch))>>s.SharerBits)
	}
	s.Stretch = max(1, ceilDiv(depth, parts<<s.SharerBits*step)) * step
	s.Parts = max(1, ceilDiv(depth, s.Stretch<<s.SharerBits))
	return s
}

// Launch returns the launch of a kernel's variant for the shape and a precision. The kernel takes a Cut, and then params.
func (s Split) Launch(ptx, kernel string, tf32 bool, params []uint64) cudadriver.Launch {
	precision := "exact"
	if tf32 {
		precision = "tf32"
	}
	launch := cudadriver.Launch{
		PTX: ptx, Entry: fmt.Sprintf("%s_%dx%d_%s", kernel, s.Rows, s.Cols, precision),
		Grid: [3]int{ceilDiv(s.Tiles<<s.SharerBits, blockWarps), s.Parts}, Block: [3]int{Threads},
		SharedBytes: min(s.SharerBits, 1) * 4 * blockWarps * s.Rows * s.Cols,
		Params:      append([]uint64{uint64(s.SharerBits), uint64(s.Stretch)}, params...),
	}
	if s.Shape == staged {
		launch.Grid[0], launch.Block[0], launch.SharedBytes = s.Tiles, stagedThreads, 4*stages*2*stagedSide*step
	}
	return launch
}

// SumLaunch returns the grid and block with which sumParts adds up the parts of a result of size elements.
func SumLaunch(parts, size int) (grid, block [3]int) {
	sharers := 1
	for sharers < 32 && 8*sharers < parts {
		sharers *= 2
	}
	return [3]int{ceilDiv(size, Threads/sharers)}, [3]int{Threads / sharers, sharers}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
