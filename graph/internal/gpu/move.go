package gpu

import (
	_ "embed"
	"fmt"
	"math/bits"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

//go:embed ptx/move.ptx
var movePTX string

const (
	// blockThreads is the size of a block in the .cu files.
	blockThreads = 256
	// maxLoopBlocks caps the grid of a kernel whose blocks loop over the work. Every axis of a grid can be this long.
	maxLoopBlocks = 1<<16 - 1
)

// loopLaunch launches a kernel whose blocks loop over the given number of blocks' worth of work.
func loopLaunch(ptx, entry string, blocks int, params ...any) cudadriver.Launch {
	return cudadriver.Launch{
		PTX: ptx, Entry: entry, Params: Slots(params...),
		Grid: [3]int{min(blocks, maxLoopBlocks)}, Block: [3]int{blockThreads},
	}
}

// wordBytes returns the widest word of move.cu that divides some addresses and sizes, given their bitwise or.
func wordBytes(union uint64) int {
	switch {
	case union%16 == 0:
		return 16
	case union%4 == 0:
		return 4
	}
	return 1
}

func (k transpose) Launches(args Args) []cudadriver.Launch {
	// A tile is square, unless the matrix is narrower or flatter than that.
	const tileBits = 10
	colBits := min(ceilLog2(k.Cols), max(tileBits/2, tileBits-ceilLog2(k.Rows)))
	down, across := ceilDiv(k.Rows, 1<<(tileBits-colBits)), ceilDiv(k.Cols, 1<<colBits)
	tiles := k.Stack * down * across
	return []cudadriver.Launch{loopLaunch(movePTX, "transpose", tiles, args.Out[0], args.In[0], k.Rows, k.Cols, colBits, down, across, tiles)}
}

func (k concat) Launches(args Args) []cudadriver.Launch {
	dst := args.Out[0]
	union := dst.Address
	for _, in := range args.In {
		union |= in.Address | uint64(in.Bytes/k.Outer)
	}
	word := wordBytes(union)

	var sources []uint64
	width, widest := 0, 0
	for _, in := range args.In {
		piece := in.Bytes / k.Outer / word
		sources = append(sources, Slots(in, piece, width)...)
		width, widest = width+piece, max(widest, piece)
	}
	launch := loopLaunch(movePTX, fmt.Sprint("concat_", word), ceilDiv(k.Outer*widest, blockThreads),
		dst, args.Table(sources), len(args.In), k.Outer, width)
	launch.Grid[1] = min(len(args.In), maxLoopBlocks)
	return []cudadriver.Launch{launch}
}

func (k embed) Launches(args Args) []cudadriver.Launch {
	src, dst := args.In[0], args.Out[0]
	rowBytes := dst.Bytes / k.Outer / k.Length
	word := wordBytes(src.Address | dst.Address | uint64(rowBytes))
	return []cudadriver.Launch{loopLaunch(movePTX, fmt.Sprint("embed_", word), ceilDiv(dst.Bytes/word, blockThreads),
		dst, src, dst.Bytes/word, k.Length, src.Bytes/k.Outer/rowBytes, rowBytes/word, k.Start, k.Step)}
}

// ceilLog2 returns the exponent of the least power of two that is at least n.
func ceilLog2(n int) int { return bits.Len(uint(n - 1)) }
