package mask

import (
	"math"

	"github.com/clew/clew/internal/memory"
)

// A Source is a set voxel that a front starts from, after a delay that is not negative.
type Source struct {
	At    int
	Delay float32
}

// Spread returns when the first of several fronts reaches each voxel through the mask, at one unit of spacing in a unit of
// time, and which source it came from. Where none does, these are +Inf and -1. It steps to all 26 neighbours, so a distance
// may be up to 13% too long.
func (m *Mask) Spread(sources []Source, spacing [3]float64) (arrival []float32, from []int32) {
	arrival, from = memory.Filled(len(m.Inside), float32(math.Inf(1))), memory.Filled(len(m.Inside), int32(-1))
	var front queue
	for i, s := range sources {
		if s.Delay < arrival[s.At] {
			arrival[s.At], from[s.At] = s.Delay, int32(i)
			front.push(s.Delay, s.At)
		}
	}
	neighbours := m.Neighbours(spacing)
	for front.len > 0 {
		time, at := front.pop()
		if time > arrival[at] {
			continue
		}
		for _, n := range neighbours {
			if next, later := at+n.Offset, time+float32(n.Distance); m.Inside[next] && later < arrival[next] {
				arrival[next], from[next] = later, from[at]
				front.push(later, next)
			}
		}
	}
	return arrival, from
}
