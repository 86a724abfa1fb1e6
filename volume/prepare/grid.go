package prepare

import (
	"fmt"
	"math"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
)

const (
	// A case covers its whole scan unless that takes more voxels than roomyVoxels.
	roomyVoxels = 1 << 25
	// cropMarginVox is what a cropped case keeps around its tube: room for the largest patch.
	cropMarginVox = 32
	// maxCaseVoxels is 4.6 GB of arrays.
	maxCaseVoxels = 1 << 28
)

// A grid has cubic voxels along the axes of a scan.
type grid struct {
	shape  volume.Shape
	affine volume.Affine
	origin volume.Point // the first voxel, in the scan's voxels
	step   [3]float64   // in the scan's voxels
}

// wholeGrid returns the grid that covers a scan, which may be too large to fill.
func wholeGrid(scan *volume.Volume, spacingMM float64) (g grid, err error) {
	for axis, scanMM := range scan.Affine.SpacingMM() {
		g.step[axis] = spacingMM / scanMM
		n := max(math.Round(float64(scan.Shape[axis])/g.step[axis]), 1)
		if n > maxCaseVoxels {
			return g, errTooFine(spacingMM)
		}
		if g.step[axis] > 2*float64(max(scan.Shape[0], scan.Shape[1], scan.Shape[2])) {
			return g, fmt.Errorf("a spacing of %g mm is larger than the whole scan", spacingMM)
		}
		// Centring makes the grid the same whichever way the file's axes run.
		g.shape[axis], g.origin[axis] = int(n), (float64(scan.Shape[axis]-1)-(n-1)*g.step[axis])/2
	}
	g.affine = rescale(scan.Affine, g.origin, g.step)
	return g, nil
}

// caseGrid returns the grid of a case, and whether it had to be cropped to the tube.
func caseGrid(scan *volume.Volume, t *tube, spacingMM float64) (g grid, cropped bool, err error) {
	if g, err = wholeGrid(scan, spacingMM); err != nil {
		return g, false, err
	}
	if cropped = g.voxels() > roomyVoxels; cropped {
		lo, hi := t.bounds(g)
		g, _ = g.part(lo, hi, cropMarginVox)
	}
	if g.voxels() > maxCaseVoxels {
		return g, false, errTooFine(spacingMM)
	}
	return g, cropped, nil
}

func errTooFine(spacingMM float64) error {
	return fmt.Errorf("at a spacing of %g mm the case would exceed the limit of %d voxels; use a larger spacing", spacingMM, maxCaseVoxels)
}

// voxels is shape.Len without overflow.
func (g grid) voxels() float64 {
	return float64(g.shape[0]) * float64(g.shape[1]) * float64(g.shape[2])
}

// part returns the part of the grid within margin of the box from lo to hi, and that part's first voxel.
func (g grid) part(lo, hi volume.Voxel, margin int) (grid, volume.Voxel) {
	for axis := range lo {
		lo[axis] = max(lo[axis]-margin, 0)
		g.shape[axis] = min(hi[axis]+margin+1, g.shape[axis]) - lo[axis]
		g.origin[axis] += float64(lo[axis]) * g.step[axis]
	}
	g.affine = rescale(g.affine, lo.Point(), [3]float64{1, 1, 1})
	return g, lo
}

// nearest returns the grid's voxel that is nearest to w, even if w is outside it.
func (g grid) nearest(w volume.World) volume.Voxel {
	p := g.affine.ToVoxel(w)
	for axis := range p {
		p[axis] = min(max(p[axis], 0), float64(g.shape[axis]-1))
	}
	return p.Voxel()
}

// image returns the scan on this grid, in 0..1. Windowing first keeps air and bone from bleeding into the tube.
func (g grid) image(scan *volume.Volume, window [2]float64) []float32 {
	image := filter.ResampleToned(scan.Data, wallmap.Window(window), scan.Shape, g.shape, g.origin, g.step)
	wallmap.Rescale(image, image, [2]float64{0, 1}) // rounding can overshoot
	return image
}
