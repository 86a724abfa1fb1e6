package prepare

import (
	"github.com/clew/clew/internal/imaging/mask"
)

const (
	// A run of blank slices is filled if it is within either of these.
	mostBlankSlices, mostBlankMM = 3, 12
	// flatCut is the least area of the slice beside a blank one, as a share of the two behind it. The side of a tube has less.
	flatCut = 0.7
)

// fillBlankSlices interpolates the mask across short runs of blank slices. A coil crosses such a run many times, and
// each crossing is judged by itself.
func (m *mender) fillBlankSlices() {
	var areas [3][]int
	for axis, n := range m.Shape {
		areas[axis] = make([]int, n+2) // so that two slices lie behind the last
	}
	for i, set := range m.Inside {
		if set {
			for axis, at := range m.Shape.Voxel(i) {
				areas[axis][at]++
			}
		}
	}
	for axis, area := range areas {
		cutFlat := func(at, back int) bool {
			return float64(area[at]) >= flatCut*float64(max(area[at+back], area[max(at+2*back, 0)]))
		}
		before := 0
		for after, voxels := range area {
			if voxels == 0 {
				continue
			}
			blank := after - before - 1
			isShort := blank <= mostBlankSlices || float64(blank)*m.affine.SpacingMM()[axis] <= mostBlankMM
			if before > 0 && blank > 0 && isShort && cutFlat(before, -1) && cutFlat(after, 1) {
				for _, g := range m.crossings(axis, before, after) {
					m.bridgeIfShown(g)
				}
			}
			before = after
		}
	}
}

// crossings returns the separate parts of what lies between two slices, as their outlines blend from one to the other.
func (m *mender) crossings(axis, before, after int) []gap {
	slab := &mask.Mask{Origin: m.Origin, Shape: m.Shape}
	slab.Origin[axis], slab.Shape[axis] = m.Origin[axis]+before, after-before+1
	slab.Inside = make([]bool, slab.Shape.Len())
	plane := m.Shape
	plane[axis] = 1
	sides := [2][]float32{m.signedDepth(axis, before), m.signedDepth(axis, after)}
	depths := make([]float32, len(slab.Inside))
	for i := range depths {
		v := slab.Shape.Voxel(i)
		layer := v[axis]
		v[axis] = 0
		t := float32(layer) / float32(after-before)
		depths[i] = (1-t)*sides[0][plane.Index(v)] + t*sides[1][plane.Index(v)]
		slab.Inside[i] = depths[i] > 0 && 0 < t && t < 1
	}

	labels, sizes := slab.Pieces()
	gaps, radii := make([]gap, len(sizes)), make([]float32, len(sizes))
	for i, label := range labels {
		if label > 0 {
			radii[label-1] = max(radii[label-1], depths[i])
		}
	}
	// The tube's surroundings are what lies within this of it, in the slices on either side.
	var around []int
	nearMM := float32(3 * m.voxelMM())
	for i, depth := range depths {
		if layer := slab.Shape.Voxel(i)[axis]; (layer == 0 || layer == after-before) && -nearMM <= depth && depth < 0 {
			around = append(around, m.Index(slab.Voxel(i)))
		}
	}
	for i, label := range labels {
		if label == 0 {
			continue
		}
		g, v := &gaps[label-1], slab.Voxel(i)
		if g.layers == nil {
			*g = gap{layers: map[int][]int{}, around: around, lengthMM: float64(after-before-1) * m.affine.SpacingMM()[axis]}
		}
		if g.voxels = append(g.voxels, m.Index(v)); depths[i] < coreShare*radii[label-1] {
			continue
		}
		g.layers[v[axis]] = append(g.layers[v[axis]], m.Index(v))
		for _, side := range []int{before, after} {
			if v[axis] = m.Origin[axis] + side; m.Has(v) {
				g.lumen = append(g.lumen, m.Index(v))
			}
		}
	}
	return gaps
}

// signedDepth returns the distance within one slice to the mask's outline, in millimetres, negative outside it.
func (m *mender) signedDepth(axis, slice int) []float32 {
	plane := m.Shape
	plane[axis] = 1
	inside, outside := make([]bool, plane.Len()), make([]bool, plane.Len())
	for i := range inside {
		v := plane.Voxel(i)
		v[axis] = slice
		inside[i] = m.Inside[m.Shape.Index(v)]
		outside[i] = !inside[i]
	}
	depth := mask.DistanceTransform(inside, plane, m.affine.SpacingMM())
	for i, away := range mask.DistanceTransform(outside, plane, m.affine.SpacingMM()) {
		depth[i] -= away
	}
	return depth
}
