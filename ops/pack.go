package ops

import (
	_ "embed"
	"errors"
	"math/bits"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/pack.ptx
var packPTX string

// PackPatch returns each lane's patch of a binary source, with 0 outside the case, as (N, words) int32:
// element i of the patch, in C order, is bit i%32 of word i/32. That is a 32nd of the size of the channel that
// GatherPatch makes from it, so it is the form to store.
func PackPatch(source Bits, w Window) (*G.Node, error) {
	if isNil(source) {
		return nil, errors.New("PackPatch: the source is nil")
	}
	return constantOp("PackPatch", func(b *builder, in []value) value {
		lanes, args := w.arguments(b, in)
		layout, sourceArgs := source.arguments(b, lanes, in[windowNodes:])
		return launch(b, packKernel{layout, w.Size}, of(i32, lanes, packedWords(w.Size)), append(args, sourceArgs...)...)
	}, append(w.inputs(), source.inputs()...)...)
}

func packedWords(size [3]int) int { return groupsOf(32, boxVoxels(size)) }

type packKernel struct {
	layout bitsLayout
	size   [3]int
}

func (k packKernel) RowUse() rowwise.Use {
	return rowwise.Use{In: k.layout.byRow(windowNodes), Heavy: true}
}

func (k packKernel) CPU(args graph.Args) []graph.Task {
	cases, centres, numbers := ints(args.In[0]), voxels(args.In[1]), ints(args.In[2])
	source, out, words := k.layout.bind(args.In[windowNodes:]), graph.Data[uint32](args.Out[0]), packedWords(k.size)
	return forEach(len(cases), 300+2*words, func(lane int) {
		dst := out[lane*words : (lane+1)*words]
		clear(dst)
		volume, s := source.volume(lane, cases[lane]), symmetryOf(numbers[lane])
		if part := clip(k.size, centres[lane], s, volume.shape); !part.empty() {
			k.pack(dst, &volume, &part, s)
		}
	})
}

func (k packKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	cases, centres, numbers, out := args.In[0], args.In[1], args.In[2], args.Out[0]
	source := k.layout.onCUDA(args, args.In[windowNodes:])
	return threadPerItem(packPTX, "pack_patch", count32(out),
		out, cases, centres, numbers, source, count32(cases), k.size[0], k.size[1], k.size[2])
}

// pack visits only the bricks that exist, and in them only the rows or bits that are set.
func (k packKernel) pack(dst []uint32, volume *bitVolume, part *clipped, s *symmetry) {
	// The box is lo to hi-1 in the volume, and voxel p of it is bit base + p·stride of the patch.
	var lo, hi voxel
	var stride [3]int
	base := 0
	for a, along := range [3]int{k.size[1] * k.size[2], k.size[2], 1} {
		axis := s.axis[a]
		far := part.origin[axis] + s.sign[a]*int32(part.size[a]-1)
		lo[axis], hi[axis] = min(part.origin[axis], far), max(part.origin[axis], far)+1
		stride[axis] = int(s.sign[a]) * along
		base += part.first[a]*along - int(part.origin[axis])*stride[axis]
	}

	for z := lo[0] &^ 7; z < hi[0]; z += 8 {
		for y := lo[1] &^ 7; y < hi[1]; y += 8 {
			for x := lo[2] &^ 7; x < hi[2]; x += 8 {
				b := volume.brick(z>>3, y>>3, x>>3)
				if b == nil {
					continue
				}
				within, skipped := rectangle(lo[1]-y, hi[1]-y, lo[2]-x, hi[2]-x), int(max(lo[2]-x, 0))
				for plane := max(z, lo[0]); plane < min(z+8, hi[0]); plane++ {
					word := b[plane&7] & within
					if word == 0 {
						continue
					}
					corner := base + int(plane)*stride[0] + int(y)*stride[1] + int(x)*stride[2]
					if stride[2] == 1 {
						packRows(dst, word>>skipped, corner+skipped, stride[1])
					} else {
						packBits(dst, word, corner, stride[1], stride[2])
					}
				}
			}
		}
	}
}

// packBits sets bit corner + y·strideY + x·strideX of dst for each bit 8y + x of word.
func packBits(dst []uint32, word uint64, corner, strideY, strideX int) {
	for ; word != 0; word &= word - 1 {
		bit := bits.TrailingZeros64(word)
		at := corner + bit>>3*strideY + bit&7*strideX
		dst[at>>5] |= 1 << (at & 31)
	}
}

// packRows is packBits for a strideX of 1, where a row moves as one. Column 0 must lie in the patch.
func packRows(dst []uint32, word uint64, corner, strideY int) {
	first := bits.TrailingZeros64(word) >> 3
	at := corner + first*strideY
	for word >>= 8 * first; word != 0; word, at = word>>8, at+strideY {
		moved := word & 0xff << (at & 31)
		dst[at>>5] |= uint32(moved)
		if moved>>32 != 0 {
			dst[at>>5+1] |= uint32(moved >> 32)
		}
	}
}
