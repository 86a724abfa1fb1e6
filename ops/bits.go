package ops

import (
	"fmt"

	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
)

// A brick holds one bit for each voxel of an 8³ cube, in one cache line: word z, bit 8y + x.
type brick = [8]uint64

// everyRow is column 0 of a brick's plane.
const everyRow = 0x0101010101010101

func bricksAlong(voxels int32) int { return int(voxels+7) >> 3 }

func brickCount(s [3]int) int {
	return bricksAlong(int32(s[0])) * bricksAlong(int32(s[1])) * bricksAlong(int32(s[2]))
}

// brickIndex numbers the bricks of a volume in C order. Its coordinates count bricks.
func brickIndex(shape voxel, z, y, x int32) int {
	return (int(z)*bricksAlong(shape[1])+int(y))*bricksAlong(shape[2]) + int(x)
}

// Bits is a source of binary volumes: *Regions, which has one for each case, or Mask, which has one for each lane.
type Bits interface {
	// inputs returns those that an op reading the source must have.
	inputs() []input
	// arguments returns what a kernel needs to read the source, given the values of those inputs.
	arguments(b *builder, lanes int, in []value) (bitsLayout, []value)
}

// isNil reports whether there is no source to call a method on. A *Mask is Bits too.
func isNil(source Bits) bool { return source == nil || source == (*Mask)(nil) }

// A bitsLayout tells a kernel how to read a source. It is zero for Regions.
type bitsLayout struct{ mask maskLayout }

// Regions holds one binary volume for each of several cases, at a bit a voxel.
type Regions struct {
	grids  grids
	starts *tensor.Dense // int64: each case's first brick
	bricks *tensor.Dense // int64 words
}

// NewRegions packs a C-ordered array for each shape.
func NewRegions(shapes [][3]int, data [][]bool) (*Regions, error) {
	g, err := gridsFor(shapes, data)
	if err != nil {
		return nil, fmt.Errorf("NewRegions: %w", err)
	}
	starts, total := make([]int64, len(shapes)), 0
	for i, s := range shapes {
		starts[i] = int64(total)
		total += brickCount(s)
	}

	bricks := memory.Dense[brick](total)
	for i, s := range shapes {
		shape, own := voxel{int32(s[0]), int32(s[1]), int32(s[2])}, bricks[starts[i]:]
		for row := range s[0] * s[1] {
			z, y := int32(row/s[1]), int32(row%s[1])
			first := brickIndex(shape, z>>3, y>>3, 0)
			for x, set := range data[i][row*s[2] : (row+1)*s[2]] {
				if set {
					own[first+x>>3][z&7] |= 1 << (int(y&7)<<3 | x&7)
				}
			}
		}
	}
	return &Regions{
		grids:  g,
		starts: tensor.New(tensor.WithShape(len(starts)), tensor.WithBacking(starts)),
		bricks: tensor.New(tensor.WithShape(8*total), tensor.WithBacking(memory.As[int64](bricks))),
	}, nil
}

func (r *Regions) inputs() []input { return nil }

func (r *Regions) arguments(b *builder, _ int, _ []value) (bitsLayout, []value) {
	b.Check(r != nil && r.bricks != nil, "the regions were not made by NewRegions")
	return bitsLayout{}, []value{b.Const(r.grids.table), b.Const(r.bricks), b.Const(r.starts)}
}

// boundBits is a source inside a kernel.
type boundBits struct {
	shapes []voxel
	layout maskLayout
	words  []uint64
	starts []int64 // for Regions only
}

func (l bitsLayout) bind(buffers []graph.Buffer) boundBits {
	bound := boundBits{shapes: voxels(buffers[0]), layout: l.mask, words: graph.Data[uint64](buffers[1])}
	if l == (bitsLayout{}) {
		bound.starts = graph.Data[int64](buffers[2])
	}
	return bound
}

// byRow lists the inputs that a kernel reads by row, if it reads the first n so, and the source's come next.
func (l bitsLayout) byRow(n int) (in []int) {
	for i := range n {
		in = append(in, i)
	}
	if l != (bitsLayout{}) {
		in = append(in, n+1) // a mask's words
	}
	return in
}

// onCUDA is bind for a CUDA kernel. It returns the address of a Bits, as in bits.cuh.
func (l bitsLayout) onCUDA(args graph.CUDAArgs, buffers []graph.CUDABuffer) uint64 {
	shapes, words := buffers[0], buffers[1]
	var starts graph.CUDABuffer
	if l == (bitsLayout{}) {
		starts = buffers[2]
	}
	return args.Table(append(graph.Slots(shapes, countVoxels(shapes), starts), l.mask.onCUDA(words)...))
}

// A bitVolume is the binary volume of one lane.
type bitVolume struct {
	shape  voxel
	table  []uint16 // nil if every brick is stored, in order
	bricks []brick
}

func (b *boundBits) volume(lane int, index int32) bitVolume {
	v := bitVolume{shape: shapeOf(b.shapes, index)}
	if b.starts == nil {
		m := b.layout.lane(b.words, lane)
		v.table, v.bricks = m.table, m.pool
	} else if v.shape[0] > 0 {
		v.bricks = memory.As[brick](b.words)[b.starts[index]:]
	}
	return v
}

// brick returns the brick that has a brickIndex, or nil if it is known to be empty.
func (v *bitVolume) brick(i int) *brick {
	if v.table == nil {
		return &v.bricks[i]
	}
	if slot := v.table[i]; slot > 0 {
		return &v.bricks[slot-1]
	}
	return nil
}

func (v *bitVolume) at(p voxel) bool {
	if !inside(p, v.shape) {
		return false
	}
	b := v.brick(brickIndex(v.shape, p[0]>>3, p[1]>>3, p[2]>>3))
	return b != nil && b[p[0]&7]>>(p[1]&7<<3|p[2]&7)&1 != 0
}
