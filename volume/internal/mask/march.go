package mask

import (
	"context"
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

// Greatest returns the position of the greatest value of a distance map.
func Greatest(distance []float32) int { return slices.Index(distance, slices.Max(distance)) }

// Extremities returns two voxels of the seed's piece that are about as far apart, through it, as any.
//
// Marching from the farthest voxel twice is enough for a tree, but not where loops have fused into rings. So each
// march tightens bounds on every voxel's distance to its own farthest (Takes and Kosters, CIKM 2011), and when the
// farthest voxel leads no further, the next starts by turns from the highest upper bound and the lowest lower one.
func (m *Mask) Extremities(ctx context.Context, seed int, spacing [3]float64) (a, b int, err error) {
	const maxMarches, tolerance = 14, 1.05
	upper := slices.Repeat([]float32{math.MaxFloat32}, len(m.Inside))
	lower := make([]float32, len(m.Inside))
	longest := float32(-1)
	for march := range maxMarches {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		distance := m.Geodesic(seed, spacing)
		far := Greatest(distance)
		improved := distance[far] > longest
		if improved {
			a, b, longest = seed, far, distance[far]
		}
		central := seed
		for i, d := range distance {
			upper[i] = min(upper[i], distance[far]+d)
			if d >= 0 {
				lower[i] = max(lower[i], d, distance[far]-d)
			}
		}
		for i, d := range distance {
			if d >= 0 && lower[i] < lower[central] {
				central = i
			}
		}
		switch outer := Greatest(upper); {
		case improved:
			seed = far
		case upper[outer] <= tolerance*longest:
			return a, b, nil
		case march%2 == 1:
			seed = central
		default:
			seed = outer
		}
	}
	return a, b, nil
}
