package ops

import (
	_ "embed"
	"math/bits"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/spheres.ptx
var spheresPTX string

// maxRadius bounds a sphere, whose stamps grow with the cube of its radius.
const maxRadius = 32

// Spheres says what DrawSpheres draws.
type Spheres struct {
	// RadiusVox is up to 32. A voxel belongs to a sphere if its distance² is at most RadiusVox².
	RadiusVox float64
	// Region, if set, is where MaskCounts.InRegion counts.
	Region *Regions
	// OnlyInRegion leaves the voxels outside Region undrawn.
	OnlyInRegion bool
}

// DrawSpheres draws a sphere around each of the (N, L, 3) centres, clipped at the faces of the lane's case,
// and returns the mask's next version. A centre outside the case draws nothing. If a lane's pool runs out,
// what needs a new brick is left undrawn and MaskCounts.Full says so.
func DrawSpheres(m Mask, cases, centres *G.Node, s Spheres) (Mask, error) {
	next, err := constantOp("DrawSpheres", func(b *builder, in []value) value {
		lanes := in[0].Shape()[0]
		b.Expect("cases", in[1], i32, lanes)
		b.Expect("centres", in[2], i32, lanes, -1, 3)
		b.Check(0 <= s.RadiusVox && s.RadiusVox <= maxRadius, "the radius is %v, and must be from 0 to %d", s.RadiusVox, maxRadius)
		b.Check(s.Region != nil || !s.OnlyInRegion, "OnlyInRegion needs a Region")
		args := []value{in[1], in[2], b.Const(m.store.grids.table)}
		if s.Region != nil {
			_, region := s.Region.arguments(b, lanes, nil)
			b.Check(slices.Equal(s.Region.grids.shapes, m.store.grids.shapes), "the region's cases have other shapes than the mask's")
			args = append(args, region...)
		}
		return b.Call(graph.Call{Kernel: spheresKernel{m.store.layout, s.RadiusVox, s.OnlyInRegion}, State: in[:1], In: args})[0]
	}, append(m.inputs(), input{"cases", cases}, input{"centres", centres})...)
	return Mask{m.store, next}, err
}

type spheresKernel struct {
	layout       maskLayout
	radius       float64
	onlyInRegion bool
}

func (spheresKernel) RowUse() rowwise.Use {
	return rowwise.Use{In: []int{0, 1}, State: true, Heavy: true}
}

func (k spheresKernel) CPU(args graph.Args) []graph.Task {
	words, cases, centres, shapes := graph.Data[uint64](args.State[0]), ints(args.In[0]), voxels(args.In[1]), voxels(args.In[2])
	var region *boundBits
	if len(args.In) > 3 {
		region = new(bitsLayout{}.bind(args.In[3:]))
	}
	perLane, s := len(centres)/len(cases), newStamps(k.radius)
	return forEach(len(cases), perLane*10*int(s.width), func(lane int) {
		p := pen{mask: k.layout.lane(words, lane), shape: shapeOf(shapes, cases[lane]), onlyInRegion: k.onlyInRegion}
		if region != nil {
			p.region = region.volume(lane, cases[lane]).bricks
		}
		for _, centre := range centres[lane*perLane : (lane+1)*perLane] {
			if inside(centre, p.shape) {
				p.draw(s, centre)
			}
		}
	})
}

func (k spheresKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	words, cases, centres, shapes := args.State[0], args.In[0], args.In[1], args.In[2]
	mask := bitsLayout{k.layout}.onCUDA(args, []graph.CUDABuffer{shapes, words})
	var region uint64
	if len(args.In) > 3 {
		region = bitsLayout{}.onCUDA(args, args.In[3:])
	}
	lanes, s := count32(cases), newStamps(k.radius)
	return warpPerItem(spheresPTX, "draw_spheres", lanes,
		mask, region, cases, centres, lanes, countVoxels(centres)/lanes, args.Table(s.words), s.reach, s.span, k.onlyInRegion)
}

// stamps holds a sphere as words of bricks, for each of the 64 places its corner can have in a brick's plane.
type stamps struct {
	reach, width int32 // width = 2·reach + 1
	span         int32 // the bricks it can touch along an axis
	words        []uint64
}

func newStamps(radius float64) *stamps {
	s := &stamps{reach: int32(radius)}
	s.width = 2*s.reach + 1
	s.span = (s.width+6)>>3 + 1
	s.words = make([]uint64, 64*s.span*s.span*s.width)
	for i := range s.width * s.width * s.width {
		z, y, x := i/(s.width*s.width), i/s.width%s.width, i%s.width
		if dz, dy, dx := z-s.reach, y-s.reach, x-s.reach; float64(dz*dz+dy*dy+dx*dx) > radius*radius {
			continue
		}
		for place := range int32(64) {
			y, x := y+place>>3, x+place&7
			s.column(place, y>>3, x>>3)[z] |= 1 << (y&7<<3 | x&7)
		}
	}
	return s
}

// column returns the sphere's planes within the bricks that are y and x on from the brick of its corner.
func (s *stamps) column(place, y, x int32) []uint64 {
	return s.words[((place*s.span+y)*s.span+x)*s.width:][:s.width]
}

// A pen draws in one lane.
type pen struct {
	mask         laneMask
	shape        voxel
	region       []brick // or nil
	onlyInRegion bool
}

func (p *pen) draw(s *stamps, centre voxel) {
	var corner, lo, hi voxel // hi is inclusive
	for axis := range 3 {
		corner[axis] = centre[axis] - s.reach
		lo[axis], hi[axis] = max(corner[axis], 0), min(centre[axis]+s.reach, p.shape[axis]-1)
	}
	place, layer := corner[1]&7<<3|corner[2]&7, brickIndex(p.shape, 1, 0, 0)
	atEdge := hi[1] == p.shape[1]-1 || hi[2] == p.shape[2]-1
	for y := lo[1] >> 3; y <= hi[1]>>3; y++ {
		for x := lo[2] >> 3; x <= hi[2]>>3; x++ {
			planes, within := s.column(place, y-corner[1]>>3, x-corner[2]>>3)[lo[0]-corner[0]:hi[0]+1-corner[0]], ^uint64(0)
			if atEdge {
				within = rectangle(0, p.shape[1]-y<<3, 0, p.shape[2]-x<<3)
			}
			index := brickIndex(p.shape, lo[0]>>3, y, x)
			for first := int(lo[0] & 7); len(planes) > 0; first, index = 0, index+layer {
				n := min(8-first, len(planes))
				p.fill(index, first, planes[:n], within)
				planes = planes[n:]
			}
		}
	}
}

// fill draws planes into one brick, from its plane first on.
func (p *pen) fill(index, first int, planes []uint64, within uint64) {
	region, anywhere := &emptyBrick, ^uint64(0)
	if p.region != nil {
		region = &p.region[index]
	}
	if p.onlyInRegion {
		anywhere = 0
	}
	// Most bricks have been claimed by the sphere before. One is taken only for a voxel that will be set.
	if p.mask.table[index] == 0 {
		var drawn uint64
		for i, word := range planes {
			drawn |= word & (region[(first+i)&7] | anywhere)
		}
		if drawn&within == 0 {
			return
		}
	}
	target := p.mask.claim(index)
	if target == nil {
		return
	}
	var voxels, inRegion int
	for i, word := range planes {
		z := (first + i) & 7
		fresh := word & within & (region[z] | anywhere) &^ target[z]
		target[z] |= fresh
		voxels, inRegion = voxels+bits.OnesCount64(fresh), inRegion+bits.OnesCount64(fresh&region[z])
	}
	p.mask.voxels += int64(voxels)
	p.mask.inRegion += int64(inRegion)
}

// rectangle returns the bits of a brick's plane with y0 ≤ y < y1 and x0 ≤ x < x1. The ends must be positive
// and the starts below 8; beyond that, they may lie outside the brick.
func rectangle(y0, y1, x0, x1 int32) uint64 {
	row := uint64(1)<<uint(min(x1, 8)) - uint64(1)<<uint(max(x0, 0))
	rows := uint64(1)<<uint(8*min(y1, 8)) - uint64(1)<<uint(8*max(y0, 0))
	return row * everyRow & rows
}
