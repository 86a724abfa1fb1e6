package walker

import (
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

const (
	rays     = 26 // one toward each neighbouring voxel
	rayVox   = 12 // about two widths of a tube at the spacing that policies are trained for
	wallOpen = 0.1
)

// openness is 1 where there is no wall, wallOpen on the strongest wall, and 0 outside the mask.
func openness(c *volume.Case) (*ops.Volumes, error) {
	open, strongest := make([]float32, len(c.Wall)), max(slices.Max(c.Wall), 1e-6)
	for i, wall := range c.Wall {
		if c.Seg == nil || c.Seg[i] {
			open[i] = 1 - (1-wallOpen)*max(wall, 0)/strongest
		}
	}
	return ops.NewVolumes([][3]int{c.Shape}, [][]float32{open})
}

// clearestMoves returns, for (n, 3) voxels, a move of a voxel or two along the line that runs farthest both ways
// before it is blocked, toward its longer side. It also returns whether each voxel is open itself.
func clearestMoves(s *expr.Scope, open *ops.Volumes, voxels expr.X, n int) (moves, isOpen expr.X) {
	var units, offsets, order []int32
	var lengths, places []float32
	var opposites []int
	for i := range int32(rays + 1) {
		if z, y, x := i/9-1, i/3%3-1, i%3-1; i != rays/2 {
			units, lengths = append(units, z, y, x), append(lengths, float32(math.Sqrt(float64(z*z+y*y+x*x))))
			order, opposites = append(order, int32(len(order))), append(opposites, rays-1-len(opposites))
			for k := int32(1); k <= rayVox; k++ {
				offsets, places = append(offsets, k*z, k*y, k*x), append(places, float32(k))
			}
		}
	}
	table := func(name string, data any, shape ...int) expr.X {
		return s.Input(name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data)))
	}
	cases := s.Number(tensor.Int32, 0).Broadcast(n)
	at := func(voxels expr.X) expr.X { return s.Of(ops.Gather(open, cases.Node, voxels.Node)) }

	// free: (n, rays), the steps to the first closed voxel. One that is partly open counts as farther off.
	along := at(voxels.Reshape(n, 1, 3).Add(table("rays", offsets, rays*rayVox, 3)))
	free := along.Mul(rayVox).Add(table("places", places, rays*rayVox)).Reshape(n, rays, rayVox).Fold(graph.Min, 2)
	ahead := free.Mul(table("ray lengths", lengths, rays)).Min(rayVox)
	merit := ahead.Mul(1.01).Add(s.Of(ops.Pick(ahead.Node, 1, opposites)))

	rayNumbers := table("ray numbers", order, rays)
	chosen := rayNumbers.Where(merit.Equal(merit.Fold(graph.Max, 1).Expand(1)), rays).Fold(graph.Min, 1)
	room := free.Where(rayNumbers.Equal(chosen.Expand(1)), 0).Fold(graph.Max, 1)
	unit := table("ray units", units, rays, 3).Take(chosen)
	return unit.Mul(2).Where(room.Greater(3).Expand(1), unit), at(voxels).Greater(0)
}
