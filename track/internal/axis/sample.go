package axis

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

// Positions and directions are vectors whose X, Y and Z are the grid's first, second and third axes.

// ClosenessAt is 0 beyond the grid.
func (f *Field) ClosenessAt(p r3.Vec) float64 {
	return filter.Interpolate(f.Closeness, f.Shape, volume.Point{p.X, p.Y, p.Z})
}

func (f *Field) ofCells(values []float32, p r3.Vec) float64 {
	return filter.Interpolate(values, Cells(f.Shape), volume.Point{p.X/2 - 0.25, p.Y/2 - 0.25, p.Z/2 - 0.25})
}

// RadiusAt returns the tube's radius in voxels. It means something only near an axis, as does HeadingAt.
func (f *Field) RadiusAt(p r3.Vec) float64 {
	return TypicalRadiusVox * math.Exp(f.ofCells(f.LogRadii, p))
}

// A Heading is the mean of t tᵀ over the tangents that a tube may have.
type Heading [len(HeadingAxes)]float64

// HeadingAt interpolates.
func (f *Field) HeadingAt(p r3.Vec) (h Heading) {
	for k, values := range f.Headings {
		h[k] = f.ofCells(values, p)
	}
	return h
}

func (h Heading) times(v r3.Vec) r3.Vec {
	return r3.Vec{X: h[0]*v.X + h[3]*v.Y + h[4]*v.Z, Y: h[3]*v.X + h[1]*v.Y + h[5]*v.Z, Z: h[4]*v.X + h[5]*v.Y + h[2]*v.Z}
}

// Agreement returns the expected square of the cosine between the tube and a unit vector.
func (h Heading) Agreement(direction r3.Vec) float64 { return r3.Dot(direction, h.times(direction)) }

// Likeliest returns the unit vector that agrees best, with either sign.
func (h Heading) Likeliest() r3.Vec {
	v := r3.Vec{X: 1}
	for _, other := range []r3.Vec{{Y: 1}, {Z: 1}} {
		if h.Agreement(other) > h.Agreement(v) {
			v = other
		}
	}
	for range 16 { // power iteration
		if next := h.times(v); r3.Norm(next) > 0 {
			v = r3.Unit(next)
		}
	}
	return v
}
