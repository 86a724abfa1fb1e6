package graph_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// finiteDifferences returns the gradient, with respect to input i, of the reference's output weighted and summed.
func (c builtinCase) finiteDifferences(in []ndarray, weights ndarray, i int) []float64 {
	const h = 1e-6
	costAt := func(j int, shift float64) (cost float64) {
		moved := slices.Clone(in)
		moved[i].data = slices.Clone(in[i].data)
		moved[i].data[j] += shift
		for k, y := range c.want(moved).data {
			cost += weights.data[k] * y
		}
		return cost
	}
	slopes := make([]float64, len(in[i].data))
	for j := range slopes {
		slopes[j] = (costAt(j, h) - costAt(j, -h)) / (2 * h)
	}
	return slopes
}

// brokenUpstream reports whether Gorgonia's symbolic gradient cannot be built, or is one that Compile refuses.
func (c builtinCase) brokenUpstream() bool {
	maxOfFifthAxis := len(c.shapes[0]) == 5 && (c.name == "Max[]" || c.name == "Max[4]")
	return maxOfFifthAxis || c.name == "OuterProd"
}

func TestBuiltinGradients(t *testing.T) {
	for _, c := range builtinCases() {
		if c.flat || c.brokenUpstream() {
			continue
		}
		t.Run(c.String(), func(t *testing.T) {
			for _, dtype := range floats {
				arrays, nodes := c.inputs(dtype)
				y, err := c.build(nodes)
				require.NoError(t, err)
				weights := random(9, 0.5, 1.5, y.Shape()...)
				_, err = G.Grad(G.Must(G.Sum(G.Must(G.HadamardProd(y, input(y.Graph(), dtype, weights))))), nodes...)
				require.NoError(t, err)
				run(t, y.Graph())
				for i, n := range nodes {
					requireClose(t, c.finiteDifferences(arrays, weights, i), gradientOf(t, n), 2e-5)
				}
			}
		})
	}
}

func differentiate(t *testing.T, y *G.Node, inputs ...*G.Node) (cost *G.Node) {
	t.Helper()
	cost = G.Must(G.Sum(y))
	_, err := G.Grad(cost, inputs...)
	require.NoError(t, err)
	return cost
}

// If a release of Gorgonia mends one of these, take it out of internal/lower/mend.go and the package's documentation.
func TestWrongGradientsAreMended(t *testing.T) {
	for name, c := range map[string]struct {
		f            func(*G.Node) (*G.Node, error)
		wrong, right float64 // the slope at 4
	}{
		"Log2":        {G.Log2, math.Ln2 / 4, 1 / (4 * math.Ln2)},
		"InverseSqrt": {G.InverseSqrt, -4, -1.0 / 16},
	} {
		x := graph.Input(G.NewGraph(), "x", vector(4, 4))
		differentiate(t, G.Must(c.f(x)), x)
		require.NoError(t, runOnTape(x.Graph()), name)
		requireClose(t, []float64{c.wrong, c.wrong}, elements(x.Deriv().Value()), 1e-6)

		// Gorgonia cancels the two negations in the gradient of InverseSqrt(-x).
		x = graph.Input(G.NewGraph(), "x", vector(-4, -4))
		differentiate(t, G.Must(c.f(G.Must(G.Neg(x)))), x)
		run(t, x.Graph())
		requireClose(t, []float64{-c.right, -c.right}, gradientOf(t, x), 1e-6)
	}
}

func TestMendOfLog2AmongDivisionsThatLookAlike(t *testing.T) {
	build := func(join func(x, y *G.Node) (*G.Node, error)) (x, own *G.Node) {
		x = graph.Input(G.NewGraph(), "x", vector(4, 8))
		own = G.Must(G.HadamardDiv(x, G.Must(G.HadamardDiv(x, number(math.Ln2)))))
		differentiate(t, G.Must(join(G.Must(G.Log2(x)), own)), x)
		return x, own
	}
	x, own := build(G.Sub)
	run(t, x.Graph(), graph.Keep(own))
	requireClose(t, []float64{math.Ln2, math.Ln2}, elements(own.Value()), 1e-6)
	requireClose(t, []float64{math.Log2E / 4, math.Log2E / 8}, gradientOf(t, x), 1e-6)

	x, _ = build(G.Add) // both terms have one gradient, so the wrong quotient merges with a right one
	assert.ErrorContains(t, errorOf(graph.Compile(x.Graph())), "write Log2 with G.Log")
}

func TestGradientOfAnOuterProductIsRefused(t *testing.T) {
	for _, length := range []int{1, 3} {
		for _, withItself := range []bool{false, true} {
			x := input(G.NewGraph(), f32, random(1, 1, 2, length))
			y := x
			if !withItself {
				y = input(x.Graph(), f32, random(2, 1, 2, length))
			}
			outer := G.Must(G.OuterProd(x, y))
			G.WithName("outer")(outer)
			cost := differentiate(t, outer, x)
			assert.Regexp(t, `node "outer" is wrong: .* use G.Mul`, errorOf(graph.Compile(x.Graph())))
			assert.Len(t, evaluate(t, cost), 1, "the cost alone compiles")
		}
	}

	g := G.NewGraph()
	x, y, w := graph.Input(g, "x", vector(1, 2)), graph.Input(g, "y", vector(10, 20)), input(g, f32, counting(2, 2))
	differentiate(t, G.Must(G.HadamardProd(w, G.Must(G.OuterProd(x, y)))), w)
	run(t, g)
	assert.Equal(t, []float64{10, 20, 20, 40}, gradientOf(t, w), "no gradient passes through the product")
}

func TestGradientOfMaxOverAFifthAxisCannotBeBuilt(t *testing.T) {
	x := input(G.NewGraph(), f32, counting(2, 3, 2, 3, 2))
	_, err := G.Grad(G.Must(G.Max(x)), x)
	assert.ErrorContains(t, err, "Shape mismatch")
}

func TestGradientThroughConvType(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2, 3))
	differentiate(t, G.Must(G.Square(G.Must(G.ConvType(x, f32, f64)))), x)
	run(t, x.Graph())
	assert.Equal(t, []float64{2, 4, 6}, gradientOf(t, x))
}

func product(x, y *G.Node, fixed ...int) *G.Node {
	return G.Must(graph.Apply(graph.Op{
		Name: "Product", Lower: mapping(graph.Mul), Fixed: fixed,
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return mapped(graph.Mul, grad, in[1-i]), nil
		},
	}, x, y))
}

func TestGradientOfAnOp(t *testing.T) {
	for name, c := range map[string]struct {
		build func(x *G.Node) *G.Node
		want  []float64
	}{
		"one input twice":      {func(x *G.Node) *G.Node { return product(x, x) }, []float64{2, 4, 6}},
		"a fixed input":        {func(x *G.Node) *G.Node { return product(x, x, 1) }, []float64{1, 2, 3}},
		"an op with no Grad":   {func(x *G.Node) *G.Node { return product(x, mapped(graph.Neg, x)) }, []float64{-1, -2, -3}},
		"between built-in ops": {func(x *G.Node) *G.Node { return G.Must(G.Neg(product(G.Must(G.Square(x)), x))) }, []float64{-3, -12, -27}},
	} {
		for _, shape := range [][]int{{3}, {3, 1}, {1, 3}, {1, 3, 1}} {
			x := input(G.NewGraph(), f32, ndarray{shape, []float64{1, 2, 3}})
			run(t, differentiate(t, c.build(x), x).Graph())
			assert.Equal(t, c.want, gradientOf(t, x), "%s, shape %v", name, shape)
		}
	}
}

func TestFaultyGradIsAnError(t *testing.T) {
	for want, grad := range map[string]func(*G.Node) (*G.Node, error){
		"no slope here":  func(*G.Node) (*G.Node, error) { return nil, errors.New("no slope here") },
		"it is nil":      func(*G.Node) (*G.Node, error) { return nil, nil },
		"cannot reshape": func(n *G.Node) (*G.Node, error) { return slice(n, 0, 0, 2), nil },
	} {
		x := graph.Input(G.NewGraph(), "x", vector(1, 2, 3))
		y := G.Must(graph.Apply(graph.Op{
			Name: "Faulty", Lower: mapping(graph.Neg),
			Grad: func(_ int, _ []*G.Node, _, n *G.Node) (*G.Node, error) { return grad(n) },
		}, x))
		_, err := G.Grad(G.Must(G.Sum(y)), x)
		assert.ErrorContains(t, err, "gradient of Faulty")
		assert.ErrorContains(t, err, want)
	}
}

// G.Grad builds the gradient of every input of an op, asked for or not.
func TestGradientsNobodyAskedForAreNotComputed(t *testing.T) {
	g := G.NewGraph()
	x, w := input(g, f32, counting(3, 5)), input(g, f32, counting(5, 2))
	cost := differentiate(t, G.Must(G.Mul(x, w)), w)
	assert.Equal(t, compile(t, g, graph.Only(cost, w.Deriv())).Report(), compile(t, g).Report())
}

func TestSolversTrainAStockMLP(t *testing.T) {
	for name, solver := range map[string]G.Solver{
		"vanilla":  G.NewVanillaSolver(G.WithLearnRate(0.3)),
		"momentum": G.NewMomentum(G.WithLearnRate(0.1)),
		"Adam":     G.NewAdamSolver(G.WithLearnRate(0.03)),
		"RMSProp":  G.NewRMSPropSolver(G.WithLearnRate(0.003)),
	} {
		g := G.NewGraph()
		x := input(g, f32, ndarray{[]int{4, 2}, []float64{0, 0, 0, 1, 1, 0, 1, 1}})
		xor := ndarray{[]int{4, 1}, []float64{0, 1, 1, 0}}
		weights := G.Nodes{
			input(g, f32, random(1, -1, 1, 2, 9)), input(g, f32, random(2, -1, 1, 1, 9)), input(g, f32, random(3, -1, 1, 9, 1)),
		}
		hidden := G.Must(G.Tanh(G.Must(G.BroadcastAdd(G.Must(G.Mul(x, weights[0])), weights[1], nil, []byte{0}))))
		y := G.Must(G.Mul(hidden, weights[2]))
		cost := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(y, input(g, f32, xor)))))))
		_, err := G.Grad(cost, weights...)
		require.NoError(t, err)

		var machine G.VM = run(t, g, graph.Keep(y))
		require.Greater(t, elements(cost.Value())[0], 0.1, name)
		for range 500 {
			require.NoError(t, solver.Step(G.NodesToValueGrads(weights)), name)
			machine.Reset()
			require.NoError(t, machine.RunAll(), name)
		}
		assert.InDeltaSlice(t, xor.data, elements(y.Value()), 0.1, name)
	}
}

// Gorgonia gives both terms of a sum one gradient node, which is a constant if the sum is the cost, and a solver
// clears each gradient that it has used.
func TestSolverStepsInputsThatShareAGradient(t *testing.T) {
	for _, shape := range [][]int{{}, {1}, {3}, {1, 3}} {
		g, start := G.NewGraph(), counting(shape...)
		a, b := input(g, f64, start), input(g, f64, start)
		differentiate(t, G.Must(G.Add(a, b)), a, b)
		p, solver := compile(t, g), G.NewVanillaSolver(G.WithLearnRate(0.5))
		for range 4 {
			require.NoError(t, p.RunAll())
			require.NoError(t, solver.Step(G.NodesToValueGrads(G.Nodes{a, b})))
		}
		want := start.each(func(x float64) float64 { return x - 2 }).data
		assert.Equal(t, want, elements(a.Value()), "shape %v", shape)
		assert.Equal(t, want, elements(b.Value()), "shape %v", shape)
		assert.Zero(t, testing.AllocsPerRun(5, func() { _ = p.RunAll() }))
	}
}

func TestGradientReplacesOneLeftByATapeMachine(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	differentiate(t, G.Must(G.Square(x)), x)
	require.NoError(t, runOnTape(x.Graph(), G.BindDualValues(x)))

	require.NoError(t, G.Let(x, vector(5, 6)))
	run(t, x.Graph())
	assert.Equal(t, []float64{10, 12}, gradientOf(t, x))
}

func TestGradientHasTheShapeOfItsInput(t *testing.T) {
	g := G.NewGraph()
	x, bias := input(g, f32, counting(3, 5)), input(g, f32, counting(1, 5))
	differentiate(t, G.Must(G.BroadcastAdd(x, bias, nil, []byte{0})), bias)
	run(t, g)
	gradient, err := bias.Grad()
	require.NoError(t, err)
	assert.Equal(t, tensor.Shape{1, 5}, gradient.Shape())
}
