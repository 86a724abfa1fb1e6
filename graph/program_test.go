package graph_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

func TestWhichNodesHoldValues(t *testing.T) {
	g := G.NewGraph()
	x := graph.Input(g, "x", vector(1, 2, 3))
	hidden := G.Must(G.Neg(x))
	kept := G.Must(G.Square(hidden))
	root := mapped(graph.Add, kept, x)
	cost := differentiate(t, G.Must(G.Square(kept)), x)
	require.NoError(t, run(t, g, graph.Keep(kept)).Close())

	assert.Equal(t, []float64{2, 6, 12}, elements(root.Value()))
	assert.Equal(t, []float64{98}, elements(cost.Value()))
	assert.Equal(t, []float64{4, 32, 108}, gradientOf(t, x))
	assert.Equal(t, []float64{1, 4, 9}, elements(kept.Value()))
	assert.IsType(t, &graph.NotKept{}, hidden.Value())
}

func TestOnlyAndSubgraphsNeedNoOtherInputs(t *testing.T) {
	g := G.NewGraph()
	x, labels := graph.Input(g, "x", vector(1, 2)), G.NewVector(g, f32, G.WithShape(2), G.WithName("labels"))
	y := G.Must(G.Square(x))
	differentiate(t, G.Must(G.HadamardProd(y, labels)), x)
	assert.Equal(t, []float64{1, 4}, evaluate(t, y))

	require.NoError(t, G.Let(x, vector(3, 4)))
	run(t, g.SubgraphRoots(y))
	assert.Equal(t, []float64{9, 16}, elements(y.Value()))
}

func TestEmptyProgramsRun(t *testing.T) {
	assert.Zero(t, run(t, G.NewGraph()).Report())
	assert.Zero(t, run(t, mapped(graph.Neg, graph.Input(G.NewGraph(), "x", vector(1))).Graph(), graph.Only()).Report())
}

func TestInputsChangeBetweenRuns(t *testing.T) {
	g, first := G.NewGraph(), vector(1, 2)
	x, scale := graph.Input(g, "x", first), G.NewScalar(g, f32, G.WithName("scale"), G.WithValue(float32(2)))
	y, view := mapped(graph.Mul, x, scale), slice(x, 0, 1, 2)
	p := run(t, g)
	expect := func(want, wantView []float64) {
		t.Helper()
		require.NoError(t, p.RunAll())
		assert.Equal(t, want, elements(y.Value()))
		assert.Equal(t, wantView, elements(view.Value()))
	}
	graph.DataOf(first).([]float32)[1] = 7
	expect([]float64{2, 14}, []float64{7})
	require.NoError(t, G.Let(x, vector(3, 4)))
	expect([]float64{6, 8}, []float64{4})
	require.NoError(t, G.Let(scale, float32(10)))
	expect([]float64{30, 40}, []float64{4})
}

func TestAnInputMayBeRowsOfATensor(t *testing.T) {
	x := G.NewMatrix(G.NewGraph(), f32, G.WithShape(2, 2), G.WithName("batch"))
	y := mapped(graph.Neg, x)
	rows, err := valueOf(f32, counting(4, 2)).(*tensor.Dense).Slice(G.S(1, 3))
	require.NoError(t, err)
	require.NoError(t, G.Let(x, rows))
	assert.Equal(t, []float64{-2, -3, -4, -5}, evaluate(t, y))
}

func TestBadInputValues(t *testing.T) {
	matrix := func(shape ...int) *tensor.Dense { return valueOf(f32, counting(shape...)).(*tensor.Dense) }
	transposed := matrix(2, 2)
	require.NoError(t, transposed.T())
	columns, err := matrix(2, 4).Slice(nil, G.S(0, 2))
	require.NoError(t, err)

	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, "it has no value"},
		{float32(1), "it is float32 of shape (2, 2), but its value is float32 of shape ()"},
		{1.0, "but its value is float64"},
		{transposed, "not contiguous"},
		{columns, "not contiguous"},
		{tensor.New(tensor.WithShape(2, 2), tensor.AsFortran([]float32{1, 2, 3, 4})), "not contiguous"},
	} {
		x := G.NewMatrix(G.NewGraph(), f32, G.WithShape(2, 2), G.WithName("x"))
		y := mapped(graph.Abs, x)
		p := compile(t, x.Graph())
		if c.value != nil {
			require.NoError(t, G.Let(x, c.value))
		}
		err := p.RunAll()
		assert.ErrorContains(t, err, `input "x"`)
		assert.ErrorContains(t, err, c.want)

		require.NoError(t, G.Let(x, matrix(2, 2)))
		require.NoError(t, p.RunAll())
		assert.Equal(t, []float64{0, 1, 2, 3}, elements(y.Value()))
	}
}

func TestFallback(t *testing.T) {
	g := G.NewGraph()
	x := input(g, f32, counting(1, 1, 1, 2))
	larger := G.Must(G.Upsample2D(x, 2))
	G.WithName("larger")(larger)
	y := mapped(graph.Neg, larger)

	_, err := graph.Compile(g)
	assert.Regexp(t, `node "larger": op .*upsampleOp has no kernel: pass AllowFallback`, err)
	assert.Equal(t, []string{"larger"}, run(t, g, graph.AllowFallback()).Report().Fallbacks)
	assert.Equal(t, []float64{0, 0, -1, -1, 0, 0, -1, -1}, elements(y.Value()))
}

// foreignOp is a G.Op that the compiler does not know. It has the type and shape rules of the op it embeds.
type foreignOp struct {
	G.Op
	do func(x G.Value) (G.Value, error)
}

func (op foreignOp) Do(in ...G.Value) (G.Value, error) { return op.do(in[0]) }

func foreign(x *G.Node, do func(G.Value) (G.Value, error)) *G.Node {
	model := G.Must(G.Neg(graph.Input(G.NewGraph(), "x", x.Value())))
	return G.Must(G.ApplyOp(foreignOp{model.Op(), do}, x))
}

func TestFallbackCannotChangeItsInput(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	y := foreign(x, func(v G.Value) (G.Value, error) { graph.DataOf(v).([]float32)[0] = 9; return v, nil })
	run(t, x.Graph(), graph.AllowFallback())
	assert.Equal(t, []float64{9, 2}, elements(y.Value()))
	assert.Equal(t, []float64{1, 2}, elements(x.Value()))
}

func TestFaultyFallbackIsAnError(t *testing.T) {
	runWith := func(result G.Value, err error) error {
		y := foreign(graph.Input(G.NewGraph(), "x", vector(1, 2)), func(G.Value) (G.Value, error) { return result, err })
		return compile(t, y.Graph(), graph.AllowFallback()).RunAll()
	}
	for _, result := range []G.Value{nil, vector(1), valueOf(tensor.Int32, counting(2))} {
		assert.ErrorContains(t, runWith(result, nil), "Do did not give the node's float32 of shape [2]")
	}
	assert.ErrorIs(t, runWith(nil, errors.ErrUnsupported), errors.ErrUnsupported)
}

// faultyKernel panics in its last item, which any thread may take, while broken is set.
type faultyKernel struct{ broken *bool }

func (k faultyKernel) CPU(graph.Args) []graph.Task {
	return []graph.Task{{Items: 64, Cost: 10_000, Run: func(_ []float32, _, hi int) {
		if hi == 64 && *k.broken {
			panic("out of thread")
		}
	}}}
}

func calling(kernel graph.Kernel) lowering {
	return func(b *graph.Builder, in []graph.Value) graph.Value {
		return b.Call(graph.Call{Kernel: kernel, State: in})[0]
	}
}

func TestAKernelsPanicIsAnError(t *testing.T) {
	for _, threads := range []int{1, 3} {
		device, broken := graph.NewCPU(threads), true
		defer device.Close()
		g := named("Faulty", calling(faultyKernel{&broken}), state(G.NewGraph(), vector(1))).Graph()
		p := compile(t, g, graph.On(device))
		assert.Regexp(t, `node "Faulty.*" \(graph/\w+.go:\d+\) failed: out of thread`, p.RunAll())
		assert.ErrorContains(t, runOnTape(g), "out of thread")
		broken = false
		assert.NoError(t, p.RunAll())
	}
}

func TestClosed(t *testing.T) {
	g, device := mapped(graph.Neg, graph.Input(G.NewGraph(), "x", vector(1))).Graph(), graph.NewCPU(2)
	p := run(t, g)
	require.NoError(t, p.Close())
	assert.EqualError(t, p.RunAll(), "the program is closed")

	p = run(t, g, graph.On(device))
	require.NoError(t, device.Close())
	assert.EqualError(t, p.RunAll(), "the device is closed")
	assert.EqualError(t, compile(t, g, graph.On(device)).RunAll(), "the device is closed")
	assert.NoError(t, device.Close())
}

func TestCancelStopsBetweenRuns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	g, count := G.NewGraph(), vector(0)
	cancelAtFive := kernelFunc(func(args graph.Args) {
		if graph.Data[float32](args.State[0])[0] == 5 {
			cancel()
		}
	})
	bump(apply(calling(cancelAtFive), bump(state(g, count))))
	p := compile(t, g)
	for range 2 {
		assert.ErrorIs(t, p.Run(ctx, 100), context.Canceled)
		assert.Equal(t, []float64{6}, elements(count))
	}
}

func TestProgramsTakeTurnsOnADevice(t *testing.T) {
	device, count := graph.NewCPU(2), vector(0)
	defer device.Close()
	var running sync.WaitGroup
	for range 4 {
		p := compile(t, bump(state(G.NewGraph(), count)).Graph(), graph.On(device))
		running.Go(func() { assert.NoError(t, p.Run(t.Context(), 250)) })
	}
	running.Wait()
	assert.Equal(t, []float64{1000}, elements(count))
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadArguments(t *testing.T) {
	g := G.NewGraph()
	x, stranger := graph.Input(g, "x", vector(1)), graph.Input(G.NewGraph(), "x", vector(1))
	neg, add := graph.Op{Lower: mapping(graph.Neg)}, graph.Op{Lower: mapping(graph.Add)}
	p := compile(t, g, nil, graph.On(nil))
	var noContext context.Context

	for _, c := range []struct {
		err  error
		want string
	}{
		{errorOf(graph.Compile(nil)), "the graph is nil"},
		{errorOf(graph.Compile(g, graph.Keep(nil))), "is nil or belongs to another graph"},
		{errorOf(graph.Compile(g, graph.Only(stranger))), "is nil or belongs to another graph"},
		{errorOf(graph.Apply(graph.Op{}, x)), "no Lower function"},
		{errorOf(graph.Apply(neg)), "an input is missing"},
		{errorOf(graph.Apply(add, x, nil)), "an input is missing"},
		{errorOf(graph.Apply(neg, number(1))), "no input belongs to a graph"},
		{errorOf(graph.Apply(add, x, stranger)), "different graphs"},
		{errorOf(graph.Apply(add, x, new(G.Node))), "different graphs"},
		{errorOf(graph.Apply(neg, G.Read(x, new(G.Value)))), "is a statement"},
		{errorOf(graph.Apply(neg, graph.Input(g, "x", nil))), "an input is missing"},
		{errorOf(graph.Apply(neg, graph.Input(g, "x", (*tensor.Dense)(nil)))), "an input is missing"},
		{errorOf(graph.Apply(neg, graph.Input(g, "x", new(tensor.Dense)))), "an input is missing"},
		{errorOf(graph.Apply(neg, graph.Input(nil, "x", vector(1)))), "an input is missing"},
		{errorOf(graph.State(nil, "s", vector(1))), "the graph is nil"},
		{errorOf(graph.State(g, "s", nil)), "it has no value"},
		{errorOf(graph.State(g, "s", (*G.F32)(nil))), "it has no value"},
		{errorOf(graph.State(g, "s", tensor.New(tensor.WithBacking([]int16{1, 2})))), "dtype int16 is not supported"},
		{errorOf(mapped(graph.Neg, x).Op().Do()), "got 0 values for 1 inputs"},
		{errorOf(mapped(graph.Neg, x).Op().Do(nil)), "is not float32 of shape"},
		{p.Run(t.Context(), -1), "cannot run a program -1 times"},
		{p.Run(noContext, 1), "the context is nil"},
	} {
		assert.ErrorContains(t, c.err, c.want)
	}
}

func TestLowerMustNotChangeItsMind(t *testing.T) {
	length := 1
	y := apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.Slice(in[0], 0, 0, length) },
		graph.Input(G.NewGraph(), "x", vector(1, 2)))
	length = 2
	assert.ErrorContains(t, errorOf(graph.Compile(y.Graph())), "Lower no longer gives float32 of shape [1]")
}

func TestAProgramLargerThanMemoryIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the size of memory is known only on Linux")
	}
	y := broadcast(input(G.NewGraph(), f64, counting(1)), 1<<21, 1<<21)
	assert.ErrorContains(t, errorOf(graph.Compile(y.Graph())), "it needs about 3694")
}

func TestDeviceNames(t *testing.T) {
	for threads, want := range map[int]string{1: "cpu (1 thread)", 3: "cpu (3 threads)"} {
		device := graph.NewCPU(threads)
		assert.Equal(t, want, device.String())
		assert.NoError(t, device.Close())
	}
}
