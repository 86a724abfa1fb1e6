package ops

import G "gorgonia.org/gorgonia"

// A Window is a box of voxels around each lane's centre. Element i of a patch is the voxel at offset
// i - Size/2 from the centre, that offset first going through the lane's symmetry as in Orient.
type Window struct {
	Size       [3]int  // in voxels, as (z, y, x)
	Cases      *G.Node // (N) int32
	Centres    *G.Node // (N, 3) int32 voxels
	Symmetries *G.Node // (N) int32, or nil for none
}

// windowNodes is how many inputs a window gives an op.
const windowNodes = 3

func (w Window) inputs() []input {
	symmetries := w.Symmetries
	if symmetries == nil {
		symmetries = G.NewConstant(int32(0))
	}
	return []input{{"Cases", w.Cases}, {"Centres", w.Centres}, {"Symmetries", symmetries}}
}

// arguments checks the values of the window's nodes, and returns them as a kernel takes them.
func (w Window) arguments(b *builder, in []value) (lanes int, args []value) {
	const longest = 512
	for _, n := range w.Size {
		b.Check(0 < n && n <= longest, "the patch size is %v: each axis must be from 1 to %d", w.Size, longest)
	}
	lanes = b.Expect("Cases", in[0], i32, -1)[0]
	b.Expect("Centres", in[1], i32, lanes, 3)
	if w.Symmetries != nil {
		b.Expect("Symmetries", in[2], i32, lanes)
	}
	return lanes, []value{in[0], in[1], b.Broadcast(in[2], lanes)}
}

// A clipped is the part of a patch that lies inside the volume.
type clipped struct {
	first, size [3]int // in the patch
	origin      voxel  // the voxel of the volume at first
}

func clip(size [3]int, centre voxel, s *symmetry, shape voxel) (c clipped) {
	for a, axis := range s.axis {
		// The offsets from -below to above-1 are inside.
		half, sign := size[a]/2, int(s.sign[a])
		below, above := int(centre[axis]), int(shape[axis])-int(centre[axis])
		if sign < 0 {
			below, above = above-1, below+1
		}
		c.first[a] = max(half-below, 0)
		c.size[a] = min(half+above, size[a]) - c.first[a]
		c.origin[axis] = centre[axis] + int32(sign*(c.first[a]-half))
	}
	return c
}

func (c *clipped) empty() bool { return min(c.size[0], c.size[1], c.size[2]) <= 0 }
