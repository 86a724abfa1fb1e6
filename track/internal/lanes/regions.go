package lanes

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// MaxIncluded is the most regions that a streamline can be required to pass, since each has a bit of its marks.
const MaxIncluded = 31

// excluded is the mark of every region that drops a streamline.
const excluded = 1 << MaxIncluded

// A region is a mask on its own grid.
type region struct {
	first   int64         // its place among the bits
	toVoxel [3][4]float32 // from the lanes' voxels, as (z, y, x, 1), to its own plus a half
	shape   [3]int32
	mark    uint32
	_       [2]uint32
}

// Regions are the masks that a streamline must have a point in, and must not. The zero value is none.
type Regions struct {
	table, bits *tensor.Dense
	wanted      uint32 // the marks of a streamline that is kept
}

// NewRegions takes valid masks, whose voxels over 0 count. The affine is that of the lanes' image.
func NewRegions(affine volume.Affine, include, exclude []*volume.Volume) (r Regions) {
	var table []region
	var bits []int32
	for i, m := range append(include[:len(include):len(include)], exclude...) {
		g := region{first: 32 * int64(len(bits)), mark: excluded}
		if i < len(include) {
			g.mark = 1 << i
			r.wanted |= g.mark
		}
		origin := m.Affine.ToVoxel(affine.ToWorld(volume.Point{}))
		for from := range 3 {
			var unit volume.Point
			unit[from] = 1
			for axis, x := range m.Affine.ToVoxel(affine.ToWorld(unit)) {
				g.toVoxel[axis][from], g.toVoxel[axis][3], g.shape[axis] = float32(x-origin[axis]), float32(origin[axis]+0.5), int32(m.Shape[axis])
			}
		}
		own := make([]int32, (len(m.Data)+31)/32)
		for k, value := range m.Data {
			if value > 0 {
				own[k/32] |= 1 << (k % 32)
			}
		}
		table, bits = append(table, g), append(bits, own...)
	}
	if len(table) > 0 {
		r.table, r.bits = tensorOf[region](len(table)), tensor.New(tensor.WithShape(len(bits)), tensor.WithBacking(bits))
		copy(memory.As[region](r.table.Int32s()), table)
	}
	return r
}

// marksAt returns those of the regions that hold a point. The conversions forbid fused multiply-adds.
func marksAt(regions []region, bits []uint32, p *[3]float32) (marks uint32) {
	for i := range regions {
		g := &regions[i]
		at, inside := int64(0), true
		for axis, a := range &g.toVoxel {
			x := float32(a[0]*p[0]) + float32(a[1]*p[1]) + float32(a[2]*p[2]) + a[3]
			if inside = x >= 0 && x < float32(g.shape[axis]); !inside {
				break
			}
			at = at*int64(g.shape[axis]) + int64(x)
		}
		if at += g.first; inside && bits[at/32]>>(at%32)&1 != 0 {
			marks |= g.mark
		}
	}
	return marks
}
