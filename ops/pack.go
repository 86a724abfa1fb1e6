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

// packWordRows packs a patch that is not turned, and whose rows are a word each. Five bricks side by side hold 64 of them.
// No brick has a bit beyond its volume, so the columns there need no clipping.
func (k packKernel) packWordRows(dst []uint32, volume *bitVolume, part *clipped) {
	lo, left := part.origin, part.origin[2]-int32(part.first[2])
	hi := voxel{lo[0] + int32(part.size[0]), lo[1] + int32(part.size[1]), lo[2] + int32(part.size[2])}
	for z := lo[0] &^ 7; z < hi[0]; z += 8 {
		for y := lo[1] &^ 7; y < hi[1]; y += 8 {
			bricks := [5]*brick{&emptyBrick, &emptyBrick, &emptyBrick, &emptyBrick, &emptyBrick}
			first, stored := brickIndex(volume.shape, z>>3, y>>3, 0), false
			for x := lo[2] >> 3; x<<3 < hi[2]; x++ {
				if b := volume.brick(first + int(x)); b != nil {
					bricks[x-left>>3], stored = b, true
				}
			}
			if !stored {
				continue
			}
			top, end := max(y, lo[1]), min(y+8, hi[1])
			for plane := max(z, lo[0]); plane < min(z+8, hi[0]); plane++ {
				to := dst[(part.first[0]+int(plane-lo[0]))*k.size[1]+part.first[1]+int(top-lo[1]):]
				if end-top == 8 {
					wordRows((*[8]uint32)(to), &bricks, plane, left)
					continue
				}
				var rows [8]uint32
				wordRows(&rows, &bricks, plane, left)
				copy(to, rows[top-y:end-y])
			}
		}
	}
}

// wordRows sets the rows of a plane of bricks that lie side by side, from a column of the first on.
func wordRows(rows *[8]uint32, bricks *[5]*brick, plane, column int32) {
	z, shift := plane&7, column&7
	own := everyRow * (uint64(0xff) >> shift)
	join := func(a, b *brick) uint64 { return a[z]>>shift&own | b[z]<<(8-shift)&^own }
	a, b, c, d := join(bricks[0], bricks[1]), join(bricks[1], bricks[2]), join(bricks[2], bricks[3]), join(bricks[3], bricks[4])

	// Each half of those words is a line of a 4 × 4 matrix of bytes, which is transposed.
	const evenBytes, evenPairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	a, b = exchangeCorners(a, b, 8, evenBytes)
	c, d = exchangeCorners(c, d, 8, evenBytes)
	a, c = exchangeCorners(a, c, 16, evenPairs)
	b, d = exchangeCorners(b, d, 16, evenPairs)
	rows[0], rows[1], rows[2], rows[3] = uint32(a), uint32(b), uint32(c), uint32(d)
	rows[4], rows[5], rows[6], rows[7] = uint32(a>>32), uint32(b>>32), uint32(c>>32), uint32(d>>32)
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
