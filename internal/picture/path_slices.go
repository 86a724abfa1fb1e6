package picture

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// sliceViews returns a camera for each of the planes. All have one scale, and take in the points.
func sliceViews(points []r3.Vec) []camera {
	views := make([]camera, len(planes))
	pixelsPerMM := math.Inf(1)
	for i, plane := range planes {
		panel := image.Rect(0, 0, sliceSide, sliceSide).Add(image.Pt(sliceLeft, panelTop+i*(sliceSide+sliceGap)))
		views[i] = camera{right: plane.right, up: plane.up, panel: panel}.framing(points, 0.9)
		pixelsPerMM = min(pixelsPerMM, views[i].pixelsPerMM)
	}
	for i := range views {
		views[i].pixelsPerMM = pixelsPerMM
	}
	return views
}

func (f *figure) drawSlices(path []r3.Vec, through r3.Vec) {
	spacingMM := f.c.Affine.SpacingMM()
	for i, view := range f.slices {
		view = view.through(through)
		drawSlice(f.img, f.c, view, f.black, f.white)
		f.drawPathNear(path, view, 1.25*slices.Max(spacingMM[:])*view.pixelsPerMM)
		here := view.project(through)
		f.drawRing(here.X, here.Y, 5)
		f.labelSlice(view, planes[i].name)
	}
}

// drawPathNear draws the parts of the path that lie within reach pixels of a slice.
func (f *figure) drawPathNear(path []r3.Vec, view camera, reach float64) {
	for i := 1; i < len(path); i++ {
		a, b := view.project(path[i-1]), view.project(path[i])
		along := r3.Sub(b, a)
		from, to := 0.0, 1.0
		if along.Z != 0 {
			t0, t1 := (-reach-a.Z)/along.Z, (reach-a.Z)/along.Z
			from, to = max(min(t0, t1), 0), min(max(t0, t1), 1)
		} else if math.Abs(a.Z) > reach {
			continue
		}
		if from < to {
			f.line(a.X+from*along.X, a.Y+from*along.Y, a.X+to*along.X, a.Y+to*along.Y, 2.4, pathColor)
		}
	}
}
