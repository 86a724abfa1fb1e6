package lumen

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A slab that holds under leastSlab of the one beyond it is a corner of that one, and no way back of its own.
	leastSlab = 0.2
	// A branch's cross-section is at most widestBranch times that of the circle that fits in it, or of the path's own tube if
	// that is flatter. Two fused limbs of a loop have twice.
	widestBranch = 1.5
	// A part of over massShare of the mask that ends within massRadii of the path must be round to be a branch.
	massShare, massRadii = 0.1, 8
	// So must one that lies against over rootRadii of the path.
	rootRadii = 5
)

// A slab is a connected slice of a part, at one distance from the path.
type slab struct {
	level   int
	voxels  int
	deepest int      // voxel
	owners  [2]int32 // the first and the last point of the path that its voxels are measured from
	nearer  []int    // the slabs of the level before that it touches
}

// shapeOf cuts a part into slabs by distance from the path. In a tree each slab has one before it. It also returns the point of
// the path where the part leaves it.
func (s *survey) shapeOf(part []int) (shape Shape, leaves int) {
	thickness := max(s.typical/2, 2*slices.Max(s.spacing[:]))
	slabs := s.slabs(part, thickness)
	var roots []int // the points of the path that the part is joined to
	var widths []float64
	merges, widest, longestRoot := 0, 0, 0.0
	for _, b := range slabs {
		depth := float64(s.depth[b.deepest])
		if len(b.nearer) == 0 && depth >= threadRadii*s.typical {
			longestRoot = max(longestRoot, float64(b.owners[1]-b.owners[0]))
			if roots = append(roots, int(s.owners[b.deepest])); b.voxels > widest {
				leaves, widest = roots[len(roots)-1], b.voxels
			}
		}
		ways := 0
		for _, n := range b.nearer {
			if float64(slabs[n].voxels) >= leastSlab*float64(b.voxels) && float64(s.depth[slabs[n].deepest]) >= threadRadii*s.typical {
				ways++
			}
		}
		merges += max(ways-1, 0)
		if len(b.nearer) > 0 && depth >= threadRadii*s.typical {
			widths = append(widths, float64(b.voxels)*s.voxelVolume()/(thickness*math.Pi*depth*depth))
		}
	}
	if widest == 0 {
		leaves = int(s.owners[part[0]])
	}
	// A solid mass of loops is as flat along the path as beside it, but it is large and does not reach far.
	flatness := max(s.flatness(), 1)
	if reach := float64(s.beyond[part[len(part)-1]]); (reach < massRadii*s.typical || longestRoot > rootRadii*s.typical) && float64(len(part)) > massShare*float64(s.Count()) {
		flatness = 1
	}
	isTube := len(widths) > 0 && median(widths) <= widestBranch*flatness
	switch nearEnd := 2 * s.typical; {
	case isTube && merges == 0:
		return Branch, leaves
	case isTube && merges == 1 && len(roots) == 2 && float64(slices.Min(roots)) <= nearEnd && float64(len(s.line)-1-slices.Max(roots)) <= nearEnd:
		return Ring, leaves
	}
	return Loop, leaves
}

// slabs returns those of a part, the nearest first.
func (s *survey) slabs(part []int, thickness float64) (slabs []slab) {
	level := func(i int) int { return int(float64(s.beyond[i]) / thickness) }
	slices.SortStableFunc(part, func(a, b int) int { return cmp.Compare(level(a), level(b)) })
	const outside, unseen = 0, -1 // any other number is 1 + a slab's
	numbers := make([]int32, len(s.Inside))
	for _, i := range part {
		numbers[i] = unseen
	}
	neighbours := s.Neighbours(s.spacing)
	for _, seed := range part {
		if numbers[seed] != unseen {
			continue
		}
		b, number := slab{level: level(seed), deepest: seed, owners: [2]int32{s.owners[seed], s.owners[seed]}}, int32(len(slabs)+1)
		numbers[seed] = number
		for stack := []int{seed}; len(stack) > 0; b.voxels++ {
			i := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; s.depth[i] > s.depth[b.deepest] {
				b.deepest = i
			}
			b.owners = [2]int32{min(b.owners[0], s.owners[i]), max(b.owners[1], s.owners[i])}
			for _, n := range neighbours {
				switch next := i + n.Offset; {
				case numbers[next] == unseen && level(next) == b.level:
					numbers[next], stack = number, append(stack, next)
				case numbers[next] > outside && numbers[next] != number && !slices.Contains(b.nearer, int(numbers[next]-1)):
					b.nearer = append(b.nearer, int(numbers[next]-1))
				}
			}
		}
		slabs = append(slabs, b)
	}
	return slabs
}

// flatness returns the volume that the path explains, over that of a round tube along it.
func (s *survey) flatness() float64 {
	var explained, round float64
	for i, set := range s.Inside {
		if set && float64(s.beyond[i]) <= s.margin(i) {
			explained += s.voxelVolume()
		}
	}
	for _, radius := range s.radii {
		round += math.Pi * radius * radius
	}
	return explained / (round + 2*math.Pi*math.Pow(s.typical, 3)*(1+marginRadii))
}
