package mask

import (
	"cmp"
	"slices"

	"github.com/clew/clew/volume"
)

const (
	// peakGapVox is the least distance between peaks along the axis on which they differ most.
	peakGapVox = 4
	// spurDepthVox is the depth below which a crest near a deeper one is taken for a bump on the wall.
	spurDepthVox = 2
	// medialSlope is the steepest rise in depth next to a medial voxel. Depth rises by 1 per voxel toward the
	// axis, by 0.7 out of the rim of a flat end, and slowly along a tube that widens.
	medialSlope = 0.3
)

// Cubes is the spacing that measures in voxels.
var Cubes = [3]float64{1, 1, 1}

// Medial returns the voxels on the crest of the depth, which is given in voxels.
func (m *Mask) Medial(depthVox []float32) []int {
	neighbours := m.Neighbours(Cubes)
	var medial []int
	for i, set := range m.Inside {
		if set && !slices.ContainsFunc(neighbours, func(n Neighbour) bool {
			return float64(depthVox[i+n.Offset]-depthVox[i]) > medialSlope*n.Distance
		}) {
			medial = append(medial, i)
		}
	}
	return medial
}

// Peaks returns well-spaced voxels of the crest of the depth, the deepest first, as voxels of the larger grid.
// There is no least depth, so a thin stretch has peaks too; but none lies in the inscribed ball of a deeper one.
func (m *Mask) Peaks(depthVox []float32) []volume.Voxel {
	candidates := m.Medial(depthVox)
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(depthVox[b], depthVox[a]) })
	taken, nearLumen := make([]bool, len(m.Inside)), make([]bool, len(m.Inside))
	var peaks []volume.Voxel
	for _, at := range candidates {
		shallow := depthVox[at] < spurDepthVox
		if taken[at] || shallow && nearLumen[at] {
			continue
		}
		peaks = append(peaks, m.Voxel(at))
		reach := max(peakGapVox-1, int(depthVox[at]))
		m.markCube(taken, at, reach)
		if !shallow {
			m.markCube(nearLumen, at, reach+peakGapVox)
		}
	}
	return peaks
}

func (m *Mask) markCube(marks []bool, centre, reach int) {
	v := m.Shape.Voxel(centre)
	for z := max(v[0]-reach, 0); z <= min(v[0]+reach, m.Shape[0]-1); z++ {
		for y := max(v[1]-reach, 0); y <= min(v[1]+reach, m.Shape[1]-1); y++ {
			row := marks[m.Shape.Index(volume.Voxel{z, y, 0}):]
			for x := max(v[2]-reach, 0); x <= min(v[2]+reach, m.Shape[2]-1); x++ {
				row[x] = true
			}
		}
	}
}
