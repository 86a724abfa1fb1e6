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
)

// A chain works on blocks of 512 elements. These shapes end a row before, at and after the end of one.
var blockShapes = [][]int{{3, 5, 7}, {2, 3, 171}, {2, 1, 511}, {1, 3, 512}, {2, 2, 513}, {300, 3, 2}, {1, 1, 1}}

// oneOfEachWidth covers the kernels that only move elements.
var oneOfEachWidth = []tensor.Dtype{tensor.Uint8, f32, tensor.Int32, f64}

func TestViews(t *testing.T) {
	for _, dtype := range oneOfEachWidth {
		for _, shape := range blockShapes {
			g, a, size := G.NewGraph(), counting(shape...), shape[0]*shape[1]*shape[2]
			x := input(g, dtype, a)
			want := map[*G.Node]ndarray{}
			for _, order := range [][]int{{0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
				want[transpose(x, order...)] = a.transpose(order...)
				want[reshape(transpose(x, order...), size)] = a.transpose(order...).reshape(size)
			}
			for axis, n := range shape {
				half, last := a.slice(axis, n/2, n, 1), a.slice(axis, n-1, n, 1)
				want[slice(x, axis, n/2, n)] = half
				want[transpose(slice(x, axis, n/2, n), 0, 2, 1)] = half.transpose(0, 2, 1)
				want[broadcast(slice(x, axis, n-1, n), shape...)] = last.broadcast(shape...)
				want[mapped(graph.Max, x, slice(x, axis, n-1, n))] = a.zip(math.Max, last)
				want[concat(axis, x, slice(x, axis, n/2, n), x)] = a.concat(axis, half).concat(axis, a)
			}
			twice := append([]int{2}, shape...)
			want[broadcast(x, twice...)] = a.broadcast(twice...)
			want[broadcast(slice(reshape(x, size), 0, size-1, size), shape...)] = ndarray{nil, a.data[size-1:]}.broadcast(shape...)

			run(t, g)
			for n, w := range want {
				require.Equal(t, w.shape, []int(n.Value().Shape()))
				require.True(t, slices.Equal(w.data, elements(n.Value())), "%v of shape %v, node %d", dtype, shape, n.ID())
			}
		}
	}
}

func TestReduce(t *testing.T) {
	folds := map[graph.Fn]func(x, y float64) float64{
		graph.Add: plus, graph.Min: math.Min, graph.Max: math.Max, graph.And: math.Min, graph.Or: math.Max,
	}
	for fn, fold := range folds {
		for _, shape := range blockShapes {
			a, kinds := random(1, 0, 100, shape...).each(math.Floor), numbers
			if fn == graph.And || fn == graph.Or {
				a, kinds = a.each(func(x float64) float64 { return truth(x < 2 == (fn == graph.Or)) }), []tensor.Dtype{tensor.Bool}
			}
			for _, axes := range [][]int{nil, {0}, {1}, {2}, {0, 1}, {2, 0}, {1, 2}} {
				folded := a.fold(fold, axes...)
				for _, dtype := range kinds {
					want := folded
					if dtype == tensor.Uint8 {
						want = folded.each(func(x float64) float64 { return math.Mod(x, 256) })
					}
					got := evaluate(t, reduce(fn, input(G.NewGraph(), dtype, a), axes...))
					require.Equal(t, want.data, got, "%v of %v %v along %v", fn, dtype, shape, axes)
				}
			}
		}
	}
}

func TestReduceKeepsNaN(t *testing.T) {
	for _, fn := range []graph.Fn{graph.Add, graph.Min, graph.Max} {
		for _, dtype := range floats {
			x := input(G.NewGraph(), dtype, ndarray{[]int{2, 2}, []float64{0, 0, 0, math.NaN()}})
			requireClose(t, []float64{0, math.NaN()}, evaluate(t, reduce(fn, x, 0)), 0)
			requireClose(t, []float64{0, math.NaN()}, evaluate(t, reduce(fn, x, 1)), 0)
		}
	}
}

// Added one by one in float32, these sums would be off by 1e-4.
func TestLongSumsKeepTheirPrecision(t *testing.T) {
	const n = 1 << 16
	tenth := graph.Input(G.NewGraph(), "x", vector(0.1))
	requireClose(t, []float64{0.1 * n}, evaluate(t, reduce(graph.Add, broadcast(tenth, n))), 1e-7)
	requireClose(t, []float64{0.1 * n, 0.1 * n}, evaluate(t, reduce(graph.Add, broadcast(tenth, n, 2), 0)), 1e-5)
}

func TestMatMul(t *testing.T) {
	matMul := func(b *graph.Builder, in []graph.Value) graph.Value { return b.MatMul(in[0], in[1], in[2:]...) }
	for _, s := range [][3]int{{1, 1, 1}, {1, 7, 1}, {5, 1, 3}, {1, 9, 17}, {7, 300, 19}, {33, 5, 35}} {
		left, right, bias := random(1, -1, 1, s[0], s[1]), random(2, -1, 1, s[1], s[2]), random(3, -1, 1, s[2])
		product := left.matMul(right)
		for _, dtype := range floats {
			for variant := range 8 {
				t.Run(fmt.Sprint(s, dtype, variant), func(t *testing.T) {
					g := G.NewGraph()
					stored := func(a ndarray, transposed bool) *G.Node {
						if transposed {
							return transpose(input(g, dtype, a.transpose(1, 0)), 1, 0)
						}
						return input(g, dtype, a)
					}
					in, want := []*G.Node{stored(left, variant&1 != 0), stored(right, variant&2 != 0)}, product
					if variant&4 != 0 {
						in, want = append(in, input(g, dtype, bias)), product.zip(plus, bias)
					}
					y := apply(matMul, in...)
					assert.Equal(t, 1, run(t, g).Report().Launches)
					requireClose(t, want.data, elements(y.Value()), toleranceOf(dtype))
				})
			}
		}
	}
}

func TestConst(t *testing.T) {
	table := tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{1, 2, 3, 4, 5, 6}))
	column, err := table.Slice(nil, G.S(1))
	require.NoError(t, err)
	y := apply(func(b *graph.Builder, in []graph.Value) graph.Value {
		return b.Map(graph.Add, b.Map(graph.Mul, b.Const(table), in[0]), b.Reshape(b.Const(column.(*tensor.Dense)), 2, 1))
	}, graph.Input(G.NewGraph(), "x", vector(10)))
	assert.Equal(t, []float64{12, 22, 32, 45, 55, 65}, evaluate(t, y))
}

func TestBuilderRefuses(t *testing.T) {
	type (
		builder = *graph.Builder
		value   = graph.Value
	)
	kernel := kernelFunc(func(graph.Args) {})
	giving := func(b builder, out graph.Type) value {
		return b.Call(graph.Call{Kernel: kernel, Out: []graph.Type{out}})[0]
	}
	nineAxes := func(b builder, x value) value {
		corner := b.Slice(b.Slice(x, 0, 0, 1), 1, 0, 1)
		return b.Transpose(b.Map(graph.Neg, b.Broadcast(corner, slices.Repeat([]int{2}, 9)...)), 8, 7, 6, 5, 4, 3, 2, 1, 0)
	}
	for want, lower := range map[string]func(b builder, x value) value{ // x: float32 (2, 3)
		"Add takes 2 operands, not 1":      func(b builder, x value) value { return b.Map(graph.Add, x) },
		"200 is not an elementwise":        func(b builder, x value) value { return b.Map(200, x) },
		"0 is not an elementwise":          func(b builder, x value) value { return b.Map(0, x) },
		"the dtypes differ":                func(b builder, x value) value { return b.Map(graph.Add, x, b.Scalar(f64, 1)) },
		"the condition is float32":         func(b builder, x value) value { return b.Map(graph.Select, x, x, x) },
		"do not broadcast":                 func(b builder, x value) value { return b.Map(graph.Add, x, b.Reshape(x, 3, 2)) },
		"dtype int16 is not supported":     func(b builder, x value) value { return b.Cast(x, tensor.Int16) },
		"dtype int8 is not supported":      func(b builder, _ value) value { return b.Scalar(tensor.Int8, 1) },
		"cannot reshape [2 3] to [5]":      func(b builder, x value) value { return b.Reshape(x, 5) },
		"cannot reshape [2 3] to [-2 -3]":  func(b builder, x value) value { return b.Reshape(x, -2, -3) },
		"[0 0] is not an order":            func(b builder, x value) value { return b.Transpose(x, 0, 0) },
		"cannot take 1:4 along axis 1":     func(b builder, x value) value { return b.Slice(x, 1, 1, 4) },
		"cannot take 1:1":                  func(b builder, x value) value { return b.Slice(x, 1, 1, 1) },
		"has no axis -1":                   func(b builder, x value) value { return b.Slice(x, -1, 0, 1) },
		"cannot broadcast shape [2 3]":     func(b builder, x value) value { return b.Broadcast(x, 3) },
		"nothing to concatenate":           func(b builder, _ value) value { return b.Concat(0) },
		"has shape [3 2], want [any 3]":    func(b builder, x value) value { return b.Concat(0, x, b.Reshape(x, 3, 2)) },
		"cannot reduce float32 with Mul":   func(b builder, x value) value { return b.Reduce(graph.Mul, x) },
		"has no axis 2":                    func(b builder, x value) value { return b.Reduce(graph.Add, x, 2) },
		"the right matrix has shape [2 3]": func(b builder, x value) value { return b.MatMul(x, x) },
		"the bias has shape [2 3]":         func(b builder, x value) value { return b.MatMul(x, b.Transpose(x, 1, 0), x) },
		"cannot assign float64":            func(b builder, x value) value { return b.Assign(x, b.Scalar(f64, 1)) },
		"can be written in place":          func(b builder, x value) value { return b.Assign(b.Map(graph.Neg, x), x) },
		"only an input":                    func(b builder, x value) value { return b.Assign(b.Slice(x, 0, 0, 1), b.Scalar(f32, 1)) },
		"written twice in one call":        func(b builder, x value) value { return b.Call(graph.Call{Kernel: kernel, State: []value{x, x}})[0] },
		"a call has no kernel":             func(b builder, _ value) value { return b.Call(graph.Call{})[0] },
		"has no elements":                  func(b builder, _ value) value { return giving(b, graph.Type{Dtype: f32, Shape: []int{0}}) },
		"is too large": func(b builder, _ value) value {
			return giving(b, graph.Type{Dtype: f32, Shape: []int{1 << 30, 1 << 30}})
		},
		"more than 8 axes":          func(b builder, x value) value { return b.Reduce(graph.Add, nineAxes(b, x)) },
		"constant: it has no value": func(b builder, _ value) value { return b.Const(nil) },
		"Lower gave no value":       func(builder, value) value { return value{} },
		"nil pointer":               func(b builder, _ value) value { return b.Map(graph.Neg, value{}) },
		"panic: on purpose":         func(builder, value) value { panic("on purpose") },
	} {
		_, err := graph.Apply(graph.Op{Name: "Faulty", Lower: func(b builder, in []value) value { return lower(b, in[0]) }},
			input(G.NewGraph(), f32, counting(2, 3)))
		assert.ErrorContains(t, err, "Faulty: ")
		assert.ErrorContains(t, err, want)
	}
}
