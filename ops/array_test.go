package ops_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

var (
	f32     = tensor.Float32
	f64     = tensor.Float64
	i32     = tensor.Int32
	i64     = tensor.Int64
	boolean = tensor.Bool

	nan = math.NaN()
	inf = math.Inf(1)
)

// An array is a tensor as the references see it: float64 in C order, whatever its dtype.
type array struct {
	dtype tensor.Dtype
	shape []int
	data  []float64
	known []int // if not nil, the only elements that a reference has worked out
}

func sizeOf(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func zeros(dtype tensor.Dtype, shape ...int) array {
	return array{dtype: dtype, shape: shape, data: make([]float64, sizeOf(shape))}
}

// filled returns an array whose element i is f(i), rounded if the dtype is float32.
func filled(dtype tensor.Dtype, shape []int, f func(i int) float64) array {
	a := zeros(dtype, shape...)
	for i := range a.data {
		if a.data[i] = f(i); dtype == f32 {
			a.data[i] = float64(float32(a.data[i]))
		}
	}
	return a
}

func vector(dtype tensor.Dtype, data ...float64) array {
	return filled(dtype, []int{len(data)}, func(i int) float64 { return data[i] })
}

func scalar(dtype tensor.Dtype, x float64) array { return vector(dtype, x).reshaped() }

func indices(shape ...int) array {
	return filled(i32, shape, func(i int) float64 { return float64(i) })
}

func (a array) reshaped(shape ...int) array { return array{dtype: a.dtype, shape: shape, data: a.data} }

func (a array) clone() array {
	return array{dtype: a.dtype, shape: a.shape, data: slices.Clone(a.data)}
}

// broadcast returns element i of a, stretched to a shape by NumPy's rule.
func (a array) broadcast(shape []int, i int) float64 {
	at, stride := 0, 1
	for back := 1; back <= len(a.shape); back++ {
		own, full := a.shape[len(a.shape)-back], shape[len(shape)-back]
		at += i % full % own * stride
		i, stride = i/full, stride*own
	}
	return a.data[at]
}

func number(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// value returns a copy of the array for Gorgonia.
func (a array) value() G.Value {
	data := reflect.MakeSlice(reflect.SliceOf(a.dtype.Type), len(a.data), len(a.data))
	for i, x := range a.data {
		if a.dtype == boolean {
			data.Index(i).SetBool(x != 0)
		} else {
			data.Index(i).Set(reflect.ValueOf(x).Convert(a.dtype.Type))
		}
	}
	if len(a.shape) == 0 {
		return G.NewConstant(data.Index(0).Interface()).Value()
	}
	return tensor.New(tensor.WithShape(a.shape...), tensor.WithBacking(data.Interface()))
}

// arrayOf returns a copy of a Gorgonia value.
func arrayOf(v G.Value) array {
	a := zeros(v.Dtype(), v.Shape().Clone()...)
	data := reflect.ValueOf(graph.DataOf(v))
	for i := range a.data {
		x := data
		if data.Kind() == reflect.Slice {
			x = data.Index(i)
		}
		if a.dtype == boolean {
			a.data[i] = number(x.Bool())
		} else {
			a.data[i] = x.Convert(f64.Type).Float()
		}
	}
	return a
}

// requireClose wants each element within tolerance·(1 + |want|). A tolerance of 0 wants equal bits, but for a NaN's.
func requireClose(t require.TestingT, want, got array, tolerance float64, name string) {
	require.Equal(t, want.dtype.String(), got.dtype.String(), name)
	require.Equal(t, fmt.Sprint(want.shape), fmt.Sprint(got.shape), name)
	check := func(i int) {
		w, g := want.data[i], got.data[i]
		same := math.Float64bits(w) == math.Float64bits(g) || math.IsNaN(w) && math.IsNaN(g)
		if !same && (math.IsInf(w, 0) || !(math.Abs(w-g) < tolerance*(1+math.Abs(w)))) {
			require.Failf(t, "values differ", "%s, element %d of %v: want %v, got %v", name, i, want.shape, w, g)
		}
	}
	if want.known == nil {
		for i := range want.data {
			check(i)
		}
	}
	for _, i := range want.known {
		check(i)
	}
}

// A source makes the same random arrays in every run.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(1, 2))} }

func (r source) uniform(lo, hi float64, shape ...int) array {
	return filled(f32, shape, func(int) float64 { return lo + (hi-lo)*r.Float64() })
}

func (r source) floats(shape ...int) array { return r.uniform(-1, 1, shape...) }

// ints returns int32 values from lo to hi, both included.
func (r source) ints(lo, hi int, shape ...int) array {
	return filled(i32, shape, func(int) float64 { return float64(lo + r.IntN(hi-lo+1)) })
}

func (r source) bools(chance float64, shape ...int) array {
	return filled(boolean, shape, func(int) float64 { return number(r.Float64() < chance) })
}
