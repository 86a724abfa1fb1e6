package mask

import (
	"math"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/parallel"
)

// Depth returns each voxel's distance to the nearest unset one, in the unit of spacing.
func (m *Mask) Depth(spacing [3]float64) []float32 {
	return DistanceTransform(m.Inside, m.Shape, spacing)
}

// DistanceTransform returns the exact Euclidean distance from each voxel to the nearest unset voxel of the array,
// or +Inf if there is none. It takes the lower envelope of parabolas along each axis in turn (Felzenszwalb and
// Huttenlocher, Theory of Computing 8, 2012), in time linear in the voxels.
func DistanceTransform(inside []bool, shape volume.Shape, spacing [3]float64) []float32 {
	squared := make([]float32, len(inside))
	for i, set := range inside {
		if set {
			squared[i] = float32(math.Inf(1))
		}
	}
	stride := 1
	for axis := 2; axis >= 0; axis-- {
		n := shape[axis]
		parallel.Ranges(len(inside)/n, func(lo, hi int) {
			hull := make([]parabola, 0, n)
			for line := lo; line < hi; line++ {
				lowerEnvelope(squared[line/stride*stride*n+line%stride:], n, stride, spacing[axis], hull)
			}
		})
		stride *= n
	}
	for i, v := range squared {
		squared[i] = float32(math.Sqrt(float64(v)))
	}
	return squared
}

// A parabola is height + (x − vertex)², and is the lowest of all from x = from to the next one's.
type parabola struct{ vertex, height, from float64 }

// lowerEnvelope replaces each of the n values f(x) of a strided line by the least f(x') + (x − x')².
func lowerEnvelope(line []float32, n, stride int, spacing float64, hull []parabola) {
	for i := range n {
		next := parabola{float64(i) * spacing, float64(line[i*stride]), math.Inf(-1)}
		if math.IsInf(next.height, 1) {
			continue
		}
		if next.height == 0 && i > 0 && i < n-1 && line[(i-1)*stride] == 0 && line[(i+1)*stride] == 0 {
			continue // the ends of a run of zeros are nearer to everything outside it
		}
		for ; len(hull) > 0; hull = hull[:len(hull)-1] {
			last := hull[len(hull)-1]
			next.from = (next.height-last.height)/(2*(next.vertex-last.vertex)) + (next.vertex+last.vertex)/2
			if next.from > last.from {
				break
			}
		}
		hull = append(hull, next)
	}
	for i := 0; i < n && len(hull) > 0; i++ {
		if line[i*stride] == 0 {
			continue
		}
		x := float64(i) * spacing
		for len(hull) > 1 && hull[1].from < x {
			hull = hull[1:]
		}
		line[i*stride] = float32(hull[0].height + (x-hull[0].vertex)*(x-hull[0].vertex))
	}
}
