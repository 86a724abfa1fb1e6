package lanes

import (
	"math"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// A Grid is the image, and the limits on a streamline's length.
type Grid struct {
	affine                 [3][4]float64
	shape                  [3]float64
	minMM, maxMM, keepLong float64
	oneWay                 float64
}

// slack keeps the rounding of float32 points from deciding whether 20 steps of 1 mm are within a limit of 20 mm.
const slack = 1e-4

// NewGrid returns a Grid. With keepLong, a streamline that passes maxMM is kept as far as it got.
func NewGrid(shape volume.Shape, affine volume.Affine, minMM, maxMM float64, keepLong bool) Grid {
	g := Grid{affine: [3][4]float64(affine[:3]), shape: volume.Voxel(shape).Point(), minMM: minMM * (1 - slack), maxMM: maxMM * (1 + slack)}
	if keepLong {
		g.keepLong = 1
	}
	return g
}

// OneWay returns a Grid on which every row gives its forward half and no more, be that only the seed. The points stay
// in voxels, as (x, y, z).
func OneWay(shape volume.Shape) Grid {
	g := NewGrid(shape, volume.Identity(), 0, math.Inf(1), true)
	g.oneWay = 1
	return g
}

// Contains reports whether a point, in voxels, is inside the image. NaN is not.
func (g *Grid) Contains(p [3]float32) bool {
	return p[0] >= -0.5 && float64(p[0]) < g.shape[0]-0.5 &&
		p[1] >= -0.5 && float64(p[1]) < g.shape[1]-0.5 &&
		p[2] >= -0.5 && float64(p[2]) < g.shape[2]-0.5
}

// along returns a component in the world of a vector in voxels. The conversions forbid fused multiply-adds.
func (g *Grid) along(axis int, z, y, x float64) float64 {
	a := &g.affine[axis]
	return float64(a[0]*x) + float64(a[1]*y) + float64(a[2]*z)
}

func (g *Grid) distanceMM(p, q *[3]float32) float64 {
	z, y, x := float64(p[0]-q[0]), float64(p[1]-q[1]), float64(p[2]-q[2])
	a, b, c := g.along(0, z, y, x), g.along(1, z, y, x), g.along(2, z, y, x)
	return math.Sqrt(float64(a*a) + float64(b*b) + float64(c*c))
}

func (g Grid) onDevice(args graph.CUDAArgs) uint64 { return args.Table(memory.As[uint64]([]Grid{g})) }
