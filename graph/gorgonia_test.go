package graph_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// These tests hold the package against Gorgonia's traps. Where they can, they first show that the trap is there.

func TestInputsNeverMerge(t *testing.T) {
	g := G.NewGraph()
	require.Same(t, G.NewVector(g, f32, G.WithShape(2)), G.NewVector(g, f32, G.WithShape(2)))

	for _, name := range []string{"", "x"} {
		var inputs []*G.Node
		for i := range 3 {
			inputs = append(inputs, graph.Input(g, name, vector(float64(i), 0)))
		}
		assert.Equal(t, []float64{0, 0, 1, 0, 2, 0}, evaluate(t, concat(0, inputs...)))
	}
}

func TestOpsOfOneNameNeverMerge(t *testing.T) {
	x := input(G.NewGraph(), f32, counting(300))
	require.Same(t, G.Must(G.Slice(x, G.S(0, 4))), G.Must(G.Slice(x, G.S(256, 260))))
	require.Same(t, G.Must(G.SoftMax(x)), G.Must(G.LogSoftMax(x)))

	assert.Equal(t, []float64{0, 1, 2, 3, 5, 6, 7, 8}, evaluate(t, concat(0, slice(x, 0, 0, 4), slice(x, 0, 256, 260))))
}

func TestInputsWhoseHashesCollide(t *testing.T) {
	g := G.NewGraph()
	a, b := graph.Input(g, "dfbhem", vector(1, 2)), graph.Input(g, "jmbpqh", vector(3, 4))
	require.Equal(t, a.Hashcode(), b.Hashcode())
	require.Same(t, G.Must(G.Neg(a)), G.Must(G.Neg(b)))

	assert.Equal(t, []float64{-1, -2, -3, -4}, evaluate(t, concat(0, mapped(graph.Neg, a), mapped(graph.Neg, b))))
}

func TestScalarConstantsThatPrintAlike(t *testing.T) {
	g := G.NewGraph()
	require.Same(t, g.AddNode(G.NewConstant(2.0)), g.AddNode(G.NewConstant(int32(2))))

	for _, dtype := range numbers {
		two, x := valueOf(dtype, ndarray{nil, []float64{2}}), input(g, dtype, counting(3))
		assert.Equal(t, []float64{2, 3, 4}, evaluate(t, mapped(graph.Add, x, G.NewConstant(two))), dtype)
		assert.Equal(t, []float64{2, 3, 4}, evaluate(t, mapped(graph.Add, x, G.NewConstant(two, G.In(g)))), dtype)
	}
	one := graph.Input(g, "one", vector(1))
	for _, zero := range []float64{0, math.Copysign(0, -1)} {
		assert.Equal(t, []float64{1 / zero}, evaluate(t, mapped(graph.Div, one, number(float32(zero)))))
	}
}

func TestLargeConstantsThatDifferInTheMiddle(t *testing.T) {
	a, b := counting(1000), counting(1000)
	b.data[500] += 7
	g := G.NewGraph()
	require.Same(t, g.AddNode(G.NewConstant(valueOf(f32, a))), g.AddNode(G.NewConstant(valueOf(f32, b))))

	x := graph.Input(g, "x", vector(0))
	withA, withB := mapped(graph.Add, x, G.NewConstant(valueOf(f32, a))), mapped(graph.Add, x, G.NewConstant(valueOf(f32, b)))
	total := reduce(graph.Add, mapped(graph.Sub, withB, withA))
	assert.Equal(t, []float64{7}, evaluate(t, total))
	require.NoError(t, runOnTape(g))
	assert.Equal(t, []float64{7}, elements(total.Value()))
}

func TestGradStartsFromAOneOfAnotherDtype(t *testing.T) {
	g := G.NewGraph()
	g.AddNode(G.NewConstant(int32(1)))
	x := graph.Input(g, "x", G.NewF32(3))
	_, err := G.Grad(product(x, x), x)
	require.NoError(t, err)
	run(t, g)
	assert.Equal(t, []float64{6}, gradientOf(t, x))
}

func TestRootsAddedAfterRootsWasCalled(t *testing.T) {
	g := G.NewGraph()
	y := G.Must(G.Neg(graph.Input(g, "x", vector(1, 2))))
	g.Roots()
	z := G.Must(G.Square(y))
	require.NotContains(t, g.Roots(), z)
	run(t, g)
	assert.Equal(t, []float64{1, 4}, elements(z.Value()))
}

func TestBuiltinOpsLeaveAliasesAlone(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2, 3, 4))
	y := G.Must(G.Add(G.Must(G.Reshape(x, tensor.Shape{2, 2})), number(3)))
	require.NoError(t, compile(t, x.Graph()).Run(t.Context(), 2))
	assert.Equal(t, []float64{4, 5, 6, 7}, elements(y.Value()))
	assert.Equal(t, []float64{1, 2, 3, 4}, elements(x.Value()))
}

// On Gorgonia's machines G.Set does nothing.
func TestSetIsAnError(t *testing.T) {
	g := G.NewGraph()
	G.Set(graph.Input(g, "a", vector(1)), graph.Input(g, "b", vector(2)))
	assert.ErrorContains(t, errorOf(graph.Compile(g, graph.AllowFallback())), "write state with Builder.Assign")
}

func TestStateDoesNotStopGrad(t *testing.T) {
	g, count := G.NewGraph(), vector(1, 2)
	w := graph.Input(g, "w", vector(1, 1))
	s := state(g, count)
	bump(doubled(s))
	differentiate(t, G.Must(G.HadamardProd(w, s)), w)
	run(t, g)
	assert.Equal(t, []float64{1, 2}, gradientOf(t, w))
	assert.Equal(t, []float64{3, 4}, elements(count))
}

// Gorgonia's own broadcasting stops at four axes.
func TestBroadcastOverFiveAxes(t *testing.T) {
	g, a, bias := G.NewGraph(), counting(2, 3, 2, 3, 5), counting(3, 1, 3, 1)
	assert.Equal(t, a.zip(plus, bias).data, evaluate(t, mapped(graph.Add, input(g, f32, a), input(g, f32, bias))))
}

func TestSliceWhoseStepDoesNotDivideItsRange(t *testing.T) {
	y := G.Must(G.Slice(input(G.NewGraph(), f32, counting(7)), G.S(0, 7, 2)))
	require.Equal(t, tensor.Shape{3}, y.Shape())
	assert.ErrorContains(t, errorOf(graph.Compile(y.Graph())), "make the range a multiple of the step")
}

func TestGradientOfAConcatWhoseSlicesMerge(t *testing.T) {
	build := func(width int) (a, b *G.Node) {
		g := G.NewGraph()
		a, b = input(g, f32, counting(2, width)), input(g, f32, random(1, -1, 1, 2, width))
		differentiate(t, G.Must(G.Square(G.Must(G.Concat(1, a, b)))), a, b)
		return a, b
	}
	a, b := build(256)
	require.Same(t, a.Deriv(), b.Deriv())
	assert.ErrorContains(t, errorOf(graph.Compile(a.Graph())), "equal modulo 256")

	a, b = build(257)
	run(t, a.Graph())
	assert.True(t, slices.Equal(random(1, -2, 2, 2, 257).data, gradientOf(t, b)))
}

func TestLogOfASoftMaxChangesItInPlace(t *testing.T) {
	p := G.Must(G.SoftMax(graph.Input(G.NewGraph(), "x", vector(1, 1))))
	require.Same(t, p, G.Must(G.Log(p)))

	G.UseNonStable()
	defer G.UseStabilization()
	p = G.Must(G.SoftMax(graph.Input(G.NewGraph(), "x", vector(1, 1))))
	requireClose(t, []float64{-math.Ln2}, evaluate(t, G.Must(G.Sum(G.Must(G.HadamardProd(p, G.Must(G.Log(p))))))), 1e-6)
}

func TestGradientOfAPowerOfASoftMax(t *testing.T) {
	for _, scaled := range []bool{false, true} {
		build := func() (x, cost *G.Node) {
			x = graph.Input(G.NewGraph(), "x", vector(0, math.Log(3)))
			p := G.Must(G.SoftMax(x))
			if scaled {
				p = G.Must(G.HadamardProd(p, graph.Input(x.Graph(), "scale", vector(1, 1))))
			}
			return x, differentiate(t, G.Must(G.Pow(p, number(2))), x)
		}
		x, _ := build()
		assert.ErrorContains(t, errorOf(graph.Compile(x.Graph())), "into a LogSoftMax: call G.UseNonStable")

		G.UseNonStable()
		x, cost := build()
		G.UseStabilization()
		run(t, x.Graph())
		requireClose(t, []float64{0.625}, elements(cost.Value()), 1e-6)
		requireClose(t, []float64{-0.1875, 0.1875}, gradientOf(t, x), 1e-6)
	}
}

// G.Log deletes a node 1 + x if the 1 is Gorgonia's own, which G.Grad leaves in the graph.
func TestNodesThatLogDeletes(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	differentiate(t, x, x)
	sum := G.Must(G.Add(x, x.Graph().AddNode(number(1))))
	square, cube := G.Must(G.Square(sum)), G.Must(G.Cube(G.Must(G.Abs(x))))
	x.Graph().From(cube.ID()) // caches a position that the deletion moves
	logarithm := G.Must(G.Log(sum))
	require.False(t, slices.Contains(x.Graph().AllNodes(), sum))

	assert.ErrorContains(t, errorOf(graph.Compile(x.Graph(), graph.Only(square))), "Gorgonia deleted its input")
	assert.Equal(t, []float64{1, 8}, evaluate(t, cube))
	requireClose(t, []float64{math.Log(2), math.Log(3)}, evaluate(t, logarithm), 1e-6)
}
