package ops_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func picked(x array, axis int, indices []int) array {
	shape, width := slices.Clone(x.shape), sizeOf(x.shape[axis+1:])
	shape[axis] = len(indices)
	return filled(x.dtype, shape, func(i int) float64 {
		outer, position := i/width/len(indices), i/width%len(indices)
		return x.data[(outer*x.shape[axis]+indices[position])*width+i%width]
	})
}

func pickCases(r source) (cases []opCase) {
	add := func(x array, axis int, indices ...int) {
		c := opCase{
			name: fmt.Sprint("Pick/", x.dtype, x.shape, axis, indices), inputs: []array{x},
			build: func(in []*G.Node) []*G.Node { return one(ops.Pick(in[0], axis, indices)) },
			reference: func(in []array) []array {
				exact := in[0]
				exact.dtype = f64 // central differences must not be rounded
				out := picked(exact, axis, indices)
				out.dtype = x.dtype
				return []array{out}
			},
		}
		if x.dtype == f32 || x.dtype == f64 {
			c.gradients = []int{0}
		}
		cases = append(cases, c)
	}
	double := r.floats(2, 3, 2)
	double.dtype = f64
	add(r.floats(1), 0, 0)
	add(r.floats(1), 0, 0, 0)
	add(r.floats(5, 3), 0, 1, 2, 3)
	add(r.floats(5, 3), 1, 2)
	add(r.floats(5, 3), 1, 0, 1, 2)
	add(r.floats(5, 3), 1, 2, 1, 0)
	add(r.floats(3, 5, 7), 1, 3, 4)
	add(r.floats(3, 5, 7), 1, 4, 0, 4, 2, 4)
	add(r.floats(9, 5, 36), 1, 0, 2, 4)
	add(double, 1, 2, 0, 2)
	add(r.bools(0.5, 7, 4, 3), 1, 3, 1)
	add(r.ints(-99, 99, 7, 3), 0, 6, 0)
	return cases
}

func TestAConsecutivePickAddsNoLaunchToAChain(t *testing.T) {
	x := indices(3, 5, 7)
	for _, c := range []struct {
		axis     int
		indices  []int
		launches int
	}{{0, []int{1, 2}, 1}, {1, []int{2, 3, 4}, 1}, {2, []int{6}, 1}, {1, []int{2, 4}, 2}} {
		s := opCase{inputs: []array{x}, build: func(in []*G.Node) []*G.Node {
			p := must(ops.Pick(in[0], c.axis, c.indices))
			return one(ops.Map(graph.Add, must(ops.Map(graph.Mul, p, p)), p))
		}}.instantiate()
		p := s.compile(t, cpu(t, 1))
		assert.Equal(t, c.launches, p.Report().Launches, "%v", c)
		want := mapped(i32, []array{picked(x, c.axis, c.indices)}, func(x []float64) float64 { return x[0]*x[0] + x[0] })
		requireClose(t, want, s.results(t, p)[0], 0, fmt.Sprint(c))
	}
}

func TestPickKeepsItsOwnIndices(t *testing.T) {
	got := evaluate(t, func(in []*G.Node) []*G.Node {
		list := []int{2, 0}
		first := must(ops.Pick(in[0], 0, list))
		list[0], list[1] = 1, 1
		second := must(ops.Pick(in[0], 0, list))
		list[0] = 99
		return []*G.Node{first, second}
	}, vector(f32, 10, 11, 12))
	require.Equal(t, []array{vector(f32, 12, 10), vector(f32, 11, 11)}, got)
}
