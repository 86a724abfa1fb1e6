package graph_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

func multiplied(in ...*G.Node) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.MatMul(in[0], in[1], in[2:]...) }, in...)
}

// assertFolds compares a result with what it is when the step before it is kept, and so cannot be folded into.
func assertFolds(t *testing.T, name string, build func(g *G.ExprGraph) (before, result *G.Node)) []float64 {
	var kernels [2][]string
	var values [2][]float64
	for i := range 2 {
		g := G.NewGraph()
		before, result := build(g)
		for _, s := range run(t, g, []graph.Option{graph.Keep(before), nil}[i]).Explain().Steps {
			kernels[i] = append(kernels[i], s.Kernel)
		}
		values[i] = elements(result.Value())
	}
	assert.NotContains(t, kernels[0], name)
	assert.Contains(t, kernels[1], name)
	assert.Less(t, len(kernels[1]), len(kernels[0]))
	assert.Equal(t, -1, firstDifference(values[0], values[1], true))
	assert.Contains(t, values[1], 0.0)
	return values[1]
}

func TestActivationsFoldIntoProducts(t *testing.T) {
	for _, depth := range []int{5, 2100} { // the second is cut into parts on both devices
		matrix := func(g *G.ExprGraph, seed uint64, shape ...int) *G.Node {
			x := random(seed, -1, 1, shape...)
			if seed == 1 {
				x.data[0] = math.NaN()
			}
			return input(g, f32, x)
		}
		activated := assertFolds(t, "matMul32 + ReLU", func(g *G.ExprGraph) (before, result *G.Node) {
			before = multiplied(matrix(g, 1, 20, depth), matrix(g, 2, depth, 83), matrix(g, 3, 83))
			return before, mapped(graph.ReLU, before)
		})
		assert.True(t, math.IsNaN(activated[0]))

		assertFolds(t, "matMul32 + ReLUGrad", func(g *G.ExprGraph) (before, result *G.Node) {
			activation := multiplied(matrix(g, 1, 20, 3), matrix(g, 2, 3, 20))
			before = multiplied(multiplied(activation, matrix(g, 3, 20, depth)), matrix(g, 4, depth, 20))
			return before, mapped(graph.ReLUGrad, activation, before)
		})

		assertFolds(t, "conv + ReLU", func(g *G.ExprGraph) (before, result *G.Node) {
			before, err := ops.Conv3D(matrix(g, 2, 2, depth, 3, 1, 2), matrix(g, 3, 5, depth, 1, 1, 1), matrix(g, 4, 5), [3]int{1, 1, 1}, [3]int{})
			assert.NoError(t, err)
			return before, mapped(graph.ReLU, before)
		})
	}
}

func TestConvolutionsTakeOverTheirNeighboursWork(t *testing.T) {
	for _, c := range []struct {
		x        []int
		channels []int
		kernels  []string // of the convolutions, and any other that is not a product or a sum
	}{
		{[]int{35, 3, 3, 3, 5}, []int{16}, []string{"conv + ReLU", "convWeightGrad"}},
		{[]int{2, 2, 3, 4, 3}, []int{35}, []string{"conv + ReLU", "convWeightGrad"}},
		{[]int{1, 270, 3, 3, 2}, []int{3}, []string{"conv + ReLU", "convWeightGrad"}}, // cut into parts on CUDA
		{[]int{2, 2, 2, 2, 4}, []int{3}, []string{"conv + ReLU", "layout copy", "convWeightGrad"}},
		{[]int{3, 2, 4, 4, 5}, []int{20, 5}, []string{"conv + ReLU", "conv + ReLU", "layout copy", "convInputGrad + ReLUGrad", "convWeightGrad", "convWeightGrad"}},
		{[]int{1, 2, 4, 3, 3}, []int{4, 270}, []string{"conv + ReLU", "conv + ReLU", "layout copy", "convInputGrad + ReLUGrad", "convWeightGrad", "convWeightGrad"}},
	} {
		s, seed := expr.In(G.NewGraph()), uint64(0)
		var parameters []*G.Node
		parameter := func(shape ...int) *G.Node {
			seed++
			parameters = append(parameters, input(s.Graph, f32, random(seed, -1, 1, shape...)))
			return parameters[len(parameters)-1]
		}
		x := s.Wrap(input(s.Graph, f32, random(0, -1, 1, c.x...)))
		for _, out := range c.channels {
			x = s.Of(ops.Conv3D(x.Node, parameter(out, x.Shape()[1], 2, 2, 2), parameter(out), [3]int{1, 1, 1}, [3]int{})).Map(graph.ReLU)
		}
		loss := s.Of(ops.Dense(x.Node, parameter(4, x.Node.Shape().TotalSize()/c.x[0]), nil)).Square().Total()
		require.NoError(t, s.Err())
		gradients, err := graph.Grad(loss.Node, parameters...)
		require.NoError(t, err)

		var values [2][]float64
		var kernels []string
		for i, option := range []graph.Option{graph.NoFusion(), nil} {
			kernels = nil
			for _, step := range run(t, s.Graph, graph.Only(gradients...), option).Explain().Steps {
				if strings.HasPrefix(step.Kernel, "conv") || step.Kernel == "layout copy" || step.Kernel == "ReLUGrad" {
					kernels = append(kernels, step.Kernel)
				}
			}
			for _, g := range gradients {
				values[i] = append(values[i], elements(g.Value())...)
			}
		}
		assert.ElementsMatch(t, c.kernels, kernels, c)
		assert.Equal(t, -1, firstDifference(values[0], values[1], true), c)
	}
}

func TestAGradientIsNotFoldedIntoAProductBeforeItsActivation(t *testing.T) {
	g := G.NewGraph()
	product := multiplied(input(g, f32, random(1, -1, 1, 70, 70)), input(g, f32, random(2, -1, 1, 70, 70)))
	activation := multiplied(input(g, f32, random(3, -1, 1, 70, 70)), input(g, f32, random(4, -1, 1, 70, 70)))
	result := apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Map(graph.ReLUGrad, in[1], in[0]) }, product, activation)
	run(t, g, graph.Keep(product, activation))
	want := elements(result.Value())
	run(t, g)
	assert.Equal(t, want, elements(result.Value()))
}
