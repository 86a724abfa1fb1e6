package mask

import (
	"context"
	"math"
	"slices"

	"github.com/clew/clew/internal/memory"
)

// Geodesic returns the distance through the mask from the set voxel at source, in the unit of spacing, and -Inf
// wherever the mask does not lead. It is found by fast marching, second-order where the mask leaves room.
// Every voxel reached, but the source, has a face neighbour that is nearer.
func (m *Mask) Geodesic(source int, spacing [3]float64) []float32 {
	arrival := memory.Filled(len(m.Inside), float32(math.Inf(-1)))
	strides, faces := m.strides(), m.Faces()
	var weights [3]float64
	for axis, step := range spacing {
		weights[axis] = 1 / (step * step)
	}
	var front queue
	for front.push(0, source); front.len > 0; {
		time, at := front.pop()
		if arrival[at] >= 0 {
			continue // reached sooner by a later estimate
		}
		arrival[at] = time
		justAfter := math.Float32frombits(math.Float32bits(time) + 1)
		for _, face := range faces {
			if next := at + face; m.Inside[next] && arrival[next] < 0 {
				front.push(max(upwind(arrival, next, &strides, &weights), justAfter), next)
			}
		}
	}
	return arrival
}

// upwind solves |∇T| = 1 at a voxel from the neighbours that the front has already passed.
// The weights are one over the square of the spacing.
func upwind(arrival []float32, at int, strides *[3]int, weights *[3]float64) float32 {
	// Along an axis, the square of the slope is weight·(T − time)².
	type difference struct{ time, weight float64 }
	var axes [3]difference
	n := 0
	for axis, stride := range strides {
		if before, after := arrival[at-stride], arrival[at+stride]; before >= 0 && (after < 0 || before <= after) {
			stride = -stride
		} else if after < 0 {
			continue
		}
		near, far := float64(arrival[at+stride]), float64(arrival[at+2*stride])
		d := difference{near, weights[axis]}
		if far >= 0 && far <= near {
			d = difference{near + (near-far)*(1.0/3), weights[axis] * 2.25}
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
		t, w := d.time-axes[0].time, d.weight
		if t >= solution {
			break
		}
		a, b, c = a+w, b+w*t, c+w*t*t
		solution = (b + math.Sqrt(max(b*b-a*c, 0))) / a
	}
	return float32(axes[0].time + solution)
}

// Greatest returns the position of the greatest value of a distance map.
func Greatest(distance []float32) int {
	at, greatest := 0, distance[0]
	for i, d := range distance {
		if d > greatest {
			at, greatest = i, d
		}
	}
	return at
}

// Extremities returns two voxels of the seed's piece that are about as far apart, through it, as any.
//
// Marching from the farthest voxel twice is enough for a tree, but not where loops have fused into rings. So each
// march tightens bounds on every voxel's distance to its own farthest (Takes and Kosters, CIKM 2011), and when the
// farthest voxel leads no further, the next starts by turns from the highest upper bound and the lowest lower one.
func (m *Mask) Extremities(ctx context.Context, seed int, spacing [3]float64) (a, b int, err error) {
	const maxMarches, tolerance = 14, 1.05
	type bounds struct {
		at           int
		lower, upper float32
	}
	var voxels []bounds
	for i, set := range m.Inside {
		if set {
			voxels = append(voxels, bounds{i, 0, math.MaxFloat32})
		}
	}
	longest, seeds := float32(-1), []int(nil)
	for march := range maxMarches {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		distance := m.Geodesic(seed, spacing)
		far := Greatest(distance)
		seeds = append(seeds, seed)
		improved := distance[far] > longest
		if improved {
			a, b, longest = seed, far, distance[far]
		}
		central, outer := bounds{lower: math.MaxFloat32}, bounds{upper: -1}
		for i := range voxels {
			v := &voxels[i]
			d := distance[v.at]
			if d < 0 {
				continue
			}
			v.lower, v.upper = max(v.lower, d, distance[far]-d), min(v.upper, distance[far]+d)
			if v.lower < central.lower {
				central = *v
			}
			if v.upper > outer.upper {
				outer = *v
			}
		}
		switch {
		case improved && !slices.Contains(seeds, far):
			seed = far
		case outer.upper <= tolerance*longest:
			return a, b, nil
		case march%2 == 1:
			seed = central.at
		default:
			seed = outer.at
		}
	}
	return a, b, nil
}
