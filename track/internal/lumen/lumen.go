package lumen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// wallLevel is the value from which a wall map shows a wall. A prepared one is about 0.6 there, and 0 in the lumen.
const wallLevel = 0.4

// A Lumen is a case's mask with its measures. Its methods may be called at the same time.
type Lumen struct {
	*mask.Mask
	// Fused says that loops may have merged in the mask, so that its outline is not the only wall.
	Fused bool
	// UnitMM is the unit of length.
	UnitMM float64

	c       *volume.Case
	spacing [3]float64
	grain   float64    // the longest side of a voxel, of the case or of the mask that it was made from
	share   []float32  // the mask, blurred so that its outline at 0.5 is smooth
	room    *mask.Mask // where a path may run
	depth   []float32  // to the nearest voxel outside
}

// New measures the mask of a valid case, whose image and wall map are in 0..1.
func New(c *volume.Case) *Lumen { return measure(c, mask.Crop(c.Shape, c.Seg)) }

func measure(c *volume.Case, m *mask.Mask) *Lumen {
	l := &Lumen{Mask: m, c: c, spacing: c.Affine.SpacingMM()}
	l.UnitMM = slices.Min(l.spacing[:])
	for axis := range l.spacing {
		l.spacing[axis] /= l.UnitMM
	}
	l.grain = max(slices.Max(l.spacing[:]), min(c.MaskVoxelMM/l.UnitMM, float64(slices.Max(m.Shape[:]))))
	l.depth = m.Depth(l.spacing)
	const blurVox = 0.5 // any more would erase a tube of one voxel
	l.share = filter.Smooth(mask.Floats(m.Inside), m.Shape, [3]float64{blurVox, blurVox, blurVox})
	l.room = l.widened()
	return l
}

// widened returns the mask with the corners of its steps rounded out, if those are a coarser grid's. A smooth line does not fit
// inside the staircase of a tube that was one voxel thick.
func (l *Lumen) widened() *mask.Mask {
	const grains = 0.3 // under a half, so that no gap closes
	if grains*l.grain < slices.Max(l.spacing[:]) {
		return l.Mask
	}
	room := &mask.Mask{Origin: l.Origin, Shape: l.Shape, Inside: make([]bool, len(l.Inside))}
	for i, set := range l.Inside {
		room.Inside[i] = !set
	}
	for i, away := range room.Depth(l.spacing) {
		room.Inside[i] = float64(away) <= grains*l.grain
	}
	return room
}

// Curve converts from the case's voxels.
func (l *Lumen) Curve(points ...volume.Point) curve.Curve {
	line := make(curve.Curve, len(points))
	for i, p := range points {
		line[i] = r3.Vec{X: p[0] * l.spacing[0], Y: p[1] * l.spacing[1], Z: p[2] * l.spacing[2]}
	}
	return line
}

// Point converts to the case's voxels.
func (l *Lumen) Point(p r3.Vec) volume.Point {
	return volume.Point{p.X / l.spacing[0], p.Y / l.spacing[1], p.Z / l.spacing[2]}
}

// Points converts a line.
func (l *Lumen) Points(line curve.Curve) (points []volume.Point) {
	for _, p := range line {
		points = append(points, l.Point(p))
	}
	return points
}

// at returns the position of a voxel of the box.
func (l *Lumen) at(i int) r3.Vec { return l.Curve(l.Voxel(i).Point())[0] }

// sample interpolates an array that has the box's shape.
func (l *Lumen) sample(values []float32, p r3.Vec) float64 {
	v := l.Point(p)
	return filter.Interpolate(values, l.Shape, volume.Point{v[0] - float64(l.Origin[0]), v[1] - float64(l.Origin[1]), v[2] - float64(l.Origin[2])})
}

func (l *Lumen) wallAt(p r3.Vec) float64 { return filter.Interpolate(l.c.Wall, l.c.Shape, l.Point(p)) }

func (l *Lumen) holds(p r3.Vec) bool { return l.Has(l.Point(p).Voxel()) }

// holdsLine reports whether every voxel that a line passes through has room for a path.
func (l *Lumen) holdsLine(from, to r3.Vec) bool {
	if i := l.Index(l.Point(from).Voxel()); i >= 0 && float64(l.depth[i]) > curve.Distance(from, to)+2*slices.Max(l.spacing[:]) {
		return true
	}
	a, b := l.Point(from), l.Point(to)
	cuts := append(make([]float64, 0, 16), 0, 1) // where the line crosses a face between voxels
	for axis := range a {
		low, high := min(a[axis], b[axis]), max(a[axis], b[axis])
		for face := math.Floor(low+0.5) + 0.5; face < high; face++ {
			cuts = append(cuts, (face-a[axis])/(b[axis]-a[axis]))
		}
	}
	slices.Sort(cuts)
	for i := range len(cuts) - 1 {
		if cuts[i+1]-cuts[i] > 1e-12 && !l.room.Has(l.Point(curve.Between(from, to, (cuts[i]+cuts[i+1])/2)).Voxel()) {
			return false
		}
	}
	return true
}

// radii returns the tube's radius at each point of a line, and its median. Fused loops are deeper than either is wide, so
// there a radius is held near the median.
func (l *Lumen) radii(line curve.Curve) (radii []float64, typical float64) {
	const fusedSwell = 1.3
	for _, p := range line {
		radii = append(radii, max(l.sample(l.depth, p), 1))
	}
	typical = median(radii)
	for i := range radii {
		if l.Fused {
			radii[i] = min(radii[i], fusedSwell*typical)
		}
	}
	return radii, typical
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Radius returns the median radius of the tube along a line.
func (l *Lumen) Radius(line curve.Curve) float64 {
	_, typical := l.radii(line)
	return typical
}

// BulkRadius returns the radius of a cylinder whose mean depth is the mask's.
func (l *Lumen) BulkRadius() float64 {
	sum := 0.0
	for _, depth := range l.depth {
		sum += max(float64(depth)-0.5, 0)
	}
	return 3 * sum / float64(l.Count())
}

// Holds reports whether most of a line lies in the mask.
func (l *Lumen) Holds(line curve.Curve) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(line), l.holds)) < len(line)
}

// AsFused returns the same mask, to be taken as one in which loops have merged.
func (l *Lumen) AsFused() *Lumen {
	fused := *l
	fused.Fused = true
	return &fused
}
