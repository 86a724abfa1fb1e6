package graph_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mathext"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func ofOne(f func(float64) float64) func(x, _ float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

var bools = []tensor.Dtype{tensor.Bool}

var fnCases = map[graph.Fn]struct {
	operands int
	dtypes   []tensor.Dtype
	want     func(x, y float64) float64
}{
	graph.Neg:      {1, numbers, func(x, _ float64) float64 { return -x }},
	graph.Abs:      {1, numbers, ofOne(math.Abs)},
	graph.Sign:     {1, numbers, func(x, _ float64) float64 { return truth(x > 0) - truth(x < 0) }},
	graph.Floor:    {1, floats, ofOne(math.Floor)},
	graph.Ceil:     {1, floats, ofOne(math.Ceil)},
	graph.Round:    {1, floats, ofOne(math.RoundToEven)},
	graph.Sqrt:     {1, floats, ofOne(math.Sqrt)},
	graph.Exp:      {1, floats, ofOne(math.Exp)},
	graph.Expm1:    {1, floats, ofOne(math.Expm1)},
	graph.Log:      {1, floats, ofOne(math.Log)},
	graph.Log1p:    {1, floats, ofOne(math.Log1p)},
	graph.Sin:      {1, floats, ofOne(math.Sin)},
	graph.Cos:      {1, floats, ofOne(math.Cos)},
	graph.Tanh:     {1, floats, ofOne(math.Tanh)},
	graph.Sigmoid:  {1, floats, ofOne(sigmoid)},
	graph.Softplus: {1, floats, ofOne(softplus)},
	graph.ReLU:     {1, floats, func(x, _ float64) float64 { return max(x, 0) }},
	graph.GELU:     {1, floats, func(x, _ float64) float64 { return x * normalCDF(x) }},
	graph.LogGamma: {1, floats, func(x, _ float64) float64 { return math.Log(math.Gamma(x)) }},
	graph.Digamma:  {1, floats, ofOne(mathext.Digamma)},
	graph.Trigamma: {1, floats, func(x, _ float64) float64 { return mathext.Zeta(2, x) }},
	graph.Add:      {2, numbers, plus},
	graph.Sub:      {2, numbers, minus},
	graph.Mul:      {2, numbers, times},
	graph.Div:      {2, numbers, divided},
	graph.Min:      {2, numbers, math.Min},
	graph.Max:      {2, numbers, math.Max},
	graph.Pow:      {2, floats, math.Pow},
	graph.ReLUGrad: {2, floats, func(y, dy float64) float64 { return truth(y > 0) * dy }},
	graph.GELUGrad: {2, floats, func(x, dy float64) float64 {
		return dy * (normalCDF(x) + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi))
	}},
	graph.Less:      {2, numbers, func(x, y float64) float64 { return truth(x < y) }},
	graph.LessEqual: {2, numbers, func(x, y float64) float64 { return truth(x <= y) }},
	graph.Equal:     {2, dtypes, func(x, y float64) float64 { return truth(x == y) }},
	graph.NotEqual:  {2, dtypes, func(x, y float64) float64 { return truth(x != y) }},
	graph.Not:       {1, bools, func(x, _ float64) float64 { return 1 - x }},
	graph.And:       {2, bools, math.Min},
	graph.Or:        {2, bools, math.Max},
}

// samples returns a little more than a block of values of a dtype, with many zeros, ties and halves.
func samples(seed uint64, dtype tensor.Dtype) ndarray {
	return random(seed, -6, 6, 531).each(func(x float64) float64 {
		switch {
		case slices.Contains(floats, dtype):
			return math.Round(4*x) / 4
		case dtype == tensor.Bool:
			return truth(x > 0)
		case dtype == tensor.Uint8:
			return float64(uint8(int(x)))
		}
		return math.Trunc(x)
	})
}

// wrapped is what integer arithmetic makes of an exact result.
func wrapped(dtype tensor.Dtype, x float64) float64 {
	switch {
	case slices.Contains(floats, dtype):
		return x
	case math.IsNaN(x) || math.IsInf(x, 0):
		return 0
	case dtype == tensor.Uint8:
		return float64(uint8(int(x)))
	}
	return math.Trunc(x)
}

// allFns returns the functions in the order of their values.
func allFns() (all []graph.Fn) {
	for fn := graph.Fn(1); fn.String() != "an unknown function"; fn++ {
		all = append(all, fn)
	}
	return all
}

func TestFnsKeepTheirValues(t *testing.T) {
	assert.Equal(t, "[Neg Abs Sign Floor Ceil Round Sqrt Exp Expm1 Log Log1p Sin Cos Tanh Sigmoid Softplus ReLU GELU LogGamma "+
		"Digamma Trigamma Add Sub Mul Div Min Max Pow ReLUGrad GELUGrad Less LessEqual Equal NotEqual Not And Or Select]",
		fmt.Sprint(allFns()), "a new function goes last")
}

func TestEveryFnOnEveryDtype(t *testing.T) {
	for _, fn := range allFns() {
		if fn == graph.Select {
			continue // its operands differ in dtype, and TestSelect has it
		}
		c, ok := fnCases[fn]
		require.True(t, ok, "%v has no case", fn)
		for _, dtype := range dtypes {
			t.Run(fn.String()+"/"+dtype.String(), func(t *testing.T) {
				g, a, b := G.NewGraph(), samples(1, dtype), samples(2, dtype)
				if fn == graph.LogGamma || fn == graph.Digamma || fn == graph.Trigamma {
					a = samples(1, dtype).each(func(x float64) float64 { return math.Abs(x) + 0.25 })
				}
				operands := []*G.Node{input(g, dtype, a), input(g, dtype, b)}[:c.operands]
				y, err := graph.Apply(graph.Op{Lower: mapping(fn)}, operands...)
				if !slices.Contains(c.dtypes, dtype) {
					require.ErrorContains(t, err, fn.String()+" is not defined on "+dtype.String())
					return
				}
				require.NoError(t, err)
				want := a.zip(func(x, y float64) float64 { return wrapped(dtype, c.want(x, y)) }, b)
				got := evaluate(t, y)
				tolerance := toleranceOf(dtype)
				if fn == graph.Digamma {
					tolerance = max(tolerance, 1e-10) // the precision of gonum's
				}
				requireClose(t, want.data, got, tolerance)

				folded := apply(func(builder *graph.Builder, _ []graph.Value) graph.Value {
					constants := []graph.Value{builder.Scalar(dtype, a.data[0]), builder.Scalar(dtype, b.data[0])}
					return builder.Map(fn, constants[:c.operands]...)
				}, operands[0])
				assert.Zero(t, run(t, g, graph.Only(folded)).Report().Launches)
				// The host folds constants, so they have its bits and not a GPU's.
				if testDevice == nil {
					tolerance = 0
				}
				requireClose(t, got[:1], elements(folded.Value()), tolerance)
			})
		}
	}
}

func TestSelect(t *testing.T) {
	for _, dtype := range dtypes {
		g, condition, yes, no := G.NewGraph(), samples(1, tensor.Bool), samples(2, dtype), samples(3, dtype)
		want := generate(yes.shape, func(i []int) float64 { return []ndarray{no, yes}[int(condition.at(i...))].at(i...) })
		y := mapped(graph.Select, input(g, tensor.Bool, condition), input(g, dtype, yes), input(g, dtype, no))
		requireClose(t, want.data, evaluate(t, y), 0)
	}
}

func TestNaNInElementwiseFunctions(t *testing.T) {
	nan := math.NaN()
	for _, dtype := range floats {
		g := G.NewGraph()
		x, y := input(g, dtype, ndarray{[]int{2}, []float64{nan, 1}}), input(g, dtype, ndarray{[]int{2}, []float64{1, nan}})
		requireClose(t, []float64{nan, nan}, evaluate(t, mapped(graph.Min, x, y)), 0)
		requireClose(t, []float64{nan, nan}, evaluate(t, mapped(graph.Max, x, y)), 0)
		requireClose(t, []float64{nan, 1}, evaluate(t, mapped(graph.Abs, x)), 0)
		requireClose(t, []float64{nan, 1}, evaluate(t, mapped(graph.ReLU, x)), 0)
		requireClose(t, []float64{1, 1}, evaluate(t, mapped(graph.Select, mapped(graph.Equal, x, x), x, y)), 0)
	}
}

func TestCastBetweenAllDtypes(t *testing.T) {
	for _, from := range dtypes {
		for _, to := range dtypes {
			a := counting(531)
			x := input(G.NewGraph(), from, a)
			if from == tensor.Bool || to == tensor.Bool {
				a = a.each(func(x float64) float64 { return truth(x != 0) })
			}
			y := cast(x, to)
			require.Equal(t, a.data, evaluate(t, y), "%v to %v", from, to)
			require.Equal(t, to, y.Value().Dtype())
		}
	}
}

func TestCastOfFloatsSaturates(t *testing.T) {
	a := ndarray{[]int{9}, []float64{math.NaN(), math.Inf(-1), math.Inf(1), -1.75, 0.5, 255.5, 1 << 31, -1 << 32, 1 << 63}}
	for _, from := range floats {
		for to, want := range map[tensor.Dtype]any{
			tensor.Uint8: []uint8{0, 0, 255, 0, 0, 255, 255, 0, 255},
			tensor.Int32: []int32{0, math.MinInt32, math.MaxInt32, -1, 0, 255, math.MaxInt32, math.MinInt32, math.MaxInt32},
			tensor.Int64: []int64{0, math.MinInt64, math.MaxInt64, -1, 0, 255, 1 << 31, -1 << 32, math.MaxInt64},
			tensor.Bool:  slices.Repeat([]bool{true}, 9),
		} {
			y := cast(input(G.NewGraph(), from, a), to)
			evaluate(t, y)
			assert.Equal(t, want, graph.DataOf(y.Value()), "%v to %v", from, to)
		}
	}
}

// Four-byte elements move through the float32 kernels, where these would be signalling NaNs.
func TestIntegersMoveBitForBit(t *testing.T) {
	a := counting(19, 33).each(func(x float64) float64 { return 0x7f800001 + x })
	x := input(G.NewGraph(), tensor.Int32, a)
	assert.Equal(t, a.transpose(1, 0).data, evaluate(t, transpose(x, 1, 0)))
	assert.Equal(t, a.slice(1, 0, 1, 1).broadcast(19, 33).data, evaluate(t, broadcast(slice(x, 1, 0, 1), 19, 33)))
}
