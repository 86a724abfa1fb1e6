package ops_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func newAdamW() *ops.AdamW {
	return &ops.AdamW{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-5, WeightDecay: 0.1}
}

// adamW returns a parameter after some steps of newAdamW. The gradient is that of slope·p + p²/2, times factor.
func adamW(p, slope, rate, factor float64, steps int) float64 {
	var mean, square float64
	for t := 1.0; t <= float64(steps); t++ {
		g := (slope + p) * factor
		p -= rate * 0.1 * p
		mean, square = 0.9*mean+0.1*g, 0.999*square+0.001*g*g
		p -= rate * mean / (1 - math.Pow(0.9, t)) / (math.Sqrt(square/(1-math.Pow(0.999, t))) + 1e-5)
	}
	return p
}

func adamWCases(r source) (cases []opCase) {
	const runs = 4
	// A small factor brings the gradient near Epsilon; otherwise Adam would hide it.
	add := func(factor float64, shapes ...[]int) {
		c := opCase{name: fmt.Sprint("AdamW/", shapes), runs: runs, tolerance: 1e-6, inputs: []array{scalar(f32, 0.1), scalar(f32, factor)}}
		for _, shape := range shapes {
			c.inputs, c.states = append(c.inputs, r.uniform(1.5, 2, shape...)), append(c.states, r.floats(shape...))
		}
		n := len(shapes)
		c.build = func(in []*G.Node) []*G.Node {
			var gradients []*G.Node
			for i := range n {
				gradients = append(gradients, must(ops.Map(graph.Add, in[2+i], in[2+n+i])))
			}
			if factor == 1 {
				return one(newAdamW().Step(in[2+n:], gradients, in[0], nil))
			}
			return one(newAdamW().Step(in[2+n:], gradients, in[0], in[1]))
		}
		c.reference = func(in []array) []array {
			results := []array{scalar(i64, runs)}
			for i := range n {
				results = append(results, mapped(f32, []array{in[2+n+i], in[2+i], in[0], in[1]}, func(x []float64) float64 {
					return adamW(x[0], x[1], x[2], x[3], runs)
				}))
			}
			return results
		}
		cases = append(cases, c)
	}
	add(1, []int{1})
	add(1e-5, []int{}, []int{3, 7}, []int{1, 1})
	add(1e-4, []int{4097}, []int{5}, []int{3, 5001})
	return cases
}

// square returns a graph that takes one step down p²/2.
func square(t *testing.T, optimiser *ops.AdamW, p G.Value) *G.ExprGraph {
	g := G.NewGraph()
	x := graph.Input(g, "p", p)
	cost := total(must(ops.Map(graph.Mul, must(ops.Map(graph.Mul, x, x)), G.NewConstant(float32(0.5)))))
	_, err := optimiser.Step([]*G.Node{x}, must(G.Grad(cost, x)), G.NewConstant(float32(0.1)), nil)
	require.NoError(t, err)
	return g
}

func TestAdamWCarriesItsStateFromGraphToGraph(t *testing.T) {
	optimiser, p := newAdamW(), vector(f32, 1, -0.25).value()
	compiled := must(graph.Compile(square(t, optimiser, p), graph.On(cpu(t, 1))))
	require.NoError(t, compiled.Run(context.Background(), 2))
	require.NoError(t, G.NewTapeMachine(square(t, optimiser, p)).RunAll())
	require.NoError(t, compiled.RunAll())
	requireClose(t, vector(f32, adamW(1, 0, 0.1, 1, 4), adamW(-0.25, 0, 0.1, 1, 4)), arrayOf(p), 1e-6, "after four steps")
}

func TestAdamWKeepsToItsFirstParameters(t *testing.T) {
	optimiser := newAdamW()
	step := func(dtype tensor.Dtype, sizes ...int) error {
		g := G.NewGraph()
		var parameters, gradients []*G.Node
		for _, n := range sizes {
			parameters = append(parameters, graph.Input(g, "p", zeros(dtype, n).value()))
			gradients = append(gradients, graph.Input(g, "g", zeros(dtype, n).value()))
		}
		_, err := optimiser.Step(parameters, gradients, G.NewConstant(float32(1)), nil)
		return err
	}
	require.Error(t, step(f64, 9))
	require.NoError(t, step(f32, 2, 3), "a refused step leaves no trace")
	assert.ErrorContains(t, step(f32, 3, 2), "first used on parameters of sizes [2 3], and now on [3 2]")
	assert.NoError(t, step(f32, 2, 3))
}
