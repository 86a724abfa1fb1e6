package mask

import (
	"math"
	"slices"
)

// Geodesic returns the distance through the mask from the set voxel at source, in the unit of spacing, and -Inf
// wherever the mask does not lead. It is found by fast marching, second-order where the mask leaves room.
// Every voxel reached, but the source, has a face neighbour that is nearer.
func (m *Mask) Geodesic(source int, spacing [3]float64) []float32 {
	arrival := unreached(len(m.Inside))
	strides, faces := m.strides(), m.Faces()
	front := queue{{0, source}}
	for len(front) > 0 {
		time, at := front.pop()
		if arrival[at] >= 0 {
			continue // reached sooner by a later estimate
		}
		arrival[at] = time
		for _, face := range faces {
			if next := at + face; m.Inside[next] && arrival[next] < 0 {
				front.push(max(upwind(arrival, next, strides, spacing), math.Nextafter32(time, math.MaxFloat32)), next)
			}
		}
	}
	return arrival
}

func unreached(n int) []float32 { return slices.Repeat([]float32{float32(math.Inf(-1))}, n) }

// upwind solves |∇T| = 1 at a voxel from the neighbours that the front has already passed.
func upwind(arrival []float32, at int, strides [3]int, spacing [3]float64) float32 {
	// Along an axis, the slope is (T − time)/step.
	type difference struct{ time, step float64 }
	var axes [3]difference
	n := 0
	for axis, stride := range strides {
		if before, after := arrival[at-stride], arrival[at+stride]; before >= 0 && (after < 0 || before <= after) {
			stride = -stride
		} else if after < 0 {
			continue
		}
		near, far := float64(arrival[at+stride]), float64(arrival[at+2*stride])
		d := difference{near, spacing[axis]}
		if far >= 0 && far <= near {
			d = difference{(4*near - far) / 3, spacing[axis] * 2 / 3}
		}
		axes[n] = d
		for i := n; i > 0 && axes[i].time < axes[i-1].time; i-- {
			axes[i], axes[i-1] = axes[i-1], axes[i]
		}
		n++
	}

	// Axes join in order of time, for as long as they lie upwind of the solution so far.
	solution, a, b, c := math.Inf(1), 0.0, 0.0, -1.0
	for _, d := range axes[:n] {
		t, w := d.time-axes[0].time, 1/(d.step*d.step)
		if t >= solution {
			break
		}
		a, b, c = a+w, b+w*t, c+w*t*t
		solution = (b + math.Sqrt(max(b*b-a*c, 0))) / a
	}
	return float32(axes[0].time + solution)
}

// Farthest returns the position of the greatest value of a geodesic map.
func Farthest(geodesic []float32) int { return slices.Index(geodesic, slices.Max(geodesic)) }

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

// A queue is a binary heap of voxels, the earliest first. It avoids container/heap's allocation per entry.
type queue []entry

type entry struct {
	time float32
	at   int
}

func (q *queue) push(time float32, at int) {
	h := append(*q, entry{})
	i := len(h) - 1
	for ; i > 0 && h[(i-1)/2].time > time; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i], *q = entry{time, at}, h
}

func (q *queue) pop() (time float32, at int) {
	h := *q
	n := len(h) - 1
	top, last := h[0], h[n]
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h[child+1].time < h[child].time {
			child++
		}
		if last.time <= h[child].time {
			break
		}
		h[i] = h[child]
	}
	h[i], *q = last, h[:n]
	return top.time, top.at
}
