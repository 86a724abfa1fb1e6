package ops

import (
	_ "embed"
	"errors"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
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
		switch part := clip(k.size, centres[lane], s, volume.shape); {
		case part.empty():
		case s == &symmetries[0] && k.size[2] == 32:
			k.packWordRows(dst, &volume, &part)
		default:
			k.packCubes(dst, &volume, centres[lane], s)
		}
	})
}

func (k packKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	cases, centres, numbers, out := args.In[0], args.In[1], args.In[2], args.Out[0]
	source := k.layout.onCUDA(args, args.In[windowNodes:])
	return threadPerItem(packPTX, "pack_patch", count32(out),
		out, cases, centres, numbers, source, count32(cases), k.size[0], k.size[1], k.size[2])
}

// packWordRows packs a patch that is not turned, and whose rows are a word each. Those of a stored brick go straight to their places.
func (k packKernel) packWordRows(dst []uint32, volume *bitVolume, part *clipped) {
	lo := part.origin
	hi := voxel{lo[0] + int32(part.size[0]), lo[1] + int32(part.size[1]), lo[2] + int32(part.size[2])}
	for z := lo[0] &^ 7; z < hi[0]; z += 8 {
		for y := lo[1] &^ 7; y < hi[1]; y += 8 {
			top, rows := max(y, lo[1]), min(y+8, hi[1])-max(y, lo[1])
			for x := lo[2] &^ 7; x < hi[2]; x += 8 {
				b := volume.brick(brickIndex(volume.shape, z>>3, y>>3, x>>3))
				if b == nil {
					continue
				}
				left := max(x, lo[2])
				within, factor := rectangle(0, 8, lo[2]-x, hi[2]-x), uint32(1)<<(part.first[2]+int(left-lo[2]))
				for plane := max(z, lo[0]); plane < min(z+8, hi[0]); plane++ {
					word := b[plane&7] & within >> (top&7<<3 | left&7)
					to := dst[(part.first[0]+int(plane-lo[0]))*k.size[1]+part.first[1]+int(top-lo[1]):][:rows]
					for i := range to {
						to[i] |= uint32(uint8(word)) * factor
						word >>= 8
					}
				}
			}
		}
	}
}

// packCubes takes any patch a brick's worth at a time, and passes over those that are empty.
func (k packKernel) packCubes(dst []uint32, volume *bitVolume, centre voxel, s *symmetry) {
	var cube brick
	for z := 0; z < k.size[0]; z += 8 {
		for y := 0; y < k.size[1]; y += 8 {
			for x := 0; x < k.size[2]; x += 8 {
				corner := centre
				for a, first := range [3]int{z, y, x} {
					offset := int32(first - k.size[a]/2)
					corner[s.axis[a]] += min(s.sign[a]*offset, s.sign[a]*(offset+7))
				}
				if volume.readCube(&cube, corner) {
					turnCube(&cube, s)
					k.place(dst, &cube, z, y, x)
				}
			}
		}
	}
}

// place sets the bits of a cube whose corner is element (z, y, x) of the patch, as far as the patch reaches.
func (k packKernel) place(dst []uint32, cube *brick, z, y, x int) {
	height, width := k.size[1], k.size[2]
	for plane, word := range cube[:min(8, k.size[0]-z)] {
		if word == 0 {
			continue
		}
		at := ((z+plane)*height+y)*width + x
		if width%8 == 0 && y+8 <= height {
			b, row := memory.As[byte](dst)[at/8:], width/8
			b[7*row], b[6*row], b[5*row], b[4*row] = byte(word>>56), byte(word>>48), byte(word>>40), byte(word>>32)
			b[3*row], b[2*row], b[row], b[0] = byte(word>>24), byte(word>>16), byte(word>>8), byte(word)
			continue
		}
		for word &= rectangle(0, int32(height-y), 0, int32(width-x)); word != 0; word, at = word>>8, at+width {
			moved := word & 0xff << (at & 31)
			dst[at>>5] |= uint32(moved)
			if moved>>32 != 0 {
				dst[at>>5+1] |= uint32(moved >> 32)
			}
		}
	}
}
