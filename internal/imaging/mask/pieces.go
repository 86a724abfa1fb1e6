package mask

import (
	"slices"

	"github.com/clew/clew/internal/memory"
)

// Pieces numbers the connected pieces from 1, in the order of their first voxels. It returns each voxel's
// number, 0 where unset, and the size of piece n at sizes[n-1].
func (m *Mask) Pieces() (labels []int32, sizes []int) {
	labels = memory.Large[int32](len(m.Inside))
	faces := m.Faces()
	var stack []int
	for seed, set := range m.Inside {
		if !set || labels[seed] != 0 {
			continue
		}
		label, size := int32(len(sizes)+1), 0
		labels[seed] = label
		for stack = append(stack, seed); len(stack) > 0; size++ {
			at := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, face := range faces {
				if next := at + face; m.Inside[next] && labels[next] == 0 {
					labels[next] = label
					stack = append(stack, next)
				}
			}
		}
		sizes = append(sizes, size)
	}
	return labels, sizes
}

// Piece returns the piece of that number, which must exist, cropped anew.
func (m *Mask) Piece(labels []int32, label int32) *Mask {
	piece := Gather(m.Shape, func(row []bool, first int) bool {
		for x, l := range labels[first:][:len(row)] {
			row[x] = l == label
		}
		return true
	})
	for axis := range piece.Origin {
		piece.Origin[axis] += m.Origin[axis]
	}
	return piece
}

// Clusters returns the voxels of each piece, where touching by an edge or a corner is enough to join.
func (m *Mask) Clusters() (clusters [][]int) {
	unseen, neighbours := slices.Clone(m.Inside), m.Neighbours(Cubes)
	for seed := range unseen {
		if !unseen[seed] {
			continue
		}
		cluster := []int{seed}
		unseen[seed] = false
		for k := 0; k < len(cluster); k++ {
			for _, n := range neighbours {
				if next := cluster[k] + n.Offset; unseen[next] {
					cluster, unseen[next] = append(cluster, next), false
				}
			}
		}
		clusters = append(clusters, cluster)
	}
	return clusters
}
