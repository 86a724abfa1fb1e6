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

// A builtinCase is a formula, once in Gorgonia's ops and once in plain Go.
type builtinCase struct {
	name     string
	shapes   [][]int
	positive bool // the inputs are
	build    func(in []*G.Node) (*G.Node, error)
	want     func(in []ndarray) ndarray
	flat     bool // it has no gradient
}

func (c builtinCase) String() string { return fmt.Sprint(c.name, c.shapes) }

func (c builtinCase) inputs(dtype tensor.Dtype) (arrays []ndarray, nodes []*G.Node) {
	g := G.NewGraph()
	for i, shape := range c.shapes {
		a := random(uint64(i), -2, 2, shape...)
		if c.positive {
			a = random(uint64(i), 0.5, 2, shape...)
		}
		arrays, nodes = append(arrays, a), append(nodes, input(g, dtype, a))
	}
	return arrays, nodes
}

var oddShapes = [][]int{{}, {1}, {7}, {1, 1}, {1, 5}, {5, 1}, {3, 5}, {2, 1, 3}, {2, 3, 5, 3}}

func unaryCases() (cases []builtinCase) {
	for _, f := range []struct {
		name           string
		build          func(*G.Node) (*G.Node, error)
		want           func(float64) float64
		positive, flat bool
	}{
		{name: "Abs", build: G.Abs, want: math.Abs},
		{name: "Sign", build: G.Sign, want: func(x float64) float64 { return math.Copysign(1, x) }, flat: true},
		{name: "Ceil", build: G.Ceil, want: math.Ceil, flat: true},
		{name: "Floor", build: G.Floor, want: math.Floor, flat: true},
		{name: "Sin", build: G.Sin, want: math.Sin},
		{name: "Cos", build: G.Cos, want: math.Cos},
		{name: "Exp", build: G.Exp, want: math.Exp},
		{name: "Expm1", build: G.Expm1, want: math.Expm1},
		{name: "Log", build: G.Log, want: math.Log, positive: true},
		{name: "Log2", build: G.Log2, want: math.Log2, positive: true},
		{name: "Log1p", build: G.Log1p, want: math.Log1p, positive: true},
		{name: "Neg", build: G.Neg, want: func(x float64) float64 { return -x }},
		{name: "Square", build: G.Square, want: func(x float64) float64 { return x * x }},
		{name: "Cube", build: G.Cube, want: func(x float64) float64 { return x * x * x }},
		{name: "Sqrt", build: G.Sqrt, want: math.Sqrt, positive: true},
		{name: "Inverse", build: G.Inverse, want: func(x float64) float64 { return 1 / x }, positive: true},
		{name: "InverseSqrt", build: G.InverseSqrt, want: func(x float64) float64 { return 1 / math.Sqrt(x) }, positive: true},
		{name: "Tanh", build: G.Tanh, want: math.Tanh},
		{name: "Sigmoid", build: G.Sigmoid, want: sigmoid},
		{name: "Softplus", build: G.Softplus, want: softplus},
		{name: "Rectify", build: G.Rectify, want: func(x float64) float64 { return max(x, 0) }},
		{
			name: "LeakyRelu", build: func(x *G.Node) (*G.Node, error) { return G.LeakyRelu(x, 0.25) },
			want: func(x float64) float64 { return max(x, x/4) },
		},
	} {
		for _, shape := range oddShapes {
			cases = append(cases, builtinCase{
				name: f.name, shapes: [][]int{shape}, positive: f.positive, flat: f.flat,
				build: func(in []*G.Node) (*G.Node, error) { return f.build(in[0]) },
				want:  func(in []ndarray) ndarray { return in[0].each(f.want) },
			})
		}
	}
	return cases
}

func sigmoid(x float64) float64  { return 1 / (1 + math.Exp(-x)) }
func softplus(x float64) float64 { return math.Log1p(math.Exp(x)) }

func binaryCases() (cases []builtinCase) {
	add := func(name string, build func(x, y *G.Node) (*G.Node, error), want func(x, y float64) float64, pairs ...[][]int) {
		for _, shapes := range pairs {
			cases = append(cases, builtinCase{
				name: name, shapes: shapes, positive: true,
				build: func(in []*G.Node) (*G.Node, error) { return build(in[0], in[1]) },
				want:  func(in []ndarray) ndarray { return in[0].zip(want, in[1]) },
			})
		}
	}
	var equal [][][]int
	for _, shape := range oddShapes {
		equal = append(equal, [][]int{shape, shape})
	}
	withScalars := append([][][]int{{{}, {3, 5}}, {{3, 5}, {}}, {{1}, {}}, {{}, {5, 1}}}, equal...)
	add("Add", G.Add, plus, withScalars...)
	add("Sub", G.Sub, minus, withScalars...)
	add("HadamardProd", G.HadamardProd, times, withScalars...)
	add("HadamardDiv", G.HadamardDiv, divided, withScalars...)
	add("Pow", G.Pow, math.Pow, withScalars...)
	add("MinBetween", G.MinBetween, math.Min, equal[1:]...)
	add("MaxBetween", G.MaxBetween, math.Max, equal[1:]...)

	for _, shapes := range [][][]int{
		{{3, 5}, {1, 5}}, {{3, 5}, {3, 1}}, {{1, 5}, {3, 5}}, {{3, 1}, {1, 5}}, {{3, 5}, {1, 1}},
		{{2, 3, 5}, {1, 3, 1}}, {{2, 1, 5}, {2, 3, 5}}, {{2, 3, 5, 3}, {1, 3, 1, 1}}, {{1, 3, 5}, {1, 3, 1}},
	} {
		var left, right []byte
		for axis := range shapes[0] {
			if x, y := shapes[0][axis], shapes[1][axis]; x < y {
				left = append(left, byte(axis))
			} else if y < x {
				right = append(right, byte(axis))
			}
		}
		add("BroadcastAdd", func(x, y *G.Node) (*G.Node, error) { return G.BroadcastAdd(x, y, left, right) }, plus, shapes)
		add("BroadcastDiv", func(x, y *G.Node) (*G.Node, error) { return G.BroadcastHadamardDiv(x, y, left, right) }, divided, shapes)
	}
	add("Bias", func(x, y *G.Node) (*G.Node, error) { return G.BroadcastAdd(x, y, nil, []byte{0}) }, plus,
		[][]int{{3, 5}, {5}}, [][]int{{1, 5}, {5}}, [][]int{{3, 1}, {1}}, [][]int{{1, 5}, {1, 5}})
	return cases
}

func productCases() (cases []builtinCase) {
	add := func(name string, build func(x, y *G.Node) (*G.Node, error), x, y, asLeft, asRight []int) {
		cases = append(cases, builtinCase{
			name: name, shapes: [][]int{x, y},
			build: func(in []*G.Node) (*G.Node, error) { return build(in[0], in[1]) },
			want:  func(in []ndarray) ndarray { return in[0].reshape(asLeft...).matMul(in[1].reshape(asRight...)) },
		})
	}
	batched := func(x, y *G.Node) (*G.Node, error) { return G.BatchedMatMul(x, y) }
	for _, s := range [][3]int{{3, 5, 7}, {1, 5, 7}, {3, 1, 7}, {3, 5, 1}, {1, 5, 1}, {1, 1, 7}, {3, 1, 1}, {1, 1, 1}} {
		m, k, n := s[0], s[1], s[2]
		add("Mul", G.Mul, []int{m, k}, []int{k, n}, []int{m, k}, []int{k, n})
		add("BatchedMatMul", batched, []int{2, m, k}, []int{2, k, n}, []int{2, m, k}, []int{2, k, n})
		if n == 1 {
			add("Mul", G.Mul, []int{m, k}, []int{k}, []int{m, k}, []int{k, 1})
		}
		if m == 1 {
			add("Mul", G.Mul, []int{k}, []int{k, n}, []int{1, k}, []int{k, n})
		}
		if m == 1 && n == 1 {
			add("Mul", G.Mul, []int{k}, []int{k}, []int{1, k}, []int{k, 1})
		}
		if k == 1 {
			add("OuterProd", G.OuterProd, []int{m}, []int{n}, []int{m, 1}, []int{1, n})
		}
	}
	cases = append(cases, builtinCase{
		name: "BatchedMatMulOfTransposes", shapes: [][]int{{2, 5, 3}, {2, 7, 5}},
		build: func(in []*G.Node) (*G.Node, error) { return G.BatchedMatMul(in[0], in[1], true, true) },
		want:  func(in []ndarray) ndarray { return in[0].transpose(0, 2, 1).matMul(in[1].transpose(0, 2, 1)) },
	})
	add("BatchedMatMul", batched, []int{1, 3, 5}, []int{1, 5, 2}, []int{3, 5}, []int{5, 2})
	add("BatchedMatMul", batched, []int{2, 3, 3, 5}, []int{2, 3, 5, 2}, []int{6, 3, 5}, []int{6, 5, 2})
	return cases
}

func oneInput(name string, shape []int, build func(*G.Node) (*G.Node, error), want func(ndarray) ndarray) builtinCase {
	return builtinCase{
		name: name, shapes: [][]int{shape},
		build: func(in []*G.Node) (*G.Node, error) { return build(in[0]) },
		want:  func(in []ndarray) ndarray { return want(in[0]) },
	}
}

func reductionCases() (cases []builtinCase) {
	for _, shape := range slices.Concat(oddShapes[1:], [][]int{{2, 3, 2, 3, 2}}) {
		choices := [][]int{nil}
		for axis := range shape {
			choices = append(choices, []int{axis})
		}
		if len(shape) > 2 {
			choices = append(choices, []int{0, 2}, []int{1, 2})
		}
		for _, axes := range choices {
			add := func(name string, build func(*G.Node, ...int) (*G.Node, error), want func(ndarray) ndarray) {
				cases = append(cases, oneInput(fmt.Sprint(name, axes), shape,
					func(x *G.Node) (*G.Node, error) { return build(x, slices.Clone(axes)...) }, want))
			}
			add("Sum", G.Sum, func(a ndarray) ndarray { return a.fold(plus, axes...) })
			add("Max", G.Max, func(a ndarray) ndarray { return a.fold(math.Max, axes...) })
			add("Mean", G.Mean, func(a ndarray) ndarray {
				sum := a.fold(plus, axes...)
				return sum.each(func(x float64) float64 { return x * float64(len(sum.data)) / float64(len(a.data)) })
			})
			if len(axes) > 1 {
				continue
			}
			softmax := func(a ndarray) ndarray {
				axis := append(slices.Clone(axes), len(shape)-1)[0]
				return a.each(math.Exp).zip(divided, a.each(math.Exp).fold(plus, axis))
			}
			add("SoftMax", G.SoftMax, softmax)
			add("LogSoftMax", G.LogSoftMax, func(a ndarray) ndarray { return softmax(a).each(math.Log) })
		}
	}
	return cases
}

func layoutCases() (cases []builtinCase) {
	for _, s := range [][2][]int{{{3, 5}, {15}}, {{6}, {2, 1, 3}}, {{5, 1}, {1, 5}}, {{2, 3, 4}, {4, 6}}, {{1}, {1, 1}}} {
		cases = append(cases, oneInput(fmt.Sprint("TanhReshapeAdd", s[1]), s[0], func(x *G.Node) (*G.Node, error) {
			return G.Add(G.Must(G.Reshape(G.Must(G.Tanh(x)), s[1])), G.Must(G.Reshape(x, s[1])))
		}, func(a ndarray) ndarray { return a.each(math.Tanh).zip(plus, a) }))
	}
	for _, s := range [][2][]int{
		{{3, 5}, {1, 0}}, {{1, 5}, {1, 0}}, {{5, 1}, {1, 0}}, {{2, 3, 5}, {1, 2, 0}}, {{2, 1, 3}, {2, 0, 1}},
		{{2, 3, 5}, {0, 2, 1}}, {{2, 3, 5, 3}, {0, 2, 3, 1}},
	} {
		cases = append(cases, oneInput(fmt.Sprint("Transpose", s[1]), s[0],
			func(x *G.Node) (*G.Node, error) { return G.Transpose(x, slices.Clone(s[1])...) },
			func(a ndarray) ndarray { return a.transpose(s[1]...) }))
	}
	for _, s := range []struct {
		shape                  []int
		axis, start, end, step int
	}{
		{[]int{7}, 0, 2, 5, 1}, {[]int{7}, 0, 3, 4, 1}, {[]int{7}, 0, 1, 7, 2}, {[]int{7}, 0, 0, 6, 2},
		{[]int{3, 5}, 0, 1, 2, 1}, {[]int{3, 5}, 1, 4, 5, 1}, {[]int{3, 5}, 1, 1, 4, 1}, {[]int{3, 7}, 1, 0, 6, 3},
		{[]int{3, 7}, 1, 1, 7, 3}, {[]int{1, 5}, 1, 1, 3, 1}, {[]int{5, 1}, 0, 1, 3, 1}, {[]int{5, 1}, 1, 0, 1, 1},
		{[]int{2, 3, 5}, 1, 1, 3, 1}, {[]int{2, 3, 5}, 2, 2, 3, 1}, {[]int{2, 1, 3}, 2, 1, 3, 1},
	} {
		cases = append(cases, oneInput(fmt.Sprintf("Slice%d(%d:%d:%d)", s.axis, s.start, s.end, s.step), s.shape,
			func(x *G.Node) (*G.Node, error) {
				return G.Slice(x, append(make([]tensor.Slice, s.axis), G.S(s.start, s.end, s.step))...)
			},
			func(a ndarray) ndarray { return a.slice(s.axis, s.start, s.end, s.step) }))
	}
	for axis, pairs := range [][][][]int{
		{{{3}, {5}}, {{1}, {1}}, {{2, 5}, {3, 5}}, {{1, 5}, {3, 5}}, {{2, 1}, {3, 1}}},
		{{{3, 2}, {3, 5}}, {{3, 1}, {3, 1}}, {{1, 2}, {1, 5}}, {{2, 1, 3}, {2, 4, 3}}},
		{{{2, 3, 2}, {2, 3, 1}}},
	} {
		for _, shapes := range pairs {
			cases = append(cases, builtinCase{
				name: fmt.Sprint("Concat", axis), shapes: shapes,
				build: func(in []*G.Node) (*G.Node, error) { return G.Concat(axis, in...) },
				want:  func(in []ndarray) ndarray { return in[0].concat(axis, in[1]) },
			})
		}
	}
	return cases
}

func builtinCases() []builtinCase {
	return slices.Concat(unaryCases(), binaryCases(), productCases(), reductionCases(), layoutCases())
}

func toleranceOf(dtype tensor.Dtype) float64 {
	if dtype == f32 {
		return 1e-5
	}
	return 1e-12
}

func TestBuiltinValues(t *testing.T) {
	for _, c := range builtinCases() {
		t.Run(c.String(), func(t *testing.T) {
			for _, dtype := range floats {
				arrays, nodes := c.inputs(dtype)
				y, err := c.build(nodes)
				require.NoError(t, err)
				run(t, y.Graph())
				requireClose(t, c.want(arrays).data, elements(y.Value()), toleranceOf(dtype))
				assert.Equal(t, dtype, y.Value().Dtype())
				for i, n := range nodes {
					assert.Equal(t, arrays[i].data, elements(n.Value()), "the run changed an input")
				}
			}
		})
	}
}

func TestBuiltinComparisons(t *testing.T) {
	left, right := []float64{1, 2, 3, math.NaN()}, []float64{2, 2, 2, 2}
	for name, c := range map[string]struct {
		build func(x, y *G.Node, same bool) (*G.Node, error)
		want  []float64
	}{
		"Lt": {G.Lt, []float64{1, 0, 0, 0}}, "Lte": {G.Lte, []float64{1, 1, 0, 0}},
		"Gt": {G.Gt, []float64{0, 0, 1, 0}}, "Gte": {G.Gte, []float64{0, 1, 1, 0}},
		"Eq": {G.Eq, []float64{0, 1, 0, 0}}, "Ne": {G.Ne, []float64{1, 0, 1, 1}},
	} {
		for _, dtype := range floats {
			for _, other := range []ndarray{{[]int{4, 1}, right}, {nil, right[:1]}} {
				g := G.NewGraph()
				x, y := input(g, dtype, ndarray{[]int{4, 1}, left}), input(g, dtype, other)
				same, asBool := G.Must(c.build(x, y, true)), G.Must(c.build(x, y, false))
				run(t, g)
				assert.Equal(t, c.want, elements(same.Value()), name)
				assert.Equal(t, c.want, elements(asBool.Value()), name)
				assert.Equal(t, dtype, same.Value().Dtype(), name)
				assert.Equal(t, tensor.Bool, asBool.Value().Dtype(), name)
			}
		}
	}
}

func TestBuiltinConvType(t *testing.T) {
	for _, pair := range [][2]tensor.Dtype{{f32, f64}, {f64, f32}, {tensor.Int, f32}, {f64, tensor.Int}} {
		a := counting(3, 1, 5)
		y := G.Must(G.ConvType(input(G.NewGraph(), pair[0], a), pair[0], pair[1]))
		assert.Equal(t, a.data, evaluate(t, y))
		assert.Equal(t, pair[1], y.Value().Dtype())
	}
}

func TestBuiltinRead(t *testing.T) {
	g := G.NewGraph()
	x := graph.Input(g, "x", vector(1, 2, 3))
	square := G.Must(G.Square(x))
	total := G.Must(G.Sum(square))
	var readX, readSquare, readTotal G.Value
	G.Read(x, &readX)
	G.Read(square, &readSquare)
	G.Read(total, &readTotal)
	p := run(t, g)

	require.NoError(t, G.Let(x, vector(2, 3, 4)))
	require.NoError(t, p.RunAll())
	assert.Equal(t, []float64{2, 3, 4}, elements(readX))
	assert.Equal(t, []float64{4, 9, 16}, elements(readSquare))
	assert.Equal(t, []float64{29}, elements(readTotal))
	assert.Equal(t, []float64{29}, elements(total.Value()), "reading a root leaves it a root")
}

func TestSoftMaxOfLargeInputsIsFinite(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1000, 1000, -1000))
	assert.Equal(t, []float64{0.5, 0.5, 0}, evaluate(t, G.Must(G.SoftMax(x))))
	x = graph.Input(G.NewGraph(), "x", x.Value())
	requireClose(t, []float64{-math.Ln2, -math.Ln2, -2000 - math.Ln2}, evaluate(t, G.Must(G.LogSoftMax(x))), 1e-6)
}
