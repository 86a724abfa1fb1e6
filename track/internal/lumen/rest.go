package lumen

import (
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
)

const (
	// A path explains the mask to marginRadii beyond the tube along it.
	marginRadii = 0.5
	// A flattened tube thins toward its edges. So a voxel may lie farther out by this many times the depth that it has lost.
	flatReach, flatReachFused = 3.0, 1.5
	// What is thinner than threadRadii is no stretch of this tube.
	threadRadii = 0.3
	// A part counts if its voxels that are neither would fill leastCore of a cube with the radius for a side.
	leastCore = 0.3
)

// A Shape is what a part of the mask looks like from the path.
type Shape int

// The shapes.
const (
	Branch Shape = iota // a tube or a tree that leaves the path and ends
	Ring                // a tube that joins the path's two ends
	Loop                // anything else: it comes back to the path or to itself, is too wide for a tube, or is out of reach
)

// A Part is a connected piece of the mask that a path leaves out.
type Part struct {
	Shape  Shape
	Share  float64 // of the mask's volume
	Leaves int     // the point of the path that it is joined to, or is nearest
}

// A survey relates the mask to a path.
type survey struct {
	*Lumen
	line    curve.Curve
	radii   []float64
	typical float64
	beyond  []float32 // how far each voxel lies outside the tube along the path, through the mask
	owners  []int32   // the point of the path that this is measured from, or -1 if none leads there
}

// Rest returns the parts of the mask that a centred line leaves out.
func (l *Lumen) Rest(line curve.Curve) (parts []Part) {
	s := l.survey(line)
	rest, voxels := &mask.Mask{Origin: l.Origin, Shape: l.Shape, Inside: make([]bool, len(l.Inside))}, 0
	for i, set := range l.Inside {
		if set {
			rest.Inside[i], voxels = float64(s.beyond[i]) > s.margin(i), voxels+1
		}
	}
	for _, part := range rest.Clusters() {
		core := 0.0
		for _, i := range part {
			if s.isCore(i) {
				core += l.voxelVolume() / math.Pow(s.scale(i), 3)
			}
		}
		if core < leastCore {
			continue
		}
		p := Part{Shape: Loop, Share: float64(len(part)) / float64(voxels)}
		if s.owners[part[0]] < 0 {
			p.Leaves, _ = line.Nearest(l.at(part[len(part)/2]))
		} else {
			p.Shape, p.Leaves = s.shapeOf(part)
		}
		parts = append(parts, p)
	}
	return parts
}

func (l *Lumen) voxelVolume() float64 { return l.spacing[0] * l.spacing[1] * l.spacing[2] }

func (l *Lumen) survey(line curve.Curve) *survey {
	s := &survey{Lumen: l, line: line}
	s.radii, s.typical = l.radii(line)
	widest := slices.Max(s.radii)
	var sources []mask.Source
	var points []int32
	for k, p := range line {
		if i := l.Index(l.Point(p).Voxel()); l.holds(p) {
			sources, points = append(sources, mask.Source{At: i, Delay: float32(widest - s.radii[k])}), append(points, int32(k))
		}
	}
	s.beyond, s.owners = l.Spread(sources, l.spacing)
	for i, source := range s.owners {
		if source >= 0 {
			s.beyond[i], s.owners[i] = s.beyond[i]-float32(widest), points[source]
		}
	}
	return s
}

// scale returns the radius that a voxel is judged by.
func (s *survey) scale(i int) float64 {
	if s.owners[i] < 0 {
		return s.typical
	}
	return max(s.radii[s.owners[i]], s.typical)
}

func (s *survey) margin(i int) float64 { return marginRadii*s.scale(i) + s.grain/2 }

// isCore reports whether a voxel is too deep and too far out to be the edge of the tube that the path follows.
func (s *survey) isCore(i int) bool {
	reach, depth := flatReach, float64(s.depth[i])
	if s.Fused {
		reach = flatReachFused
	}
	return depth >= threadRadii*s.scale(i) && float64(s.beyond[i]) > s.margin(i)+reach*max(s.scale(i)-depth, 0)
}
