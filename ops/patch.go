package ops

import (
	_ "embed"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd"
)

//go:embed ptx/patch.ptx
var patchPTX string

// A Channel is one channel of a patch: values from Volumes, with 0 outside the case, or else the bits of
// Packed as 0 and 1. It holds (value - Mean) / Std, where a Std of 0 counts as 1.
type Channel struct {
	Volumes   *Volumes // or nil, if Packed is set
	Packed    *G.Node  // from PackPatch, with the same window
	Mean, Std float32  // standardise it
	// Halved says that Volumes have half the resolution. The patch then lies around their voxel Centres / 2.
	Halved bool
}

// GatherPatch returns each lane's patch, as (N, channels, D, H, W).
func GatherPatch(w Window, channels ...Channel) (*G.Node, error) {
	channels = slices.Clone(channels) // they are read again when the graph is compiled
	inputs, kernel := w.inputs(), &patchKernel{size: w.Size}
	for _, c := range channels {
		inputs = withOptional(inputs, input{"Packed", c.Packed})
		scale := float32(1)
		if c.Std != 0 {
			scale /= c.Std
		}
		kernel.channels = append(kernel.channels, patchChannel{c.Packed != nil, c.Halved, scale, 0 - c.Mean*scale})
	}
	return constantOp("GatherPatch", func(b *builder, in []value) value {
		lanes, args := w.arguments(b, in)
		b.Check(len(channels) > 0, "there are no channels")
		packed := in[windowNodes:]
		for i, c := range channels {
			b.Check((c.Volumes == nil) != (c.Packed == nil), "channel %d must have either Volumes or Packed", i)
			b.Check(c.Packed == nil || !c.Halved, "channel %d is Packed, and only Volumes can be Halved", i)
			k := kernel.channels[i]
			b.Check(c.Std >= 0 && finite(c.Std) && finite(k.scale) && finite(k.shift),
				"channel %d has Mean %v and Std %v: both must be finite, and Std not negative or vanishingly small", i, c.Mean, c.Std)
			if c.Packed == nil {
				args = append(args, c.Volumes.arguments(b)...)
				continue
			}
			b.Expect("Packed", packed[0], i32, lanes, packedWords(w.Size))
			args, packed = append(args, packed[0]), packed[1:]
		}
		return launch(b, kernel, of(f32, lanes, len(channels), w.Size[0], w.Size[1], w.Size[2]), args...)
	}, inputs...)
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }

type patchKernel struct {
	size     [3]int
	channels []patchChannel
}

type patchChannel struct {
	packed, halved bool
	scale, shift   float32
}

func (k *patchKernel) CPU(args graph.Args) []graph.Task {
	cases, centres, numbers, out := ints(args.In[0]), voxels(args.In[1]), ints(args.In[2]), floats(args.Out[0])
	volumes, packed := make([]boundVolumes, len(k.channels)), make([][]uint32, len(k.channels))
	rest := args.In[windowNodes:]
	for i, c := range k.channels {
		if c.packed {
			packed[i], rest = graph.Data[uint32](rest[0]), rest[1:]
		} else {
			volumes[i], rest = bindVolumes(rest)
		}
	}

	voxels, words := boxVoxels(k.size), packedWords(k.size)
	return forEach(len(cases)*len(k.channels), 50+voxels/2, func(item int) {
		lane, i := item/len(k.channels), item%len(k.channels)
		c, dst := k.channels[i], out[item*voxels:(item+1)*voxels]
		if c.packed {
			simd.ExpandBits(dst, packed[i][lane*words:(lane+1)*words], c.shift, c.scale+c.shift)
			return
		}
		shape, s := shapeOf(volumes[i].shapes, cases[lane]), symmetryOf(numbers[lane])
		centre := centres[lane]
		if c.halved {
			centre = voxel{centre[0] >> 1, centre[1] >> 1, centre[2] >> 1}
		}
		part := clip(k.size, centre, s, shape)
		if part.size != k.size {
			simd.Fill(dst, c.shift)
		}
		if !part.empty() {
			c.copy(dst, volumes[i].arrays[cases[lane]], k.size, &part, s, shape)
		}
	})
}

func (k *patchKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	cases, centres, numbers, out := args.In[0], args.In[1], args.In[2], args.Out[0]
	var channels []uint64 // of Channel, in patch.cu
	rest := args.In[windowNodes:]
	for _, c := range k.channels {
		var volumes, packed, halvings uint64
		if c.halved {
			halvings = 1
		}
		if c.packed {
			packed, rest = rest[0].Address, rest[1:]
		} else {
			volumes, rest = volumesOnCUDA(args, rest)
		}
		channels = append(channels, volumes, packed, halvings, uint64(math.Float32bits(c.scale))|uint64(math.Float32bits(c.shift))<<32)
	}

	entry, storesPerRow := "gather_patch_by_1", k.size[2]
	if k.size[2]%4 == 0 && out.Address%16 == 0 {
		entry, storesPerRow = "gather_patch_by_4", k.size[2]/4
	}
	// A thread takes sheets in batches, as in patch.cu. Two batches repay the work of finding its window.
	const batch, batchesPerThread = 4, 2
	side := max(k.size[0], k.size[1]) // a lane's symmetry decides which counts sheets and which rows
	x := min(storesPerRow, warpThreads)
	y := min(side, blockThreads/x)
	z := min(groupsOf(batch, side), blockThreads/(x*y))
	lanes := count32(cases)
	return []graph.Launch{{
		PTX: patchPTX, Entry: entry,
		Grid:   [3]int{min(lanes*len(k.channels), maxGridBlocks), groupsOf(z*batch*batchesPerThread, side)},
		Block:  [3]int{x, y, z},
		Params: graph.Slots(out, cases, centres, numbers, args.Table(channels), lanes, len(k.channels), k.size[0], k.size[1], k.size[2]),
	}}
}

func (c patchChannel) copy(dst, src []float32, size [3]int, part *clipped, s *symmetry, shape voxel) {
	along := [3]int{int(shape[1]) * int(shape[2]), int(shape[2]), 1}
	from := int(part.origin[0])*along[0] + int(part.origin[1])*along[1] + int(part.origin[2])
	dst = dst[(part.first[0]*size[1]+part.first[1])*size[2]+part.first[2]:]
	box := simd.TurnedBox{Size: part.size, DstStride: [2]int{size[1] * size[2], size[2]}, First: from}
	for a, axis := range s.axis {
		box.SrcStride[a] = int(s.sign[a]) * along[axis]
	}
	simd.TurnBox(dst, src, &box, c.scale, c.shift)
}
