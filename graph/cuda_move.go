package graph

import (
	_ "embed"
	"fmt"
)

//go:embed ptx/move.ptx
var movePTX string

const (
	// blockThreads is the size of a block in move.cu, reduce.cu and matmul.cu.
	blockThreads = 256
	// maxLoopBlocks caps the grid of a kernel whose blocks loop over the work. Every axis of a grid can be this long.
	maxLoopBlocks = 1<<16 - 1
)

// loopLaunch launches a kernel whose blocks loop over the given number of blocks' worth of work.
func loopLaunch(ptx, entry string, blocks int, params ...any) Launch {
	return Launch{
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

func (k transposeKernel) CUDA(args CUDAArgs) []Launch {
	// A tile is square, unless the matrix is narrower or flatter than that.
	const tileBits = 10
	colBits := min(ceilLog2(k.cols), max(tileBits/2, tileBits-ceilLog2(k.rows)))
	down, across := ceilDiv(k.rows, 1<<(tileBits-colBits)), ceilDiv(k.cols, 1<<colBits)
	tiles := k.stack * down * across
	return []Launch{loopLaunch(movePTX, "transpose", tiles, args.Out[0], args.In[0], k.rows, k.cols, colBits, down, across, tiles)}
}

func (k concatKernel) CUDA(args CUDAArgs) []Launch {
	dst := args.Out[0]
	union := dst.Address
	for _, in := range args.In {
		union |= in.Address | uint64(in.Bytes/k.outer)
	}
	word := wordBytes(union)

	var sources []uint64
	width, widest := 0, 0
	for _, in := range args.In {
		piece := in.Bytes / k.outer / word
		sources = append(sources, Slots(in, piece, width)...)
		width, widest = width+piece, max(widest, piece)
	}
	launch := loopLaunch(movePTX, fmt.Sprint("concat_", word), ceilDiv(k.outer*widest, blockThreads),
		dst, args.Table(sources), len(args.In), k.outer, width)
	launch.Grid[1] = min(len(args.In), maxLoopBlocks)
	return []Launch{launch}
}

func (k embedKernel) CUDA(args CUDAArgs) []Launch {
	src, dst := args.In[0], args.Out[0]
	rowBytes := dst.Bytes / k.outer / k.length
	word := wordBytes(src.Address | dst.Address | uint64(rowBytes))
	return []Launch{loopLaunch(movePTX, fmt.Sprint("embed_", word), ceilDiv(dst.Bytes/word, blockThreads),
		dst, src, dst.Bytes/word, k.length, src.Bytes/k.outer/rowBytes, rowBytes/word, k.start, k.step)}
}
