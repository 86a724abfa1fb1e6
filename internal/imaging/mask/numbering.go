package mask

import "math/bits"

// A Numbering counts a mask's set voxels from 0, so that an array can have a place for those alone. A winding tube fills
// a few hundredths of its box.
type Numbering struct {
	Len   int
	words []word
}

// A word is 64 voxels, and the number of those set before them.
type word struct {
	set    uint64
	before int
}

// Count returns the number of set voxels.
func (m *Mask) Count() (n int) {
	for _, set := range m.Inside {
		if set {
			n++
		}
	}
	return n
}

// Numbering numbers the voxels that are set now.
func (m *Mask) Numbering() Numbering {
	n := Numbering{words: make([]word, (len(m.Inside)+63)/64)}
	for k := range n.words {
		n.words[k].before = n.Len
		for bit, set := range m.Inside[64*k : min(64*k+64, len(m.Inside))] {
			if set {
				n.words[k].set |= 1 << bit
				n.Len++
			}
		}
	}
	return n
}

// Of returns the number of the set voxel at a position.
func (n Numbering) Of(i int) int {
	w := n.words[i>>6]
	return w.before + bits.OnesCount64(w.set&(1<<(i&63)-1))
}
