package prepare

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

func distance(a, b volume.World) float64 { return curve.Distance(curve.Vec(a), curve.Vec(b)) }

// subdivide returns the same line with no point repeated and none over stepMM from the next, and which of them the
// line had before.
func subdivide(line []volume.World, stepMM float64) (points []volume.World, corner []bool) {
	points, corner = []volume.World{line[0]}, []bool{true}
	for i, to := range line[1:] {
		n := int(math.Ceil(distance(line[i], to) / stepMM))
		for left := n - 1; left >= 0; left-- {
			p := r3.Add(curve.Vec(to), r3.Scale(float64(left)/float64(n), r3.Sub(curve.Vec(line[i]), curve.Vec(to))))
			points, corner = append(points, volume.World{p.X, p.Y, p.Z}), append(corner, left == 0)
		}
	}
	return points, corner
}

// between returns the map from the voxels of one affine to positions in another's.
func between(from, to volume.Affine) func(volume.Voxel) volume.Point {
	at := func(p volume.Point) volume.Point { return to.ToVoxel(from.ToWorld(p)) }
	o, z, y, x := at(volume.Point{}), at(volume.Point{1, 0, 0}), at(volume.Point{0, 1, 0}), at(volume.Point{0, 0, 1})
	return func(v volume.Voxel) (p volume.Point) {
		for i := range p {
			p[i] = o[i] + float64(v[0])*(z[i]-o[i]) + float64(v[1])*(y[i]-o[i]) + float64(v[2])*(x[i]-o[i])
		}
		return p
	}
}

// rescale returns the affine of the grid whose voxel v is a's origin + v·step.
func rescale(a volume.Affine, origin volume.Point, step [3]float64) volume.Affine {
	for row, at := range a.ToWorld(origin) {
		a[row] = [4]float64{a[row][0] * step[2], a[row][1] * step[1], a[row][2] * step[0], at}
	}
	return a
}

func voxelML(a volume.Affine) float64 {
	column := func(c int) r3.Vec { return r3.Vec{X: a[0][c], Y: a[1][c], Z: a[2][c]} }
	return math.Abs(r3.Dot(column(0), r3.Cross(column(1), column(2)))) / 1000
}

// corners returns the centres of the eight outermost voxels of a box.
func corners(a volume.Affine, origin volume.Voxel, shape volume.Shape) (all [8]volume.World) {
	for corner := range all {
		at := origin
		for axis := range at {
			at[axis] += (corner >> axis & 1) * (shape[axis] - 1)
		}
		all[corner] = a.ToWorld(at.Point())
	}
	return all
}
