package ops_test

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

func clipping(gradients []array, maxNorm float64) (factor, norm float64) {
	for _, g := range gradients {
		for _, x := range g.data {
			norm += x * x
		}
	}
	norm = math.Sqrt(norm)
	return min(maxNorm/(norm+1e-6), 1), norm
}

func clipCases(r source) (cases []opCase) {
	add := func(name string, gradients ...array) {
		cases = append(cases, opCase{
			name: "ClipGradients/" + name, inputs: gradients, tolerance: 1e-6,
			build: func(in []*G.Node) []*G.Node { return both(ops.ClipGradients(in, 0.5)) },
			reference: func(in []array) []array {
				factor, norm := clipping(in, 0.5)
				return []array{scalar(f32, factor), scalar(f32, norm)}
			},
		})
	}
	add("zero", zeros(f32, 3))
	add("under", vector(f32, 0.1), scalar(f32, -0.2))
	add("over", r.floats(7, 3), r.floats(1), r.floats(33))
	add("squares_beyond_float32", vector(f32, 3e30, 4e30), r.uniform(1e30, 2e30, 37))
	add("NaN", vector(f32, 1, nan))
	add("many_pieces", r.floats(4096), r.floats(4097), r.floats(5), r.floats(9, 9001))
	return cases
}
