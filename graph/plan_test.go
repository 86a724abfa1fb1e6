package graph_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

func TestStepCounts(t *testing.T) {
	relu := func(x *G.Node) *G.Node { return mapped(graph.ReLU, x) }
	for name, c := range map[string]struct {
		build func(x *G.Node) // x: (3, 5, 7)
		steps int
	}{
		"a chain":                     {func(x *G.Node) { cast(mapped(graph.Less, relu(mapped(graph.Exp, x)), number(2)), f64) }, 1},
		"a chain of built-in ops":     {func(x *G.Node) { G.Must(G.Tanh(G.Must(G.Add(G.Must(G.Square(x)), x)))) }, 1},
		"a diamond":                   {func(x *G.Node) { y := relu(x); mapped(graph.Add, mapped(graph.Exp, y), y) }, 1},
		"a chain across a reshape":    {func(x *G.Node) { relu(reshape(relu(x), 15, 7)) }, 1},
		"a chain that ends in state":  {func(x *G.Node) { assign(x, relu(mapped(graph.Exp, x))) }, 1},
		"a strided operand":           {func(x *G.Node) { mapped(graph.Add, x, slice(x, 1, 2, 3)) }, 1},
		"a value that two chains use": {func(x *G.Node) { y := relu(x); mapped(graph.Exp, y); mapped(graph.Neg, y) }, 3},
		"a result that is broadcast":  {func(x *G.Node) { mapped(graph.Add, x, relu(slice(x, 0, 0, 1))) }, 2},
		"equal work":                  {func(x *G.Node) { reduce(graph.Add, relu(x)); reduce(graph.Add, relu(x)) }, 2},
		"contiguous views":            {func(x *G.Node) { slice(reshape(x, 15, 7), 0, 2, 9) }, 0},
		"a transpose":                 {func(x *G.Node) { transpose(x, 0, 2, 1) }, 1},
		"transposes that cancel":      {func(x *G.Node) { transpose(transpose(x, 1, 2, 0), 2, 0, 1) }, 0},
		"transposes that cancel across a chain": {func(x *G.Node) {
			y := transpose(x, 0, 2, 1)
			transpose(mapped(graph.Add, relu(y), slice(y, 2, 0, 1)), 0, 2, 1)
		}, 1},
		"transposes that cancel before a kernel": {func(x *G.Node) {
			reduce(graph.Add, transpose(relu(transpose(x, 1, 2, 0)), 2, 0, 1), 2)
		}, 2},
		"neighbouring axes": {func(x *G.Node) { reduce(graph.Max, x, 1, 2) }, 1},
		"separate axes":     {func(x *G.Node) { reduce(graph.Max, x, 0, 2) }, 2},
	} {
		g := G.NewGraph()
		c.build(input(g, f32, counting(3, 5, 7)))
		assert.Len(t, run(t, g).Explain().Steps, c.steps, name)
	}
}

func TestArenaOfAChain(t *testing.T) {
	const bytes = 4 * 1024
	g := G.NewGraph()
	y := input(g, f32, counting(1024))
	for range 5 {
		y = mapped(graph.Neg, y)
	}
	assert.Equal(t, graph.Report{Launches: 1, ArenaBytes: bytes, UnplannedBytes: bytes}, compile(t, g).Report())
	assert.Equal(t, graph.Report{Launches: 5, ArenaBytes: bytes, UnplannedBytes: 5 * bytes},
		compile(t, g, graph.NoFusion()).Report(), "each function overwrites its operand")
	assert.Equal(t, graph.Report{Launches: 5, ArenaBytes: 5 * bytes, UnplannedBytes: 5 * bytes},
		compile(t, g, graph.NoFusion(), graph.NoReuse()).Report())
}

func TestArenaOfKernelsTakesTurns(t *testing.T) {
	const bytes = 8 * 16 * 16
	g := G.NewGraph()
	w := input(g, f64, counting(16, 16))
	y := w
	for range 6 {
		y = G.Must(G.Mul(y, w))
	}
	assert.Equal(t, graph.Report{Launches: 6, ArenaBytes: 2 * bytes, UnplannedBytes: 6 * bytes}, compile(t, g).Report())
}

func TestAnUpdateInPlaceNeedsNoArena(t *testing.T) {
	g := G.NewGraph()
	s := state(g, valueOf(f32, counting(1000)))
	assign(s, mapped(graph.Add, mapped(graph.Mul, s, number(0.9)), number(1)))
	assert.Equal(t, graph.Report{Launches: 1, StateBytes: 4000}, compile(t, g).Report())
}

// splitKernel gives x+1 and x+2, and counts its launches.
type splitKernel struct{ launches *atomic.Int32 }

func (k splitKernel) CPU(args graph.Args) []graph.Task {
	return []graph.Task{{Items: 1, Run: func([]float32, int, int) {
		k.launches.Add(1)
		for i, out := range args.Out {
			graph.Data[float32](out)[0] = graph.Data[float32](args.In[0])[0] + float32(i+1)
		}
	}}}
}

func TestNodesShareTheOutputsOfALaunch(t *testing.T) {
	x, kernel := graph.Input(G.NewGraph(), "x", G.NewF32(10)), splitKernel{new(atomic.Int32)}
	output := func(i int) *G.Node {
		return apply(func(b *graph.Builder, in []graph.Value) graph.Value {
			return b.Call(graph.Call{Kernel: kernel, In: in, Out: []graph.Type{{Dtype: f32}, {Dtype: f32}}})[i]
		}, x)
	}
	first, second := output(0), output(1)
	run(t, x.Graph())
	assert.Equal(t, []float64{11}, elements(first.Value()))
	assert.Equal(t, []float64{12}, elements(second.Value()))
	assert.EqualValues(t, 1, kernel.launches.Load())
}

// everyKernel returns a graph with each of the package's kernels, large enough for threads to share, and its results.
func everyKernel(t *testing.T, dtype tensor.Dtype) (*G.ExprGraph, []*G.Node) {
	g := G.NewGraph()
	x, w := input(g, dtype, random(1, -1, 1, 301, 65)), input(g, dtype, random(2, -1, 1, 65, 530))
	logits := G.Must(G.Slice(G.Must(G.Tanh(G.Must(G.Mul(x, w)))), nil, G.S(3, 525)))
	y := G.Must(G.Concat(1, G.Must(G.SoftMax(logits)), x))
	cost := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Max(G.Must(G.Transpose(y)), 0))))))
	gradients, err := G.Grad(cost, x, w)
	require.NoError(t, err)
	G.Read(cost, new(G.Value))
	total := state(g, valueOf(dtype, counting(301, 65)))
	assign(total, mapped(graph.Add, total, gradients[0]))
	return g, append(gradients, cost)
}

func TestARunAllocatesNothing(t *testing.T) {
	for _, threads := range []int{1, 3} {
		device := graph.NewCPU(threads)
		defer device.Close()
		for _, dtype := range floats {
			g, _ := everyKernel(t, dtype)
			p := run(t, g, graph.On(device))
			assert.Zero(t, testing.AllocsPerRun(3, func() { _ = p.RunAll() }), "%v on %v", dtype, device)
			assert.Less(t, p.Report().ArenaBytes, p.Report().UnplannedBytes)
		}
	}
}

func TestResultsDoNotDependOnThreadsOrPasses(t *testing.T) {
	for _, dtype := range floats {
		g, results := everyKernel(t, dtype)
		observe := func(threads int, options ...graph.Option) (all []float64) {
			device := graph.NewCPU(threads)
			defer device.Close()
			run(t, g, append(options, graph.On(device))...)
			for _, n := range results {
				all = append(all, elements(n.Value())...)
			}
			return all
		}
		assert.Equal(t, -1, firstDifference(observe(1, graph.NoFusion(), graph.NoReuse()), observe(3), true), dtype)
	}
}
