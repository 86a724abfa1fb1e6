package env

import (
	"iter"
	"math"

	"github.com/clew/clew/volume"
)

// neighbours yields those of the 26 voxels around v that are in the volume.
func neighbours(shape volume.Shape, v volume.Voxel) iter.Seq[volume.Voxel] {
	return func(yield func(volume.Voxel) bool) {
		for i := range 27 {
			if next := (volume.Voxel{v[0] + i/9 - 1, v[1] + i/3%3 - 1, v[2] + i%3 - 1}); next != v && shape.Contains(next) && !yield(next) {
				return
			}
		}
	}
}

func distance(a, b volume.Point) float64 {
	z, y, x := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return math.Sqrt(z*z + y*y + x*x)
}

// moved returns p + times·d.
func moved(p, d volume.Point, times float64) volume.Point {
	return volume.Point{p[0] + times*d[0], p[1] + times*d[1], p[2] + times*d[2]}
}

func countTrue(values []bool) (n int) {
	for _, v := range values {
		if v {
			n++
		}
	}
	return n
}
