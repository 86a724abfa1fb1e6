package mask

import (
	"math"
	"slices"
)

// Routes holds the way from every voxel of a piece to one source, along the middle of the mask.
type Routes struct {
	neighbours []neighbour
	back       []int8 // 1 + the neighbour that leads to the source; 0 at the source and where there is no way
}

// Routes finds the cheapest ways to the set voxel at source, where a step costs its length over the fourth power
// of the depth. That is steep enough that a route goes round a bend on the medial axis.
func (m *Mask) Routes(source int, depth []float32, spacing [3]float64) Routes {
	r := Routes{m.neighbours(spacing), make([]int8, len(m.Inside))}
	// Costs span many orders of magnitude: sums are kept in float64, and only their order is rounded.
	cost := slices.Repeat([]float64{math.Inf(1)}, len(m.Inside))
	cost[source] = 0
	for front := (queue{{0, source}}); len(front) > 0; {
		queued, at := front.pop()
		if queued > float32(cost[at]) {
			continue
		}
		for k, n := range r.neighbours {
			next := at - n.offset
			if !m.Inside[next] {
				continue
			}
			d := float64(depth[at]+depth[next]) / 2
			if through := cost[at] + n.distance/(d*d*d*d); through < cost[next] {
				cost[next], r.back[next] = through, int8(k+1)
				front.push(float32(through), next)
			}
		}
	}
	return r
}

// From returns the route from a voxel to the source, both included.
func (r Routes) From(at int) []int {
	route := []int{at}
	for r.back[at] != 0 {
		at += r.neighbours[r.back[at]-1].offset
		route = append(route, at)
	}
	return route
}
