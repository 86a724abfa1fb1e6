package ops

import (
	"cmp"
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

// CPU goes from one sample at which the voxel changes to the next, so its time does not grow with the samples.
func (k lineKernel) CPU(args graph.Args) []graph.Task {
	starts, moves, allVoxels, allCounts := voxels(args.In[0]), voxels(args.In[1]), voxels(args.Out[0]), ints(args.Out[1])
	return forEach(len(starts), 10*k.length, func(lane int) {
		line, counts := allVoxels[lane*k.length:][:k.length], allCounts[lane*k.length:][:k.length]
		var axes [3]lineAxis
		var longest int64
		for a := range axes {
			move := min(max(int64(moves[lane][a]), -int64(k.reach)), int64(k.reach))
			axes[a] = lineAxis{at: starts[lane][a], sign: int32(cmp.Compare(move, 0)), length: max(move, -move)}
			longest = max(longest, axes[a].length)
		}
		sample, end, divisor := int64(0), int64(k.samples), int64(k.samples)
		if k.samples == 0 {
			sample, end, divisor = 1, longest+1, longest
		}

		used := 0
		for ; sample < end; used++ {
			next := end
			for a := range axes {
				next = min(next, axes[a].advance(sample, divisor))
			}
			line[used], counts[used], sample = voxel{axes[0].at, axes[1].at, axes[2].at}, int32(next-sample), next
		}
		for i := used; i < k.length; i++ {
			line[i], counts[i] = voxel{-1, -1, -1}, 0
		}
	})
}

// A lineAxis follows one component of a line, which moves length voxels in divisor samples.
type lineAxis struct {
	at, sign      int32
	length, taken int64
	leaves        int64 // the first sample beyond at, or 0 before that is known
}

// advance moves on to a sample's voxel, and returns the first sample that lies beyond it.
func (x *lineAxis) advance(sample, divisor int64) int64 {
	if x.length == 0 {
		return math.MaxInt64
	}
	for x.leaves <= sample {
		if x.leaves > 0 {
			x.at, x.taken = x.at+x.sign, x.taken+1
		}
		// A sample that is just half-way on leaves an odd voxel, and not an even one.
		x.leaves = ((2*x.taken+1)*divisor-int64(x.at&1))/(2*x.length) + 1
	}
	return x.leaves
}

func (k lineKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	starts, moves, lines, counts := args.In[0], args.In[1], args.Out[0], args.Out[1]
	lanes := countVoxels(starts)
	return warpPerItem(linePTX, "line", lanes, lines, counts, starts, moves, lanes, k.length, k.reach, k.samples)
}
