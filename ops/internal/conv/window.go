package conv

import "github.com/clew/clew/internal/simd"

// A layout is the shape of one sample: (C,D,H,W) if it is planar, else (D,H,W,C).
type layout struct {
	size     [3]int
	channels int
	planar   bool
}

func (l *layout) len() int { return volume(l.size) * l.channels }

// at returns the index of channel c of voxel (d, h, w). It is linear, so it also gives strides and offsets.
func (l *layout) at(d, h, w, c int) int {
	voxel := (d*l.size[1]+h)*l.size[2] + w
	if l.planar {
		return c*volume(l.size) + voxel
	}
	return voxel*l.channels + c
}

// A window is the box of a sample that one slab reads, which may reach into the padding.
type window struct {
	src layout
	// origin is the corner of the first slab's box, in the voxels of the sample.
	origin [3]int
	// depth is the number of planes in a box, and step the number from one slab's box to the next.
	depth, step int
	// copied says that boxes are read from a padded copy. Otherwise no tap leaves the sample, which is read where it lies.
	copied bool
	// view is the layout in which load presents a box.
	view layout
}

// scratch returns the number of values that load needs.
func (w *window) scratch() int {
	if w.copied {
		return w.view.len()
	}
	return 0
}

// planes returns the range of the sample's planes that lie in a slab's box.
func (w *window) planes(slab int) (first, end int) {
	corner := w.origin[0] + slab*w.step
	first = min(max(corner, 0), w.src.size[0])
	return first, min(max(corner+w.depth, first), w.src.size[0])
}

// corner returns the voxel of the sample at which load's result starts.
func (w *window) corner(slab int) [3]int {
	if !w.copied {
		return [3]int{}
	}
	return [3]int{w.origin[0] + slab*w.step, w.origin[1], w.origin[2]}
}

// load returns what holds a slab's box. The scratch must be cleared before its first use: the padding
// beside the rows is the same for every slab, and is never written.
func (w *window) load(scratch, sample []float32, slab int) []float32 {
	if !w.copied {
		return sample
	}
	corner := w.corner(slab)

	// The box meets the sample from lo to hi, in the voxels of the box.
	var lo, hi [3]int
	for a, size := range w.view.size {
		lo[a] = min(max(-corner[a], 0), size)
		hi[a] = min(max(w.src.size[a]-corner[a], lo[a]), size)
	}
	box := simd.Box{
		Size:      [3]int{hi[0] - lo[0], hi[1] - lo[1], w.src.at(0, 0, hi[2]-lo[2], 0)},
		DstStride: [2]int{w.view.at(1, 0, 0, 0), w.view.at(0, 1, 0, 0)},
		SrcStride: [2]int{w.src.at(1, 0, 0, 0), w.src.at(0, 1, 0, 0)},
	}
	volumes := 1
	if w.src.planar {
		volumes = w.src.channels
	}
	for c := range volumes {
		clear(scratch[w.view.at(0, 0, 0, c):w.view.at(lo[0], 0, 0, c)])
		clear(scratch[w.view.at(hi[0], 0, 0, c):w.view.at(w.view.size[0], 0, 0, c)])
		if volume(box.Size) > 0 {
			from := w.src.at(corner[0]+lo[0], corner[1]+lo[1], corner[2]+lo[2], c)
			simd.CopyBox(scratch[w.view.at(lo[0], lo[1], lo[2], c):], sample[from:], &box, 1, 0)
		}
	}
	return scratch
}
