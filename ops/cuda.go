package ops

import "github.com/clew/clew/graph"

const (
	// warpThreads and blockThreads are as in threads.cuh.
	warpThreads  = 32
	blockThreads = 256
)

// maxGridBlocks fills any device many times over. A longer loop gives each thread several items, which tests
// bring about by lowering it.
var maxGridBlocks = 1 << 20

func groupsOf(size, items int) int { return (items + size - 1) / size }

// exactGrid launches a kernel that has no loop over blocks.
func exactGrid(ptx, entry string, blocks int, params ...any) graph.Launch {
	return graph.Launch{PTX: ptx, Entry: entry, Grid: [3]int{blocks}, Block: [3]int{blockThreads}, Params: graph.Slots(params...)}
}

// blockPerItem, like the next two, launches a kernel that loops with the function of its name in threads.cuh.
func blockPerItem(ptx, entry string, items int, params ...any) []graph.Launch {
	return []graph.Launch{exactGrid(ptx, entry, min(items, maxGridBlocks), params...)}
}

func warpPerItem(ptx, entry string, items int, params ...any) []graph.Launch {
	return blockPerItem(ptx, entry, groupsOf(blockThreads/warpThreads, items), params...)
}

func threadPerItem(ptx, entry string, items int, params ...any) []graph.Launch {
	return blockPerItem(ptx, entry, groupsOf(blockThreads, items), params...)
}

// count32 is the length of a buffer of float32 or int32, and countVoxels that of an (..., 3) buffer of int32.
func count32(b graph.CUDABuffer) int     { return b.Bytes / 4 }
func countVoxels(b graph.CUDABuffer) int { return b.Bytes / 12 }

// copyUnit returns the most bytes, of 16, 4 and 1, that one access can move between the rows of two buffers.
func copyUnit(rowBytes int, dst, src graph.CUDABuffer) int {
	for _, unit := range []int{16, 4} {
		if (uint64(rowBytes)|dst.Address|src.Address)%uint64(unit) == 0 {
			return unit
		}
	}
	return 1
}
