package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

func doubled(version *G.Node) *G.Node {
	return named("Double", assigning, version, mapped(graph.Add, version, version))
}

// stateCases start from a state of (1, 2, 3, 4).
var stateCases = map[string]struct {
	build         func(s *G.Node) (result *G.Node)
	result, state []float64
	copies        int
	refusal       string // the error without AllowCopies, as a regular expression
}{
	"a reader made after the write": {
		build:  func(s *G.Node) *G.Node { doubled(s); return mapped(graph.Neg, s) },
		result: []float64{-1, -2, -3, -4}, state: []float64{2, 4, 6, 8},
	},
	"a built-in reader made after a kernel's write": {
		build:  func(s *G.Node) *G.Node { bump(s); return G.Must(G.Add(s, number(10))) },
		result: []float64{11, 12, 13, 14}, state: []float64{2, 2, 3, 4},
	},
	"a built-in op on the new version": {
		build:  func(s *G.Node) *G.Node { return G.Must(G.Add(bump(s), number(10))) },
		result: []float64{12, 12, 13, 14}, state: []float64{2, 2, 3, 4},
	},
	"a built-in op on a view of the new version": {
		build:  func(s *G.Node) *G.Node { return G.Must(G.Add(G.Must(G.Reshape(bump(s), []int{2, 2})), number(3))) },
		result: []float64{5, 5, 6, 7}, state: []float64{2, 2, 3, 4},
	},
	"a chain that spans the write": {
		build:  func(s *G.Node) *G.Node { return mapped(graph.Add, mapped(graph.Neg, s), doubled(s)) },
		result: []float64{1, 2, 3, 4}, state: []float64{2, 4, 6, 8},
	},
	"three writes": {
		build:  func(s *G.Node) *G.Node { return doubled(bump(doubled(s))) },
		result: []float64{6, 8, 12, 16}, state: []float64{6, 8, 12, 16},
	},
	"an update from the state's own transpose": {
		build: func(s *G.Node) *G.Node {
			square := reshape(s, 2, 2)
			return assign(square, mapped(graph.Sub, square, transpose(square, 1, 0)))
		},
		result: []float64{0, -1, 1, 0}, state: []float64{0, -1, 1, 0},
	},
	"an update from one of the state's elements": {
		build:  func(s *G.Node) *G.Node { return assign(s, mapped(graph.Sub, s, slice(s, 0, 0, 1))) },
		result: []float64{0, 1, 2, 3}, state: []float64{0, 1, 2, 3},
	},
	"both versions in one op": {
		build:  func(s *G.Node) *G.Node { return mapped(graph.Mul, s, doubled(s)) },
		result: []float64{2, 8, 18, 32}, state: []float64{2, 4, 6, 8},
		copies: 1, refusal: `"Double.*" \(graph/\w+.go:\d+\) cannot write state "s" in place, because node "Mul.*" \(graph/\w+.go:\d+\) needs the old version.*AllowCopies`,
	},
	"two late readers": {
		build:  func(s *G.Node) *G.Node { return mapped(graph.Add, s, mapped(graph.Mul, s, bump(s))) },
		result: []float64{3, 6, 12, 20}, state: []float64{2, 2, 3, 4},
		copies: 1, refusal: `"Bump.*" \(graph/\w+.go:\d+\) cannot write state "s" in place`,
	},
	"a transpose in place": {
		build:  func(s *G.Node) *G.Node { return assign(reshape(s, 2, 2), transpose(reshape(s, 2, 2), 1, 0)) },
		result: []float64{1, 3, 2, 4}, state: []float64{1, 3, 2, 4},
		copies: 1, refusal: `cannot write state "s" in place`,
	},
	"a kept view of the old version": {
		build:  func(s *G.Node) *G.Node { doubled(s); return slice(s, 0, 1, 3) },
		result: []float64{2, 3}, state: []float64{2, 4, 6, 8},
		copies: 1, refusal: `"op.*" \(graph/\w+.go:\d+\) is kept after the run, but node "Double.*" \(graph/\w+.go:\d+\) overwrites its state "s"`,
	},
	"an old version kept twice and read late": {
		build:  func(s *G.Node) *G.Node { mapped(graph.Mul, s, doubled(s)); slice(s, 0, 0, 1); return reshape(s, 4) },
		result: []float64{1, 2, 3, 4}, state: []float64{2, 4, 6, 8},
		copies: 1, refusal: `is kept after the run`,
	},
}

func TestState(t *testing.T) {
	for name, c := range stateCases {
		t.Run(name, func(t *testing.T) {
			g, value := G.NewGraph(), vector(1, 2, 3, 4)
			result := c.build(state(g, value))
			var options []graph.Option
			if c.copies > 0 {
				_, err := graph.Compile(g)
				assert.Regexp(t, c.refusal, err)
				options = append(options, graph.AllowCopies())
			}
			report := run(t, g, options...).Report()
			assert.Equal(t, c.result, elements(result.Value()))
			assert.Equal(t, c.state, elements(value))
			assert.Equal(t, c.copies, report.StateCopies)
			assert.Equal(t, 16, report.StateBytes)
		})
	}
}

func TestStateOnTheTapeMachine(t *testing.T) {
	for name, c := range stateCases {
		t.Run(name, func(t *testing.T) {
			g, value := G.NewGraph(), vector(1, 2, 3, 4)
			result := c.build(state(g, value))
			require.NoError(t, runOnTape(g))
			assert.Equal(t, c.result, elements(result.Value()))
			assert.Equal(t, c.state, elements(value))
		})
	}
}

// A plain input has no snapshot, so a write is refused where a reader might come after it.
func TestWrittenInputOnTheTapeMachineIsRightOrAnError(t *testing.T) {
	for name, c := range stateCases {
		g, value := G.NewGraph(), vector(1, 2, 3, 4)
		result := c.build(graph.Input(g, "s", value))
		if err := runOnTape(g); err != nil {
			assert.ErrorContains(t, err, "make the state with graph.State", name)
			assert.Equal(t, []float64{1, 2, 3, 4}, elements(value), name)
			continue
		}
		assert.Equal(t, c.result, elements(result.Value()), name)
		assert.Equal(t, c.state, elements(value), name)
	}

	value := vector(1, 2)
	require.NoError(t, runOnTape(bump(doubled(graph.Input(G.NewGraph(), "s", value))).Graph()))
	assert.Equal(t, []float64{3, 4}, elements(value))
}

// The TapeMachine adds in place to the reshaped value, and so to the version that the write starts from.
func TestBuiltinOpOnAViewOfAVersionThatIsWritten(t *testing.T) {
	for _, first := range []func(*G.ExprGraph, G.Value) *G.Node{
		state, func(g *G.ExprGraph, value G.Value) *G.Node { return graph.Input(g, "s", value) },
	} {
		g, value := G.NewGraph(), vector(1, 2, 3, 4)
		s := first(g, value)
		shifted := G.Must(G.Add(G.Must(G.Reshape(s, tensor.Shape{2, 2})), number(3)))
		assign(s, mapped(graph.Add, s, reshape(shifted, 4)))
		run(t, g)
		assert.Equal(t, []float64{5, 7, 9, 11}, elements(value))
		assert.ErrorContains(t, runOnTape(g), `may overwrite state "s" through`)
	}
}

func TestSwapOfTwoStatesTakesOneCopy(t *testing.T) {
	g, left, right := G.NewGraph(), vector(1, 2), vector(3, 4)
	a, b := state(g, left), state(g, right)
	assign(a, b)
	assign(b, a)
	_, err := graph.Compile(g)
	require.ErrorContains(t, err, "cannot write state")
	assert.Equal(t, 1, run(t, g, graph.AllowCopies()).Report().StateCopies)
	assert.Equal(t, []float64{3, 4}, elements(left))
	assert.Equal(t, []float64{1, 2}, elements(right))
}

func TestTwoWritesOfAVersion(t *testing.T) {
	g, value := G.NewGraph(), vector(1, 2)
	s := state(g, value)
	doubled(s)
	bump(reshape(s, 1, 2))
	_, err := graph.Compile(g, graph.AllowCopies())
	assert.Regexp(t, `"Double.*" \(graph/\w+.go:\d+\) and node "Bump.*" \(graph/\w+.go:\d+\) both write the same version of state "s"`, err)
	assert.ErrorContains(t, runOnTape(g), `both write the same version of state "s"`)
	assert.Equal(t, []float64{1, 2}, elements(value))
}

func TestKeepOfAnOldVersion(t *testing.T) {
	g := G.NewGraph()
	s := state(g, vector(1, 2))
	doubled(s)
	_, err := graph.Compile(g, graph.Keep(s))
	require.ErrorContains(t, err, "is kept after the run")
	require.NoError(t, compile(t, g, graph.Keep(s), graph.AllowCopies()).Run(t.Context(), 3))
	assert.Equal(t, []float64{4, 8}, elements(s.Value()))
}

func TestAliasesOfAState(t *testing.T) {
	backing := []float32{1, 2, 3, 4}
	part := func(lo, hi int) G.Value { return tensor.New(tensor.WithBacking(backing[lo:hi])) }
	for name, other := range map[string]func(*G.ExprGraph) *G.Node{
		"input":    func(g *G.ExprGraph) *G.Node { return graph.Input(g, "other", part(1, 3)) },
		"state":    func(g *G.ExprGraph) *G.Node { return state(g, part(0, 2)) },
		"constant": func(g *G.ExprGraph) *G.Node { return g.Constant(part(0, 2)) },
	} {
		g := G.NewGraph()
		mapped(graph.Add, doubled(state(g, part(0, 2))), other(g))
		p := compile(t, g)
		for range 2 {
			assert.ErrorContains(t, p.RunAll(), "share memory that the program writes", name)
		}
		assert.ErrorContains(t, runOnTape(g), "share memory that the program writes", name)
		assert.Equal(t, []float32{1, 2, 3, 4}, backing, name)
	}

	g := G.NewGraph()
	sum := mapped(graph.Add, graph.Input(g, "a", part(2, 4)), graph.Input(g, "b", part(2, 4)))
	assign(state(g, part(0, 2)), sum)
	run(t, g)
	assert.Equal(t, []float32{6, 8, 3, 4}, backing, "neighbours, and aliases that are only read, are fine")
}

func TestRunCarriesStateOn(t *testing.T) {
	g, count, total := G.NewGraph(), G.NewF32(0), G.NewF32(0)
	sum := state(g, total)
	next := assign(sum, mapped(graph.Add, sum, bump(state(g, count))))
	p := compile(t, g)
	require.NoError(t, p.Run(t.Context(), 0))
	assert.Nil(t, next.Value())
	require.NoError(t, p.Run(t.Context(), 99))
	p.Reset()
	require.NoError(t, p.RunAll())
	assert.Equal(t, []float64{5050}, elements(total))
	assert.Equal(t, []float64{5050}, elements(next.Value()))
}

func TestProgramsShareAState(t *testing.T) {
	device, value := graph.NewCPU(2), vector(1, 2)
	defer device.Close()
	doubling := compile(t, doubled(state(G.NewGraph(), value)).Graph(), graph.On(device))
	bumping := compile(t, bump(state(G.NewGraph(), value)).Graph(), graph.On(device))
	for _, p := range []*graph.Program{doubling, bumping, doubling} {
		require.NoError(t, p.RunAll())
	}
	require.NoError(t, doubling.Close())
	require.NoError(t, bumping.RunAll(), "a program leaves the caller's device open")
	assert.Equal(t, []float64{7, 8}, elements(value))
}

func TestDropLeavesOutALaterWrite(t *testing.T) {
	g, value := G.NewGraph(), vector(1, 2)
	first := doubled(state(g, value))
	run(t, g, graph.Only(first), graph.Drop(bump(first)))
	assert.Equal(t, []float64{2, 4}, elements(first.Value()))
	assert.Equal(t, []float64{2, 4}, elements(value))
}

func TestAWriteRunsThoughItsOpGivesSomethingElse(t *testing.T) {
	g, value := G.NewGraph(), vector(1, 2)
	drained := apply(func(b *graph.Builder, in []graph.Value) graph.Value {
		b.Assign(in[0], b.Scalar(f32, 0))
		return b.Reduce(graph.Add, in[0])
	}, state(g, value))
	assert.Equal(t, []float64{3}, evaluate(t, drained))
	assert.Equal(t, []float64{0, 0}, elements(value))
}

func TestLetMovesAState(t *testing.T) {
	first, second := vector(1, 2), vector(5, 6)
	x := graph.Input(G.NewGraph(), "x", first)
	next := doubled(x)
	p := run(t, x.Graph())
	require.NoError(t, G.Let(x, second))
	require.NoError(t, p.RunAll())
	assert.Equal(t, []float64{2, 4}, elements(first))
	assert.Equal(t, []float64{10, 12}, elements(second))
	assert.Equal(t, []float64{10, 12}, elements(next.Value()))
}

func TestConstantsCannotBeWritten(t *testing.T) {
	g := G.NewGraph()
	x := graph.Input(g, "x", vector(1, 2))
	for _, constant := range []*G.Node{G.NewConstant(vector(3, 4)), g.Constant(vector(5, 6))} {
		_, err := graph.Apply(graph.Op{Lower: assigning}, constant, x)
		assert.ErrorContains(t, err, "only an input")
	}
}
