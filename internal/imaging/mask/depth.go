package mask

import (
	"math"

	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// Depth returns each voxel's distance to the nearest unset one, in the unit of spacing.
func (m *Mask) Depth(spacing [3]float64) []float32 {
	return DistanceTransform(m.Inside, m.Shape, spacing)
}

// DistanceTransform returns the exact Euclidean distance from each voxel to the nearest unset voxel of the array,
// or +Inf if there is none. It takes the lower envelope of parabolas along each axis in turn (Felzenszwalb and
// Huttenlocher, Theory of Computing 8, 2012), in time linear in the voxels.
func DistanceTransform(inside []bool, shape volume.Shape, spacing [3]float64) []float32 {
	return transform(inside, shape, func(int) float64 { return math.Inf(1) }, spacing)
}

// Clearance returns for each set voxel the least hypot(distance, height) over all voxels, where unset ones have height 0.
func (m *Mask) Clearance(height func(i int) float64, spacing [3]float64) []float32 {
	return transform(m.Inside, m.Shape, height, spacing)
}

func transform(inside []bool, shape volume.Shape, height func(i int) float64, spacing [3]float64) []float32 {
	squared := memory.Large[float32](len(inside))
	eachSet := func(do func(i int) float64) {
		parallel.Ranges(len(inside), func(lo, hi int) {
			for i, set := range inside[lo:hi] {
				if set {
					squared[lo+i] = float32(do(lo + i))
				}
			}
		})
	}
	eachSet(func(i int) float64 {
		h := height(i)
		return h * h
	})
	for axis := 2; axis >= 0; axis-- {
		transformRuns(squared, inside, shape, axis, spacing[axis])
	}
	eachSet(func(i int) float64 { return math.Sqrt(float64(squared[i])) })
	return squared
}

// transformRuns takes the lower envelope of each run of set voxels along an axis. The unset voxel at a run's end
// is nearer than anything beyond it, so runs are independent, and the empty part of the array costs little.
func transformRuns(squared []float32, inside []bool, shape volume.Shape, axis int, spacing float64) {
	n, stride := shape[axis], [3]int{shape[1] * shape[2], shape[2], 1}[axis]
	parallel.Ranges(shape[0]*shape[1], func(lo, hi int) {
		hull := make([]parabola, 0, n+2)
		for row := lo; row < hi; row++ {
			v := volume.Voxel{row / shape[1], row % shape[1]}
			for x, set := range inside[row*shape[2]:][:shape[2]] {
				if !set {
					continue
				}
				v[2] = x
				i, first := row*shape[2]+x, v[axis]
				if first > 0 && inside[i-stride] {
					continue
				}
				length := 1
				for first+length < n && inside[i+length*stride] {
					length++
				}
				lowerEnvelope(squared[i:], length, stride, first > 0, first+length < n, spacing, hull)
			}
		}
	})
}

// A parabola is height + (x − vertex)², and is the lowest of all from x = from to the next one's.
type parabola struct{ vertex, height, from float64 }

// lowerEnvelope replaces each of the n values f(x) of a strided line by the least f(x') + (x − x')². A zero may
// be said to lie just before the line, or just after it.
func lowerEnvelope(line []float32, n, stride int, zeroBefore, zeroAfter bool, spacing float64, hull []parabola) {
	if zeroBefore {
		hull = append(hull, parabola{-spacing, 0, math.Inf(-1)})
	}
	for i := 0; i < n || i == n && zeroAfter; i++ {
		next := parabola{float64(i) * spacing, 0, math.Inf(-1)}
		if i < n {
			next.height = float64(line[i*stride])
		}
		if next.height > math.MaxFloat32 {
			continue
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
		x := float64(i) * spacing
		for len(hull) > 1 && hull[1].from < x {
			hull = hull[1:]
		}
		line[i*stride] = float32(hull[0].height + (x-hull[0].vertex)*(x-hull[0].vertex))
	}
}
