package mask

import (
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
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
	return Gather(shape, func(row []bool, first int) bool {
		copy(row, inside[first:])
		return true
	})
}

// Gather is Crop for a grid that is never held whole. It calls fill, from several goroutines, for the row that
// starts at position first of the grid. Fill sets all of the row, or returns false if it would be empty.
func Gather(shape volume.Shape, fill func(row []bool, first int) bool) *Mask {
	type span struct{ first, end int } // of a row's set voxels
	spans := make([]span, shape[0]*shape[1])
	parallel.Ranges(len(spans), func(lo, hi int) {
		row := make([]bool, shape[2])
		for r := lo; r < hi; r++ {
			if !fill(row, r*shape[2]) {
				continue
			}
			if s := (span{slices.Index(row, true), len(row)}); s.first >= 0 {
				for !row[s.end-1] {
					s.end--
				}
				spans[r] = s
			}
		}
	})
	lo, hi := volume.Voxel(shape), volume.Voxel{-1, -1, -1}
	for r, s := range spans {
		if z, y := r/shape[1], r%shape[1]; s.end > 0 {
			lo = volume.Voxel{min(lo[0], z), min(lo[1], y), min(lo[2], s.first)}
			hi = volume.Voxel{max(hi[0], z), max(hi[1], y), max(hi[2], s.end-1)}
		}
	}
	if hi[0] < 0 {
		return nil
	}
	m := New(lo, hi)
	parallel.Ranges(hi[0]-lo[0]+1, func(first, last int) {
		row := make([]bool, shape[2])
		for r := (lo[0] + first) * shape[1]; r < (lo[0]+last)*shape[1]; r++ {
			if s := spans[r]; s.end > 0 {
				fill(row, r*shape[2])
				copy(m.Inside[m.Index(volume.Voxel{r / shape[1], r % shape[1], s.first}):], row[s.first:s.end])
			}
		}
	})
	return m
}

// New returns an empty Mask in which the voxels from lo to hi, inclusive, may be set.
func New(lo, hi volume.Voxel) *Mask {
	m := new(Mask)
	for axis := range lo {
		m.Origin[axis], m.Shape[axis] = lo[axis]-1, hi[axis]-lo[axis]+3
	}
	m.Inside = memory.Large[bool](m.Shape.Len())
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

// A Neighbour is one of the 26 voxels around another.
type Neighbour struct {
	Offset   int // in Inside
	Distance float64
}

// Neighbours returns all 26, with distances in the unit of spacing.
func (m *Mask) Neighbours(spacing [3]float64) []Neighbour {
	var all []Neighbour
	for i := range 27 {
		d := volume.Voxel{i/9 - 1, i/3%3 - 1, i%3 - 1}
		if d != (volume.Voxel{}) {
			z, y, x := float64(d[0])*spacing[0], float64(d[1])*spacing[1], float64(d[2])*spacing[2]
			all = append(all, Neighbour{m.Shape.Index(d), math.Sqrt(z*z + y*y + x*x)})
		}
	}
	return all
}

// Floats returns 1 for each voxel that is set, and 0 for the others.
func Floats(inside []bool) []float32 {
	values := make([]float32, len(inside))
	for i, set := range inside {
		if set {
			values[i] = 1
		}
	}
	return values
}
