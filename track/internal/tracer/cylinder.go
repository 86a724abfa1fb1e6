package tracer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

// An image is a case's, with the sides of its voxels.
type image struct {
	*volume.Case
	spacing [3]float64
	voxelMM float64 // the finest side
}

func (im *image) point(p r3.Vec) volume.Point {
	return volume.Point{p.X / im.spacing[0], p.Y / im.spacing[1], p.Z / im.spacing[2]}
}

func (im *image) contains(p r3.Vec) bool { return im.Shape.Contains(im.point(p).Voxel()) }

// at continues the image beyond its faces, so that they are no wall.
func (im *image) at(p r3.Vec) float64 {
	q := im.point(p)
	for axis, n := range im.Shape {
		q[axis] = min(max(q[axis], 0), float64(n-1))
	}
	return filter.Interpolate(im.Image, im.Shape, q)
}

type cylinder struct {
	centre, heading r3.Vec
	radius          float64
}

const rays, sections = 12, 3

// A ray holds the image at two distances from an axis that are inside the cylinder, and at two outside.
type ray [4]float64

// rayRadii are those distances, and sectionRadii is the one between sections.
var rayRadii = ray{0.35, 0.75, 1.2, 1.55}

const sectionRadii = 0.6

type samples [sections * rays]ray

func (im *image) sample(c cylinder) (s samples) {
	for i, out := range ring(c.heading, rays, 1) {
		for section := range sections {
			middle := r3.Add(c.centre, r3.Scale(float64(section-sections/2)*sectionRadii*c.radius, c.heading))
			for j, radii := range rayRadii {
				s[section*rays+i][j] = im.at(r3.Add(middle, r3.Scale(radii*c.radius, out)))
			}
		}
	}
	return s
}

// ring returns n vectors of one length, spread evenly across a heading.
func ring(heading r3.Vec, n int, length float64) []r3.Vec {
	u, v := curve.Across(heading)
	all := make([]r3.Vec, n)
	for i := range all {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		all[i] = r3.Add(r3.Scale(length*cos, u), r3.Scale(length*sin, v))
	}
	return all
}

// levels are the image's values in a tube and round it.
type levels struct{ inside, outside float64 }

func (l levels) contrast() float64 { return l.inside - l.outside }

// levels returns the medians.
func (s *samples) levels() levels {
	median := func(first int) float64 {
		var values [2 * len(s)]float64
		for i, r := range s {
			copy(values[2*i:], r[first:first+2])
		}
		slices.Sort(values[:])
		return (values[len(s)-1] + values[len(s)]) / 2
	}
	return levels{median(0), median(2)}
}

// fit is 1 for a tube with those levels, which must differ, and about 0 for no tube. A thin wall counts as the outside, whatever
// lies behind it, and what far outshines the lumen is no part of it.
func (s *samples) fit(l levels) (fit float64) {
	for _, r := range s {
		var lumen ray
		for j, value := range r {
			share := (value - l.outside) / l.contrast()
			if lumen[j] = min(max((share-0.2)/0.6, 0), 1); j < 2 {
				lumen[j] -= min(max(share-1.6, 0), 1)
			}
		}
		fit += (lumen[0] + lumen[1] - lumen[2] - min(lumen[2], lumen[3])) / 2
	}
	return fit / float64(len(s))
}
