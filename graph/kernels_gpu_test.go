//go:build gpu

package graph_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
)

// A recipe builds one node in a graph.
type recipe func(g *G.ExprGraph) *G.Node

func (r recipe) on(t *testing.T, device graph.Device) []float64 {
	t.Helper()
	g := G.NewGraph()
	n := r(g)
	require.NoError(t, run(t, g, graph.Only(n), graph.On(device)).Close())
	return elements(n.Value())
}

func (r recipe) onCPU(t *testing.T) []float64 { return evaluate(t, r(G.NewGraph())) }

// requireAsOnCPU wants equal bits, but for a NaN's.
func (r recipe) requireAsOnCPU(t *testing.T, device graph.Device) {
	t.Helper()
	want, got := r.onCPU(t), r.on(t, device)
	require.Len(t, got, len(want))
	for i, w := range want {
		if math.Float64bits(w) != math.Float64bits(got[i]) && !(math.IsNaN(w) && math.IsNaN(got[i])) {
			require.Failf(t, "values differ", "element %d of %d: want %v, got %v", i, len(want), w, got[i])
		}
	}
}

// inputAt returns an input that starts some elements into its memory.
func inputAt(g *G.ExprGraph, dtype tensor.Dtype, a ndarray, offset int) *G.Node {
	n := offset + len(a.data)
	padded := ndarray{[]int{n}, append(make([]float64, offset), a.data...)}
	return reshape(slice(input(g, dtype, padded), 0, offset, n), a.shape...)
}

// wholeNumbers returns numbers from lo up to hi whose products and sums are exact in any precision and order.
func wholeNumbers(seed uint64, lo, hi float64, shape ...int) ndarray {
	return random(seed, lo, hi, shape...).each(math.Floor)
}

func TestGPUTranspose(t *testing.T) {
	// The last has more tiles than the grid has blocks.
	for _, shape := range [][]int{{1, 2, 2}, {3, 33, 65}, {2, 1100, 3}, {2, 3, 1100}, {5, 70, 17}, {1, 9, 200}, {65540, 2, 3}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			recipe(func(g *G.ExprGraph) *G.Node {
				x := inputAt(g, f32, random(1, -1, 1, shape...), 1)
				return reshape(transpose(x, 0, 2, 1), x.Shape().TotalSize())
			}).requireAsOnCPU(t, gputest.Device(t))
		})
	}
}

func TestGPUConcat(t *testing.T) {
	for _, dtype := range []tensor.Dtype{f32, f64, tensor.Uint8} {
		for _, c := range []struct {
			outer, offset int
			widths        []int
		}{
			{1, 0, []int{1, 1}},
			{37, 0, []int{3, 1, 31}},
			{19, 0, []int{16, 64}},
			{19, 1, []int{16, 64}},
			{3, 0, slices.Repeat([]int{1, 2, 5}, 50)},
		} {
			t.Run(fmt.Sprint(dtype, c), func(t *testing.T) {
				recipe(func(g *G.ExprGraph) *G.Node {
					var pieces []*G.Node
					for i, width := range c.widths {
						pieces = append(pieces, inputAt(g, dtype, wholeNumbers(uint64(i), 0, 256, c.outer, width), c.offset))
					}
					return concat(1, pieces...)
				}).requireAsOnCPU(t, gputest.Device(t))
			})
		}
	}
}

func TestGPUEmbed(t *testing.T) {
	for _, dtype := range floats {
		for _, c := range []struct{ inner, start, end, step int }{{3, 2, 9, 1}, {8, 0, 4, 1}, {5, 1, 10, 3}, {4, 3, 11, 2}} {
			t.Run(fmt.Sprint(dtype, c), func(t *testing.T) {
				recipe(func(g *G.ExprGraph) *G.Node {
					x := input(g, dtype, random(1, 1, 2, 7, 11, c.inner))
					part := G.Must(G.Slice(x, nil, G.S(c.start, c.end, c.step)))
					flat := G.Must(G.Reshape(part, tensor.Shape{part.Shape().TotalSize()}))
					gradients, err := G.Grad(G.Must(G.Sum(G.Must(G.Square(flat)))), x)
					require.NoError(t, err)
					return gradients[0]
				}).requireAsOnCPU(t, gputest.Device(t))
			})
		}
	}
}

// reduceShapes are (outer, length, inner). The last three take two launches.
var reduceShapes = [][]int{{301, 3, 1}, {67, 31, 1}, {2, 1500, 1}, {3, 7, 70}, {5, 130, 3}, {1, 16500, 1}, {1, 4200, 3}, {2, 530, 33}}

func TestGPUReduce(t *testing.T) {
	for _, dtype := range dtypes {
		for _, shape := range reduceShapes {
			x := wholeNumbers(1, -1000, 1000, shape...)
			operands := map[graph.Fn]ndarray{graph.Add: x, graph.Min: x, graph.Max: x}
			switch dtype {
			case tensor.Uint8:
				x = wholeNumbers(1, 3, 250, shape...)
				operands = map[graph.Fn]ndarray{graph.Add: x, graph.Min: x, graph.Max: x}
			case tensor.Bool:
				rare := random(1, 0, float64(shape[1]), shape...)
				operands = map[graph.Fn]ndarray{
					graph.And: rare.each(func(x float64) float64 { return truth(x > 0.7) }),
					graph.Or:  rare.each(func(x float64) float64 { return truth(x < 0.7) }),
				}
			}
			for fn, x := range operands {
				t.Run(fmt.Sprint(dtype, shape, fn), func(t *testing.T) {
					recipe(func(g *G.ExprGraph) *G.Node {
						return reduce(fn, inputAt(g, dtype, x, 1), 1)
					}).requireAsOnCPU(t, gputest.Device(t))
				})
			}
		}
	}
}

func TestGPUReduceSpecialValues(t *testing.T) {
	for _, length := range []int{3, 31, 16500} {
		// Each row is a filler with one other value in it.
		pairs := [][2]float64{{1, math.NaN()}, {1, math.Inf(1)}, {math.Inf(1), math.Inf(-1)}, {0, math.Copysign(0, -1)}, {math.Copysign(0, -1), 0}}
		x := generate([]int{len(pairs), length}, func(i []int) float64 { return pairs[i[0]][int(truth(i[1] == length/2))] })
		for _, dtype := range floats {
			for _, fn := range []graph.Fn{graph.Add, graph.Min, graph.Max} {
				t.Run(fmt.Sprint(dtype, length, fn), func(t *testing.T) {
					recipe(func(g *G.ExprGraph) *G.Node { return reduce(fn, input(g, dtype, x), 1) }).requireAsOnCPU(t, gputest.Device(t))
				})
			}
		}
	}
}

func TestGPUSumRoundsOnce(t *testing.T) {
	for _, length := range []int{3, 31, 16500} {
		x := generate([]int{length}, func([]int) float64 { return 1 })
		x.data[0], x.data[length-1] = 1<<40, -1<<40
		got := recipe(func(g *G.ExprGraph) *G.Node { return reduce(graph.Add, input(g, f32, x)) }).on(t, gputest.Device(t))
		assert.Equal(t, []float64{float64(length - 2)}, got)
	}
}
