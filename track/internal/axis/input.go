package axis

import (
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

// Inputs is the number of channels that the network takes: the image, its fine detail, and the mask.
const Inputs = 3

// An Input is those channels for a grid of cubic voxels.
type Input struct {
	Shape    volume.Shape
	Channels [Inputs][]float32
}

// NewInput takes an image and a mask in 0..1.
func NewInput(shape volume.Shape, image, mask []float32) *Input {
	// A wall differs from fluid by a tenth of the window, or less, and from gas or contrast by most of it.
	const softTissue, detailVox, detailGain = 0.4, 1.5, 12
	level, detail := make([]float32, len(image)), filter.Smooth(image, shape, [3]float64{detailVox, detailVox, detailVox})
	for i, x := range image {
		d := detailGain * (x - detail[i])
		level[i], detail[i] = 3*(x-softTissue), 2*d/(1+max(d, -d))
	}
	return &Input{shape, [Inputs][]float32{level, detail, mask}}
}

// A Window is a box of a grid, seen through a symmetry of the cube.
type Window struct {
	Shape  volume.Shape // as it is seen
	Origin volume.Voxel // the box's first voxel in the grid
	Axes   [3]int       // the grid's, along which each of its own lies
	Flips  [3]bool
}

// At returns the voxel of the grid that is seen at v.
func (w *Window) At(v volume.Voxel) volume.Voxel {
	at := w.Origin
	for own, axis := range w.Axes {
		if w.Flips[own] {
			v[own] = w.Shape[own] - 1 - v[own]
		}
		at[axis] += v[own]
	}
	return at
}

// Cut sets dst, which is (Inputs, w.Shape), with zeros beyond the grid.
func (in *Input) Cut(dst []float32, w Window) {
	clear(dst)
	n, i := w.Shape.Len(), 0
	for z := range w.Shape[0] {
		for y := range w.Shape[1] {
			for x := range w.Shape[2] {
				if at := w.At(volume.Voxel{z, y, x}); in.Shape.Contains(at) {
					from := in.Shape.Index(at)
					for c, channel := range in.Channels {
						dst[c*n+i] = channel[from]
					}
				}
				i++
			}
		}
	}
}

// InCell returns the k-th voxel of a cell.
func InCell(cell volume.Voxel, k int) volume.Voxel {
	return volume.Voxel{2*cell[0] + k>>2, 2*cell[1] + k>>1&1, 2*cell[2] + k&1}
}

// Cells returns a shape counted in cells.
func Cells(shape volume.Shape) volume.Shape {
	return volume.Shape{shape[0] / 2, shape[1] / 2, shape[2] / 2}
}
