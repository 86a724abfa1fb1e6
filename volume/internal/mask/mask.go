// Package mask measures binary 3D arrays: their pieces, their depth, and distances through them.
//
// Voxels are connected when they share a face. Work is done on a box around the set voxels, so its cost follows
// the tube and not the scan.
package mask

import (
	"math"

	"github.com/clew/clew/volume"
)

// A Mask is a box cut from a larger grid. Its outermost voxels are all unset, and may lie beyond that grid, so
// every set voxel has all 26 neighbours. Methods take and give positions in Inside.
type Mask struct {
	Origin volume.Voxel // the box's first voxel, in the larger grid
	Shape  volume.Shape
	Inside []bool
}

// Crop returns the smallest Mask that holds the set voxels of a grid, or nil if there are none.
func Crop(shape volume.Shape, inside []bool) *Mask {
	lo, hi := volume.Voxel(shape), volume.Voxel{-1, -1, -1}
	for i, set := range inside {
		if set {
			for axis, at := range shape.Voxel(i) {
				lo[axis], hi[axis] = min(lo[axis], at), max(hi[axis], at)
			}
		}
	}
	if hi[0] < 0 {
		return nil
	}
	m := New(lo, hi)
	for z := lo[0]; z <= hi[0]; z++ {
		for y := lo[1]; y <= hi[1]; y++ {
			first := volume.Voxel{z, y, lo[2]}
			copy(m.Inside[m.Index(first):][:hi[2]-lo[2]+1], inside[shape.Index(first):])
		}
	}
	return m
}

// New returns an empty Mask in which the voxels from lo to hi, inclusive, may be set.
func New(lo, hi volume.Voxel) *Mask {
	m := new(Mask)
	for axis := range lo {
		m.Origin[axis], m.Shape[axis] = lo[axis]-1, hi[axis]-lo[axis]+3
	}
	m.Inside = make([]bool, m.Shape.Len())
	return m
}

// Index returns the position in Inside of a voxel of the larger grid, or -1 if the box does not hold it.
func (m *Mask) Index(v volume.Voxel) int {
	v = volume.Voxel{v[0] - m.Origin[0], v[1] - m.Origin[1], v[2] - m.Origin[2]}
	if !m.Shape.Contains(v) {
		return -1
	}
	return m.Shape.Index(v)
}

// Voxel returns the voxel of the larger grid at position i.
func (m *Mask) Voxel(i int) volume.Voxel {
	v := m.Shape.Voxel(i)
	return volume.Voxel{v[0] + m.Origin[0], v[1] + m.Origin[1], v[2] + m.Origin[2]}
}

// Has reports whether a voxel of the larger grid is set.
func (m *Mask) Has(v volume.Voxel) bool {
	i := m.Index(v)
	return i >= 0 && m.Inside[i]
}

// Faces returns the offsets in Inside of a voxel's six face neighbours.
func (m *Mask) Faces() [6]int {
	s := m.strides()
	return [6]int{-s[0], s[0], -s[1], s[1], -s[2], s[2]}
}

func (m *Mask) strides() [3]int { return [3]int{m.Shape[1] * m.Shape[2], m.Shape[2], 1} }

// A neighbour is one of the 26 voxels around another.
type neighbour struct {
	offset   int
	distance float64
}

func (m *Mask) neighbours(spacing [3]float64) []neighbour {
	var all []neighbour
	for i := range 27 {
		d := volume.Voxel{i/9 - 1, i/3%3 - 1, i%3 - 1}
		if d != (volume.Voxel{}) {
			z, y, x := float64(d[0])*spacing[0], float64(d[1])*spacing[1], float64(d[2])*spacing[2]
			all = append(all, neighbour{m.Shape.Index(d), math.Sqrt(z*z + y*y + x*x)})
		}
	}
	return all
}

// Paste returns a grid of the given shape that holds the values on the mask's set voxels and fill elsewhere.
func Paste[T any](m *Mask, values []T, shape volume.Shape, fill T) []T {
	grid := make([]T, shape.Len())
	for i := range grid {
		grid[i] = fill
	}
	for i, set := range m.Inside {
		if set {
			grid[shape.Index(m.Voxel(i))] = values[i]
		}
	}
	return grid
}
