package track

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// A straightened view has at most so many voxels, and along any side as many as NIfTI allows.
const mostStraightVoxels, mostStraightSide = 1 << 26, math.MaxInt16

// Straighten resamples a scan in planes at right angles to a path, which do not twist about it. The view's x and y run across
// the tube and are 0 on the path, and its z is the distance along the path, all in true millimetres. Voxels are as fine as the
// scan's finest and at most 1 mm, unless that would make over 2²⁶. Beyond the scan they have the least value in the view.
//
// The scan may be a case's own, from volume.Case.Scan. [Profile.WidthMM] gives a width that suits the tube.
func Straighten(ctx context.Context, scan *volume.Volume, path []volume.World, widthMM float64) (*volume.Volume, error) {
	if err := scan.Validate(); err != nil {
		return nil, fmt.Errorf("the scan cannot be straightened: %w", err)
	}
	const longestMM = 1e6
	lengthMM := curve.Of(path).Length()
	if !(0 < lengthMM && lengthMM < longestMM && 0 < widthMM && widthMM < longestMM) {
		return nil, errors.New("a straightened view needs a path with a length, and a width")
	}
	spacing := scan.Affine.SpacingMM()
	stepMM := max(min(slices.Min(spacing[:]), 1), math.Cbrt(lengthMM*widthMM*widthMM/mostStraightVoxels), 1.05*max(lengthMM, widthMM)/mostStraightSide)
	line, half := curve.Of(path).Splined(stepMM), int(widthMM/2/stepMM)
	if len(line) < 2 {
		line = curve.Of(path).Resampled(stepMM)
	}
	view := &volume.Volume{Shape: volume.Shape{len(line), 2*half + 1, 2*half + 1}}
	corner := -float64(half) * stepMM
	view.Affine = volume.Affine{{stepMM, 0, 0, corner}, {0, stepMM, 0, corner}, {0, 0, lengthMM / float64(len(line)-1), 0}, {3: 1}}
	if err := memory.CheckFits(4 * view.Shape.Len()); err != nil {
		return nil, fmt.Errorf("there is no room for the straightened view: %w", err)
	}
	view.Data = make([]float32, view.Shape.Len())

	// Tangents over a few millimetres keep the planes from fanning at every kink.
	frames, beyond := line.Frames(int(math.Ceil(widthMM/16/stepMM))), float32(math.Inf(1))
	inScan := func(p r3.Vec) r3.Vec { return curve.Vec(scan.Affine.ToVoxel(curve.World(p))) }
	parallel.Ranges(len(line), func(lo, hi int) {
		for z := lo; z < hi && ctx.Err() == nil; z++ {
			centre := inScan(line[z])
			alongX, alongY := r3.Sub(inScan(r3.Add(line[z], r3.Scale(stepMM, frames[z].U))), centre), r3.Sub(inScan(r3.Add(line[z], r3.Scale(stepMM, frames[z].V))), centre)
			i := view.Shape.Index(volume.Voxel{z})
			for y := -half; y <= half; y++ {
				for x := -half; x <= half; x, i = x+1, i+1 {
					at := volume.Point(curve.World(r3.Add(centre, r3.Add(r3.Scale(float64(x), alongX), r3.Scale(float64(y), alongY)))))
					if view.Data[i] = beyond; scan.Shape.Contains(at.Voxel()) {
						view.Data[i] = float32(filter.InterpolateWithin(scan.Data, scan.Shape, at))
					}
				}
			}
		}
	})
	least := slices.Min(view.Data)
	if least == beyond {
		return nil, errors.New("the path misses the scan; it must be of this scan, in RAS millimetres")
	}
	for i, value := range view.Data {
		if value == beyond {
			view.Data[i] = least
		}
	}
	return view, ctx.Err()
}

// WidthMM returns the width of a straightened view that shows all of the tube and what touches it. With no profile it is 60.
func (p *Profile) WidthMM() float64 {
	if p == nil || p.Measures().Widest == nil {
		return 60
	}
	m := p.Measures()
	return max(5*m.MedianRadiusMM, 3*m.Widest.RadiusMM, 30)
}
