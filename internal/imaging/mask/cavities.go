package mask

// Cavities returns the voxels of each unset region that the mask encloses.
func (m *Mask) Cavities() (cavities [][]int) {
	// The box's outermost voxels are all unset and joined, so the region of the first is the outside.
	seen := append([]bool(nil), m.Inside...)
	strides := m.strides()
	flood := func(seed int, visit func(first, end int)) {
		for stack := []int{seed}; len(stack) > 0; {
			first := stack[len(stack)-1]
			if stack = stack[:len(stack)-1]; seen[first] {
				continue
			}
			row, end := first-first%m.Shape[2], first
			for ; end < row+m.Shape[2] && !seen[end]; end++ {
				seen[end] = true
			}
			for ; first > row && !seen[first-1]; first-- {
				seen[first-1] = true
			}
			visit(first, end)
			for _, step := range [4]int{-strides[0], -strides[1], strides[1], strides[0]} {
				for i := max(first+step, 0); i < min(end+step, len(seen)); i++ {
					if !seen[i] && (i == first+step || seen[i-1]) {
						stack = append(stack, i)
					}
				}
			}
		}
	}
	flood(0, func(int, int) {})
	for seed := range seen {
		if seen[seed] {
			continue
		}
		var cavity []int
		flood(seed, func(first, end int) {
			for i := first; i < end; i++ {
				cavity = append(cavity, i)
			}
		})
		cavities = append(cavities, cavity)
	}
	return cavities
}
