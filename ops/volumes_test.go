package ops_test

import (
	"math"
	"slices"

	"github.com/clew/clew/ops"
)

// A point is a voxel or a shape, as (z, y, x).
type point = [3]int

func count(shape point) int { return shape[0] * shape[1] * shape[2] }

// points lists the voxels of a shape in C order.
func points(shape point) []point {
	all := make([]point, 0, count(shape))
	for z := range shape[0] {
		for y := range shape[1] {
			for x := range shape[2] {
				all = append(all, point{z, y, x})
			}
		}
	}
	return all
}

// place returns where a voxel is in a C-ordered array, if it is inside.
func place(shape, p point) (index int, inside bool) {
	for a := range p {
		if p[a] < 0 || p[a] >= shape[a] {
			return 0, false
		}
		index = index*shape[a] + p[a]
	}
	return index, true
}

// point returns row i of an (..., 3) array.
func (a array) point(i int) point {
	return point{int(a.data[3*i]), int(a.data[3*i+1]), int(a.data[3*i+2])}
}

func (a array) setPoint(i int, p point) {
	a.data[3*i], a.data[3*i+1], a.data[3*i+2] = float64(p[0]), float64(p[1]), float64(p[2])
}

// A world is several cases, as dense arrays and as the ops take them.
type world struct {
	shapes  []point
	values  [][]float32
	region  [][]bool
	volumes *ops.Volumes
	regions *ops.Regions
}

// newWorld has cases that end inside a brick and on its edge, and one of a single voxel.
func newWorld(r source) *world {
	return worldOf(r, point{11, 19, 21}, point{8, 16, 8}, point{1, 1, 1}, point{17, 3, 42})
}

func worldOf(r source, shapes ...point) *world {
	w := &world{shapes: shapes}
	for _, shape := range w.shapes {
		values, region := make([]float32, count(shape)), make([]bool, count(shape))
		for i := range values {
			values[i], region[i] = 1+r.Float32(), i == 0 || r.IntN(2) == 0
		}
		w.values, w.region = append(w.values, values), append(w.region, region)
	}
	w.volumes, w.regions = must(ops.NewVolumes(w.shapes, w.values)), must(ops.NewRegions(w.shapes, w.region))
	return w
}

// shape returns that of a case, which has no voxels if it does not exist.
func (w *world) shape(c float64) point {
	if c < 0 || c >= float64(len(w.shapes)) {
		return point{}
	}
	return w.shapes[int(c)]
}

// A reader gives the value at a voxel of a lane that is in case c, and 0 outside the case.
type reader func(lane int, c float64, p point) float64

func (w *world) value(_ int, c float64, p point) float64 {
	if i, inside := place(w.shape(c), p); inside {
		return float64(w.values[int(c)][i])
	}
	return 0
}

func (w *world) inRegion(_ int, c float64, p point) float64 {
	i, inside := place(w.shape(c), p)
	return number(inside && w.region[int(c)][i])
}

// cases puts each of some lanes in a case, the first in case 0, and a few in cases that do not exist.
func (w *world) cases(lanes int) array {
	cycle := []float64{0, 3, 1, 0, -1, 2, 3, 4, 0, math.MaxInt32, 1, 3, math.MinInt32}
	return filled(i32, []int{lanes}, func(i int) float64 { return cycle[i%len(cycle)] })
}

// voxels returns (lanes, each..., 3) voxels: most inside the lane's case, the rest at or just beyond a face,
// or far outside.
func (w *world) voxels(r source, cases array, each ...int) array {
	return filled(i32, slices.Concat(cases.shape, each, []int{3}), func(i int) float64 {
		n := w.shape(cases.data[i/3/sizeOf(each)])[i%3]
		switch chance := r.IntN(30); {
		case chance == 0:
			return []float64{math.MinInt32, -1000, 1 << 16, math.MaxInt32}[r.IntN(4)]
		case chance < 8:
			return float64([]int{-3, -1, 0, 0, n - 1, n - 1, n, n + 2}[r.IntN(8)])
		}
		return float64(r.IntN(max(n, 1)))
	})
}
