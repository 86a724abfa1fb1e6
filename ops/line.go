package ops

import (
	_ "embed"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/line.ptx
var linePTX string

// Line returns the voxels along each lane's move. Starts and moves are (N, 3); each component of a move is
// clamped to ±reach.
//
// With samples = 0, the line is the m = max|move| voxels round(start + move·k/m), k = 1…m. Otherwise it is
// round(start + move·k/samples), k = 0…samples-1. Ties round to even.
//
// voxels is (N, L, 3) and lists the distinct voxels in order; counts is (N, L) and says how many samples fell
// on each. Unused entries have count 0 and the voxel (-1, -1, -1), which is outside every volume.
func Line(starts, moves *G.Node, reach, samples int) (voxels, counts *G.Node, err error) {
	const limit = 1 << 16
	output := func(name string, i int) (*G.Node, error) {
		return constantOp(name, func(b *builder, in []value) value {
			n := b.Expect("starts", in[0], i32, -1, 3)[0]
			b.Expect("moves", in[1], i32, n, 3)
			b.Check(0 < reach && reach <= limit, "reach is %d, and must be from 1 to %d", reach, limit)
			b.Check(0 <= samples && samples <= limit, "samples is %d, and must be from 0 to %d", samples, limit)
			k := lineKernel{reach: reach, samples: samples, length: reach}
			if samples > 0 {
				k.length = min(samples, 3*reach+1) // each new voxel advances at least one axis
			}
			return b.Call(graph.Call{Kernel: k, In: in, Out: []graph.Type{of(i32, n, k.length, 3), of(i32, n, k.length)}})[i]
		}, input{"starts", starts}, input{"moves", moves})
	}
	if voxels, err = output("Line", 0); err != nil {
		return nil, nil, err
	}
	counts, err = output("LineCounts", 1)
	return voxels, counts, err
}

type lineKernel struct{ reach, samples, length int }

func (lineKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{0, 1}, Heavy: true} }

func (k lineKernel) CPU(args graph.Args) []graph.Task {
	starts, moves, allVoxels, allCounts := voxels(args.In[0]), voxels(args.In[1]), voxels(args.Out[0]), ints(args.Out[1])
	reach := int32(k.reach)
	return forEach(len(starts), 5*max(k.samples, k.length), func(lane int) {
		line, counts := allVoxels[lane*k.length:][:k.length], allCounts[lane*k.length:][:k.length]
		var start, move [3]float64
		longest := 0.0
		for axis := range 3 {
			start[axis], move[axis] = float64(starts[lane][axis]), float64(min(max(moves[lane][axis], -reach), reach))
			longest = max(longest, math.Abs(move[axis]))
		}
		first, end, divisor := 0.0, float64(k.samples), float64(k.samples)
		if k.samples == 0 {
			first, end, divisor = 1, longest+1, longest
		}

		used := 0
		for sample := first; sample < end; sample++ {
			z := nearest(start[0] + move[0]*sample/divisor)
			y := nearest(start[1] + move[1]*sample/divisor)
			x := nearest(start[2] + move[2]*sample/divisor)
			if used == 0 || line[used-1][0] != z || line[used-1][1] != y || line[used-1][2] != x {
				line[used], counts[used] = voxel{z, y, x}, 0
				used++
			}
			counts[used-1]++
		}
		for i := used; i < k.length; i++ {
			line[i], counts[i] = voxel{-1, -1, -1}, 0
		}
	})
}

// nearest goes through int64 so that a voxel beyond int32 wraps alike on every processor and device.
func nearest(x float64) int32 { return int32(int64(math.RoundToEven(x))) }

func (k lineKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	starts, moves, lines, counts := args.In[0], args.In[1], args.Out[0], args.Out[1]
	lanes := countVoxels(starts)
	return warpPerItem(linePTX, "line", lanes, lines, counts, starts, moves, lanes, k.length, k.reach, k.samples)
}
