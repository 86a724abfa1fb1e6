package ops_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func gelu(x float64) float64 { return x * distuv.UnitNormal.CDF(x) }

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// digamma takes a fixed number of terms, so that it is smooth enough for finite differences.
func digamma(x float64) (sum float64) {
	for k := range 40 {
		sum -= 1 / (x + float64(k))
	}
	x += 40
	return sum + math.Log(x) - 1/(2*x) - 1/(12*x*x) + 1/(120*x*x*x*x)
}

// mapped returns f of each element of the operands, which broadcast against each other.
func mapped(dtype tensor.Dtype, operands []array, f func(x []float64) float64) array {
	var shape []int
	for _, a := range operands {
		for len(shape) < len(a.shape) {
			shape = slices.Insert(shape, 0, 1)
		}
		for axis, n := range a.shape {
			own := &shape[len(shape)-len(a.shape)+axis]
			*own = max(*own, n)
		}
	}
	out, x := zeros(dtype, shape...), make([]float64, len(operands))
	for i := range out.data {
		for j, a := range operands {
			x[j] = a.broadcast(shape, i)
		}
		out.data[i] = f(x)
	}
	return out
}

func mapCase(fn graph.Fn, dtype tensor.Dtype, f func(x []float64) float64, gradients []int, in ...array) opCase {
	name := fmt.Sprint("Map/", fn, "/", in[len(in)-1].dtype)
	for _, a := range in {
		name += fmt.Sprint(a.shape)
	}
	return opCase{
		name: name, inputs: in, gradients: gradients, tolerance: 2e-6,
		build:     func(in []*G.Node) []*G.Node { return one(ops.Map(fn, in...)) },
		reference: func(in []array) []array { return []array{mapped(dtype, in, f)} },
	}
}

func choose(x []float64) float64 {
	if x[0] != 0 {
		return x[1]
	}
	return x[2]
}

func mapCases(r source) []opCase { return slices.Concat(unaryCases(r), binaryCases(r), selectCases(r)) }

func unaryCases(r source) (cases []opCase) {
	sign := func(x float64) float64 { return number(x > 0) - number(x < 0) }
	for _, u := range []struct {
		fn graph.Fn
		lo float64
		f  func(float64) float64
	}{
		{graph.Neg, -3, func(x float64) float64 { return -x }},
		{graph.Abs, -3, math.Abs},
		{graph.Sign, -3, sign},
		{graph.Floor, -3, math.Floor},
		{graph.Ceil, -3, math.Ceil},
		{graph.Round, -3, math.RoundToEven},
		{graph.Sqrt, 0.1, math.Sqrt},
		{graph.Exp, -3, math.Exp},
		{graph.Expm1, -3, math.Expm1},
		{graph.Log, 0.1, math.Log},
		{graph.Log1p, -0.9, math.Log1p},
		{graph.Sin, -3, math.Sin},
		{graph.Cos, -3, math.Cos},
		{graph.Tanh, -3, math.Tanh},
		{graph.Sigmoid, -3, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
		{graph.Softplus, -3, func(x float64) float64 { return math.Log(1 + math.Exp(x)) }},
		{graph.ReLU, -3, func(x float64) float64 { return max(x, 0) }},
		{graph.GELU, -3, gelu},
		{graph.LogGamma, 0.1, logGamma},
		{graph.Digamma, 0.1, digamma},
		{graph.Trigamma, 0.1, func(x float64) float64 { return mathext.Zeta(2, x) }},
	} {
		gradients := []int{0}
		if u.fn == graph.Trigamma {
			gradients = nil
		}
		double := r.uniform(u.lo, 3, 5)
		double.dtype = f64
		for _, x := range []array{r.uniform(u.lo, 3, 1), r.uniform(u.lo, 3, 3, 13), double} {
			cases = append(cases, mapCase(u.fn, x.dtype, func(x []float64) float64 { return u.f(x[0]) }, gradients, x))
		}
	}
	return append(cases,
		mapCase(graph.GELU, f32, func(x []float64) float64 { return gelu(x[0]) }, nil, r.uniform(-6, 6, 7, 9001)),
		mapCase(graph.Not, boolean, func(x []float64) float64 { return 1 - x[0] }, nil, r.bools(0.5, 3, 5)),
	)
}

func binaryCases(r source) (cases []opCase) {
	add := func(x []float64) float64 { return x[0] + x[1] }
	mul := func(x []float64) float64 { return x[0] * x[1] }
	for _, b := range []struct {
		fn graph.Fn
		f  func(x []float64) float64
	}{
		{graph.Add, add},
		{graph.Sub, func(x []float64) float64 { return x[0] - x[1] }},
		{graph.Mul, mul},
		{graph.Div, func(x []float64) float64 { return x[0] / x[1] }},
		{graph.Min, slices.Min[[]float64]},
		{graph.Max, slices.Max[[]float64]},
		{graph.Pow, func(x []float64) float64 { return math.Pow(x[0], x[1]) }},
	} {
		for _, shapes := range [][2][]int{
			{{}, {}}, {{1, 1}, {1}}, {{3, 11}, {3, 11}}, {{}, {7}}, {{5, 1}, {3}}, {{2, 3, 1, 2, 5}, {3, 3, 1, 1}},
		} {
			x, y := r.uniform(0.3, 2, shapes[0]...), r.uniform(0.3, 2, shapes[1]...)
			cases = append(cases, mapCase(b.fn, f32, b.f, []int{0, 1}, x, y))
		}
		if f := b.f; b.fn != graph.Pow {
			whole := func(x []float64) float64 {
				if b.fn == graph.Div && x[1] == 0 {
					return 0
				}
				return math.Trunc(f(x))
			}
			cases = append(cases, mapCase(b.fn, i32, whole, nil, r.ints(-9, 9, 7, 1), vector(i32, -2, 0, 3)))
		}
	}

	for _, c := range []struct {
		fn graph.Fn
		f  func(x, y float64) bool
	}{
		{graph.Less, func(x, y float64) bool { return x < y }},
		{graph.LessEqual, func(x, y float64) bool { return x <= y }},
		{graph.Equal, func(x, y float64) bool { return x == y }},
		{graph.NotEqual, func(x, y float64) bool { return x != y }},
	} {
		f := func(x []float64) float64 { return number(c.f(x[0], x[1])) }
		special := vector(f32, -inf, -1, 0, 2, nan)
		cases = append(cases,
			mapCase(c.fn, boolean, f, nil, special.reshaped(5, 1), special),
			mapCase(c.fn, boolean, f, nil, r.ints(-1, 1, 3, 7), r.ints(-1, 1, 7)))
	}

	// Gorgonia adds up the gradients of a node that is used twice, and treats axes of length 1 in its own way.
	for _, shape := range [][]int{{}, {1}, {1, 1}, {1, 3}, {3, 1}, {1, 2, 1, 1, 3}} {
		c := mapCase(graph.Mul, f32, func(x []float64) float64 { return x[0] * x[0] }, []int{0}, r.floats(shape...))
		c.build = func(in []*G.Node) []*G.Node { return one(ops.Map(graph.Mul, in[0], in[0])) }
		cases = append(cases, c)
	}

	reluGrad := func(x []float64) float64 { return number(x[0] > 0) * x[1] }
	geluGrad := func(x []float64) float64 { return (gelu(x[0]+1e-6) - gelu(x[0]-1e-6)) / 2e-6 * x[1] }
	return append(cases,
		mapCase(graph.And, boolean, mul, nil, r.bools(0.5, 5, 1), r.bools(0.5, 7)),
		mapCase(graph.Or, boolean, slices.Max[[]float64], nil, r.bools(0.5, 5, 1), r.bools(0.5, 7)),
		mapCase(graph.ReLUGrad, f32, reluGrad, nil, vector(f32, 0, 1, 2), r.floats(3)),
		mapCase(graph.GELUGrad, f32, geluGrad, nil, r.uniform(-3, 3, 19), r.floats(19)),
	)
}

func selectCases(r source) []opCase {
	cases := []opCase{
		mapCase(graph.Select, f32, choose, []int{1, 2}, r.bools(0.5, 1), r.floats(1), r.floats(1)),
		mapCase(graph.Select, f32, choose, []int{1, 2}, r.bools(0.5, 7, 1), r.floats(7, 3), r.floats()),
		mapCase(graph.Select, f32, choose, []int{1, 2}, vector(boolean, 1, 0), vector(f32, 1, nan), vector(f32, inf, 2)),
		mapCase(graph.Select, i32, choose, nil, r.bools(0.5, 5, 3), r.ints(0, 9, 3), r.ints(0, 9, 5, 1)),
		mapCase(graph.Select, boolean, choose, nil, r.bools(0.5, 9), r.bools(0.5, 9), r.bools(0.5, 9)),
	}
	for i := range cases {
		cases[i].build = func(in []*G.Node) []*G.Node { return one(ops.Select(in[0], in[1], in[2])) }
	}
	return cases
}

func castCases(r source) (cases []opCase) {
	add := func(x array, to tensor.Dtype, gradients ...int) {
		cases = append(cases, opCase{
			name: fmt.Sprint("Cast/", x.dtype, x.shape, "to_", to), inputs: []array{x}, gradients: gradients,
			build: func(in []*G.Node) []*G.Node { return one(ops.Cast(in[0], to)) },
			reference: func(in []array) []array {
				return []array{mapped(to, in, func(v []float64) float64 {
					switch x := v[0]; {
					case to == boolean:
						return number(x != 0)
					case to == i32 && math.IsNaN(x):
						return 0
					case to == i32:
						return float64(int(min(max(x, math.MinInt32), math.MaxInt32)))
					default:
						return x
					}
				})}
			},
		})
	}
	special := vector(f32, -inf, -3e9, -1.9, -0.5, 0, 0.5, 1.9, 3e9, inf, nan)
	add(special, i32)
	add(special, boolean)
	add(r.ints(-3, 3, 3, 5), f32)
	add(r.ints(-3, 3), i64)
	add(r.ints(-1, 1, 9), boolean)
	add(r.bools(0.5, 1, 7), f32)
	add(r.floats(1, 5), f64, 0)
	add(r.floats(3), f32, 0)
	return cases
}

// Finite differences say nothing at a kink or a pole.
func TestGradientsAtSpecialPoints(t *testing.T) {
	for _, c := range []struct {
		fn           graph.Fn
		x, y, dx, dy []float64
	}{
		{graph.Min, []float64{1}, []float64{1}, []float64{1}, []float64{0}},
		{graph.Max, []float64{1}, []float64{1}, []float64{1}, []float64{0}},
		{graph.Pow, []float64{0, 0, 0}, []float64{0, 1, 2}, []float64{0, 1, 0}, []float64{0, 0, 0}},
	} {
		got := evaluate(t, func(in []*G.Node) []*G.Node {
			return must(G.Grad(total(must(ops.Map(c.fn, in...))), in...))
		}, vector(f32, c.x...), vector(f32, c.y...))
		assert.Equal(t, c.dx, got[0].data, c.fn)
		assert.Equal(t, c.dy, got[1].data, c.fn)
	}
}

func TestMissingGradientIsAnError(t *testing.T) {
	for fn, operands := range map[graph.Fn]int{graph.Trigamma: 1, graph.ReLUGrad: 2, graph.GELUGrad: 2} {
		x := graph.Input(G.NewGraph(), "x", vector(f32, 1, 2).value())
		_, err := G.Grad(total(must(ops.Map(fn, slices.Repeat([]*G.Node{x}, operands)...))), x)
		assert.ErrorContains(t, err, fn.String()+" has no gradient")
	}
}
