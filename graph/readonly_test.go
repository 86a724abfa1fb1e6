package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// squareInPlace is a Gorgonia op whose Do squares its input where it lies.
type squareInPlace struct {
	G.Op
	overwrites int
}

func (op squareInPlace) OverwritesInput() int { return op.overwrites }
func (op squareInPlace) DiffWRT(int) []bool   { return []bool{true} }

func (op squareInPlace) Do(in ...G.Value) (G.Value, error) {
	xs := graph.DataOf(in[0]).([]float32)
	for i, x := range xs {
		xs[i] = x * x
	}
	return in[0], nil
}

func (op squareInPlace) SymDiff(in G.Nodes, _, grad *G.Node) (G.Nodes, error) {
	return G.Nodes{squareGradient(in[0], grad)}, nil
}

func squareGradient(x, grad *G.Node) *G.Node { return mapped(graph.Mul, grad, mapped(graph.Add, x, x)) }

func TestAGorgoniaOpThatOverwritesItsInputGetsTheRightGradient(t *testing.T) {
	for _, declared := range []int{-1, 0} {
		x := graph.Input(G.NewGraph(), "x", vector(2, 3))
		model := G.Must(G.Neg(graph.Input(G.NewGraph(), "x", x.Value())))
		differentiate(t, product(x, G.Must(G.ApplyOp(squareInPlace{model.Op(), declared}, x))), x)
		require.NoError(t, run(t, x.Graph(), graph.AllowFallback()).RunAll())
		assert.Equal(t, []float64{12, 27}, gradientOf(t, x))
		assert.Equal(t, []float64{2, 3}, elements(x.Value()))
	}
}

func TestAGradientThatNeedsWhatItsOpOverwroteIsRightOrRefused(t *testing.T) {
	fourthPower := func(gradient func(x, grad *G.Node) *G.Node) *G.Node {
		x := graph.Input(G.NewGraph(), "x", vector(2, 3))
		y := G.Must(graph.Apply(graph.Op{
			Name: "Square",
			Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
				return b.Assign(in[0], b.Map(graph.Mul, in[0], in[0]))
			},
			Grad: func(_ int, in []*G.Node, _, grad *G.Node) (*G.Node, error) { return gradient(in[0], grad), nil },
		}, x))
		differentiate(t, product(y, y), x)
		return x
	}
	x := fourthPower(squareGradient) // 2x can be computed before the write
	run(t, x.Graph())
	assert.Equal(t, []float64{32, 108}, gradientOf(t, x))

	x = fourthPower(func(x, grad *G.Node) *G.Node { return mapped(graph.Mul, mapped(graph.Add, grad, grad), x) })
	assert.ErrorContains(t, errorOf(graph.Compile(x.Graph())), "needs the old version after the write")
	run(t, x.Graph(), graph.AllowCopies())
	assert.Equal(t, []float64{32, 108}, gradientOf(t, x))
}

// clampKernel copies the first element of its input, but raises it to 0 where it lies.
type clampKernel struct{}

func (clampKernel) CPU(args graph.Args) []graph.Task {
	return kernelFunc(func(args graph.Args) {
		x := graph.Data[float32](args.In[0])
		x[0] = max(x[0], 0)
		graph.Data[float32](args.Out[0])[0] = x[0]
	}).CPU(args)
}

func (clampKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	const ptx = `.version 8.0
.target sm_80
.address_size 64
.visible .entry clamp(.param .u64 in, .param .u64 out) {
	.reg .u64 %in, %out;
	.reg .f32 %x;
	ld.param.u64 %in, [in];
	ld.param.u64 %out, [out];
	ld.f32 %x, [%in];
	max.f32 %x, %x, 0f00000000;
	st.f32 [%in], %x;
	st.f32 [%out], %x;
	ret;
}`
	return []graph.Launch{{PTX: ptx, Entry: "clamp", Params: graph.Slots(args.In[0], args.Out[0])}}
}

func clampFirst(x *G.Node) *G.Node {
	return named("Clamp", func(b *graph.Builder, in []graph.Value) graph.Value {
		return b.Call(graph.Call{Kernel: clampKernel{}, In: in, Out: []graph.Type{{Dtype: f32}}})[0]
	}, x)
}

const wroteItsInput = `Clamp.* its kernel graph_test.clampKernel changed In\[0\].* Call.State`

func TestAKernelThatWritesItsInputIsAnError(t *testing.T) {
	for _, options := range [][]graph.Option{nil, {graph.CheckFinite()}, {graph.Resident(), graph.Strict()}} {
		x := graph.Input(G.NewGraph(), "x", vector(-1, 2))
		assert.Regexp(t, wroteItsInput, compile(t, clampFirst(x).Graph(), options...).RunAll())
		x = graph.Input(G.NewGraph(), "x", vector(1, 2))
		assert.Regexp(t, wroteItsInput, compile(t, clampFirst(mapped(graph.Neg, x)).Graph(), options...).RunAll(), "a computed value")
	}
}

func TestAWatchedProgramMakesEveryRun(t *testing.T) {
	g, count := G.NewGraph(), vector(0)
	y := clampFirst(bump(state(g, count)))
	p := compile(t, g)
	for _, times := range []int{0, 3, 2} {
		require.NoError(t, p.Run(t.Context(), times))
	}
	assert.Equal(t, []float64{5}, elements(y.Value()))
}

func TestAKernelThatWritesItsInputIsAnErrorOnTheTapeMachine(t *testing.T) {
	assert.Regexp(t, wroteItsInput, runOnTape(clampFirst(graph.Input(G.NewGraph(), "x", vector(-1, 2))).Graph()))
}

func TestTheCPUSeesAKernelThatStartsToWriteLater(t *testing.T) {
	for length, firstError := range map[int]int{2: 6, 20_000: 8} {
		x := input(G.NewGraph(), f32, counting(length))
		p := compile(t, clampFirst(x).Graph())
		require.NoError(t, p.Run(t.Context(), 5))
		for i := 6; i <= firstError; i++ {
			graph.DataOf(x.Value()).([]float32)[0] = -1
			assert.Equal(t, i == firstError, p.RunAll() != nil, "run %d of %d elements", i, length)
		}
	}
}
