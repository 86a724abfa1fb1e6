package mask

import (
	"iter"
	"math"

	"github.com/clew/clew/internal/memory"
)

// Routes holds the way from every voxel of a piece to one source, along the middle of the mask.
type Routes struct {
	neighbours []Neighbour
	back       []int8 // 1 + the neighbour that leads to the source; 0 at the source and where there is no way
}

// Routes finds the cheapest ways to the set voxel at source, where a step costs its length over the fourth power
// of the depth. That is steep enough that a route goes round a bend on the medial axis.
func (m *Mask) Routes(source int, depth []float32, spacing [3]float64) Routes {
	r := Routes{m.Neighbours(spacing), make([]int8, len(m.Inside))}
	// Costs span many orders of magnitude: sums are kept in float64, and only their order is rounded.
	numbers := m.Numbering()
	cost := memory.Filled(numbers.Len, math.Inf(1))
	cost[numbers.Of(source)] = 0
	var front queue
	for front.push(0, source); front.len > 0; {
		queued, at := front.pop()
		here := cost[numbers.Of(at)]
		if queued > float32(here) {
			continue
		}
		for k, n := range r.neighbours {
			next := at - n.Offset
			if !m.Inside[next] {
				continue
			}
			there := &cost[numbers.Of(next)]
			if *there <= here {
				continue
			}
			d := float64(depth[at]+depth[next]) / 2
			if through := here + n.Distance/(d*d*d*d); through < *there {
				*there, r.back[next] = through, int8(k+1)
				front.push(float32(through), next)
			}
		}
	}
	return r
}

// From yields the route from a voxel to the source, both included. A caller that stops early pays for no more.
func (r Routes) From(start int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := start; yield(at) && r.back[at] != 0; {
			at += r.neighbours[r.back[at]-1].Offset
		}
	}
}
