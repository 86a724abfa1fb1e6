package graph_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

var (
	f32, f64 = tensor.Float32, tensor.Float64
	floats   = []tensor.Dtype{f32, f64}
	numbers  = []tensor.Dtype{f32, f64, tensor.Int32, tensor.Int64, tensor.Int, tensor.Uint8}
	dtypes   = append(slices.Clone(numbers), tensor.Bool)
)

// valueOf converts a to a Gorgonia value. It stores elements by reflection, so owes nothing to the compiler.
func valueOf(dtype tensor.Dtype, a ndarray) G.Value {
	backing := reflect.MakeSlice(reflect.SliceOf(dtype.Type), len(a.data), len(a.data))
	for i, x := range a.data {
		if dtype == tensor.Bool {
			backing.Index(i).SetBool(x != 0)
		} else {
			backing.Index(i).Set(reflect.ValueOf(x).Convert(dtype.Type))
		}
	}
	if len(a.shape) == 0 {
		return G.NewConstant(backing.Index(0).Interface()).Value()
	}
	return tensor.New(tensor.WithShape(a.shape...), tensor.WithBacking(backing.Interface()))
}

func vector(xs ...float64) G.Value { return valueOf(f32, ndarray{[]int{len(xs)}, xs}) }

// elements returns a copy of a value's elements.
func elements(v G.Value) []float64 {
	if v == nil {
		return nil
	}
	data := reflect.ValueOf(graph.DataOf(v))
	if data.Kind() != reflect.Slice {
		data = reflect.Append(reflect.Zero(reflect.SliceOf(data.Type())), data)
	}
	xs := make([]float64, data.Len())
	for i := range xs {
		if x := data.Index(i); x.Kind() == reflect.Bool {
			xs[i] = truth(x.Bool())
		} else {
			xs[i] = x.Convert(f64.Type).Float()
		}
	}
	return xs
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// random returns numbers in [lo, hi) that float32 holds exactly.
func random(seed uint64, lo, hi float64, shape ...int) ndarray {
	r := rand.New(rand.NewPCG(seed, 0))
	return generate(shape, func([]int) float64 { return float64(float32(lo + (hi-lo)*r.Float64())) })
}

// counting returns 0, 1, 2, ... up to a prime that a byte holds, and again from 0.
func counting(shape ...int) ndarray {
	next := -1
	return generate(shape, func([]int) float64 { next++; return float64(next % 251) })
}

type lowering = func(b *graph.Builder, in []graph.Value) graph.Value

// named and apply add an op that is known to be valid.
func named(name string, lower lowering, inputs ...*G.Node) *G.Node {
	return G.Must(graph.Apply(graph.Op{Name: name, Lower: lower}, inputs...))
}

func apply(lower lowering, inputs ...*G.Node) *G.Node { return named("op", lower, inputs...) }

func mapping(fn graph.Fn) lowering {
	return func(b *graph.Builder, in []graph.Value) graph.Value { return b.Map(fn, in...) }
}

func mapped(fn graph.Fn, inputs ...*G.Node) *G.Node {
	return named(fn.String(), mapping(fn), inputs...)
}

func assigning(b *graph.Builder, in []graph.Value) graph.Value { return b.Assign(in[0], in[1]) }

func assign(state, v *G.Node) *G.Node { return named("Assign", assigning, state, v) }

func transpose(x *G.Node, order ...int) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Transpose(in[0], order...) }, x)
}

func reshape(x *G.Node, shape ...int) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Reshape(in[0], shape...) }, x)
}

func slice(x *G.Node, axis, start, end int) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Slice(in[0], axis, start, end) }, x)
}

func broadcast(x *G.Node, shape ...int) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Broadcast(in[0], shape...) }, x)
}

func reduce(fn graph.Fn, x *G.Node, axes ...int) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Reduce(fn, in[0], axes...) }, x)
}

func concat(axis int, xs ...*G.Node) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Concat(axis, in...) }, xs...)
}

func cast(x *G.Node, dtype tensor.Dtype) *G.Node {
	return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Cast(in[0], dtype) }, x)
}

func number(x float32) *G.Node { return G.NewConstant(x) }

func input(g *G.ExprGraph, dtype tensor.Dtype, a ndarray) *G.Node {
	return graph.Input(g, "x", valueOf(dtype, a))
}

func state(g *G.ExprGraph, value G.Value) *G.Node { return G.Must(graph.State(g, "s", value)) }

// kernelFunc makes a kernel of one item from a function.
type kernelFunc func(args graph.Args)

func (f kernelFunc) CPU(args graph.Args) []graph.Task {
	return []graph.Task{{Items: 1, Run: func([]float32, int, int) { f(args) }}}
}

type bumpKernel struct{}

func (bumpKernel) CPU(args graph.Args) []graph.Task {
	return kernelFunc(func(args graph.Args) { graph.Data[float32](args.State[0])[0]++ }).CPU(args)
}

func (bumpKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	const ptx = `.version 8.0
.target sm_80
.address_size 64
.visible .entry bump(.param .u64 state) {
	.reg .u64 %at;
	.reg .f32 %x;
	ld.param.u64 %at, [state];
	ld.f32 %x, [%at];
	add.rn.f32 %x, %x, 0f3F800000;
	st.f32 [%at], %x;
	ret;
}`
	return []graph.Launch{{PTX: ptx, Entry: "bump", Params: graph.Slots(args.State[0])}}
}

// bump adds 1 to the first element of a float32 state, with a kernel.
func bump(version *G.Node) *G.Node {
	return named("Bump", func(b *graph.Builder, in []graph.Value) graph.Value {
		return b.Call(graph.Call{Kernel: bumpKernel{}, State: in})[0]
	}, version)
}

// testDevice is where compile puts programs. It is nil, for the CPU, except while a GPU test repeats another.
var testDevice graph.Device

func compile(t testing.TB, g *G.ExprGraph, options ...graph.Option) *graph.Program {
	t.Helper()
	p, err := graph.Compile(g, append([]graph.Option{graph.On(testDevice)}, options...)...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// run compiles a graph and runs it once.
func run(t testing.TB, g *G.ExprGraph, options ...graph.Option) *graph.Program {
	t.Helper()
	p := compile(t, g, options...)
	require.NoError(t, p.RunAll())
	return p
}

// evaluate computes one node.
func evaluate(t testing.TB, n *G.Node) []float64 {
	t.Helper()
	require.NoError(t, run(t, n.Graph(), graph.Only(n)).Close())
	return elements(n.Value())
}

func gradientOf(t testing.TB, n *G.Node) []float64 {
	t.Helper()
	gradient, err := n.Grad()
	require.NoError(t, err)
	return elements(gradient)
}

func runOnTape(g *G.ExprGraph, options ...G.VMOpt) error {
	machine := G.NewTapeMachine(g, options...)
	defer machine.Close()
	return machine.RunAll()
}
