package ops_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

// rowWrites are the indexed writes, with what each leaves in a row of zeros after some runs of writing ones.
var rowWrites = []struct {
	name    string
	kernels int // on CUDA
	write   func(state, index, row *G.Node) (*G.Node, error)
	after   func(runs int) float32
}{
	{"SetRow", 1, ops.SetRow, func(int) float32 { return 1 }},
	{"ScatterSet", 1, ops.ScatterSet, func(int) float32 { return 1 }},
	{"ScatterAdd", 2, ops.ScatterAdd, func(runs int) float32 { return float32(runs) }},
}

// callersBuffer returns a tensor of zeros that no graph made, and its memory.
func callersBuffer(rows, width int) (*tensor.Dense, []float32) {
	data := make([]float32, rows*width)
	return tensor.New(tensor.WithShape(rows, width), tensor.WithBacking(data)), data
}

func ones(shape ...int) array { return filled(f32, shape, func(int) float64 { return 1 }) }

// compileWrite compiles one write to a buffer, with two more inputs, as a Resident program.
func compileWrite(t testing.TB, device graph.Device, buffer *tensor.Dense, write func(state, where, v *G.Node) (*G.Node, error), where, v array) *graph.Program {
	g := G.NewGraph()
	next := must(write(must(graph.State(g, "buffer", buffer)), graph.Input(g, "where", where.value()), graph.Input(g, "v", v.value())))
	p, err := graph.Compile(g, graph.On(device), graph.Only(next), graph.Resident(), graph.Strict())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

// checkUpdatesTheCallersTensor gives observe the runs after the first, and the launches that they should make.
func checkUpdatesTheCallersTensor(t *testing.T, device graph.Device, observe func(t *testing.T, graphs, kernels int, runs func())) {
	const rows, width, runs = 1_000_000, 4, 4
	for _, c := range rowWrites {
		t.Run(c.name, func(t *testing.T) {
			buffer, data := callersBuffer(rows, width)
			data[0] = 7
			p := compileWrite(t, device, buffer, c.write, scalar(i32, float64(rows-2)), ones(width))
			assert.Zero(t, p.Report().StateCopies)
			assert.Less(t, p.Report().ArenaBytes, 1024)
			require.NoError(t, p.RunAll())

			var err error
			observe(t, runs, runs*c.kernels, func() { // AllocsPerRun adds a run that warms up
				assert.Zero(t, testing.AllocsPerRun(runs-1, func() { err = cmp.Or(err, p.RunAll()) }), "allocations in a run")
			})
			require.NoError(t, err)
			require.NoError(t, device.Fetch(buffer))

			want := make([]float32, len(data))
			want[0] = 7
			copy(want[(rows-2)*width:], slices.Repeat([]float32{c.after(1 + runs)}, width))
			assert.True(t, slices.Equal(want, data), "the last rows are %v", data[(rows-3)*width:])
		})
	}
}

func TestUpdatesTheCallersTensorInPlace(t *testing.T) {
	checkUpdatesTheCallersTensor(t, cpu(t, 2), func(_ *testing.T, _, _ int, runs func()) { runs() })
}

// conditionalChain applies three conditional updates to a state. Each has its own value, and its condition holds
// where the key equals the next of those wanted.
func conditionalChain(update func(x, condition, v *G.Node) (*G.Node, error), keys array, wanted [3]int32) opCase {
	return opCase{
		inputs: []array{keys}, states: []array{newSource().floats(keys.shape...)},
		build: func(in []*G.Node) []*G.Node {
			x := in[1]
			for i, key := range wanted {
				x = must(update(x, must(ops.Map(graph.Equal, in[0], G.NewConstant(key))), G.NewConstant(float32(10+i))))
			}
			return []*G.Node{x}
		},
		reference: func(in []array) []array {
			return []array{mapped(f32, in, func(x []float64) float64 {
				for i, key := range slices.Backward(wanted[:]) {
					if x[0] == float64(key) {
						return float64(10 + i)
					}
				}
				return x[1]
			})}
		},
	}
}

func checkConditionalChainsAreOneLaunch(t *testing.T, device graph.Device) {
	keys := newSource().ints(0, 3, 1001)
	keys.data[777] = 4
	selectInto := func(x, condition, v *G.Node) (*G.Node, error) { return ops.Select(condition, v, x) }
	for name, update := range map[string]func(x, condition, v *G.Node) (*G.Node, error){"Select": selectInto, "MaskedUpdate": ops.MaskedUpdate} {
		for matches, wanted := range map[string][3]int32{"none": {5, 6, 7}, "one": {5, 4, 7}, "many": {0, 1, 2}, "overlapping": {1, 2, 1}} {
			t.Run(fmt.Sprint(name, "/", matches), func(t *testing.T) {
				c := conditionalChain(update, keys, wanted)
				s := c.instantiate()
				p := s.compile(t, device)
				assert.Equal(t, 1, p.Report().Launches)
				assert.Zero(t, p.Report().StateCopies)

				result, state := c.want()[0], c.states[0]
				if name == "MaskedUpdate" {
					state = result
				}
				requireAllClose(t, []array{result, state}, s.results(t, p), 0, device.String())
			})
		}
	}
}

func TestConditionalChainsAreOneLaunch(t *testing.T) {
	checkConditionalChainsAreOneLaunch(t, cpu(t, 1))
}

const manyRuns = 100_000

// checkManyRuns counts up to a limit in each of three entries. It gives observe the one call that makes the runs.
func checkManyRuns(t *testing.T, device graph.Device, observe func(call func())) {
	s := opCase{inputs: []array{vector(i32, 0, 500, 1e9)}, states: []array{zeros(i32, 3)}, build: func(in []*G.Node) []*G.Node {
		next := must(ops.Map(graph.Add, in[1], G.NewConstant(int32(1))))
		return one(ops.MaskedUpdate(in[1], must(ops.Map(graph.Less, in[1], in[0])), next))
	}}.instantiate()
	p := s.compile(t, device, graph.Resident(), graph.Strict())
	defer p.Close()
	require.NoError(t, p.RunAll())
	observe(func() { require.NoError(t, p.Run(t.Context(), manyRuns)) })
	require.NoError(t, device.Fetch(s.values[1]))
	assert.Equal(t, []int32{0, 500, 1 + manyRuns}, graph.DataOf(s.values[1]))
}

func TestManyRunsInOneCall(t *testing.T) { checkManyRuns(t, cpu(t, 1), func(call func()) { call() }) }

// The rows are a view of the state, so writing them in place would read what it had just written.
func TestScatterOfTheStatesOwnRowsNeedsACopy(t *testing.T) {
	c := opCase{inputs: []array{vector(i32, 1, 2)}, states: []array{vector(f32, 10, 11, 12)}, build: func(in []*G.Node) []*G.Node {
		return one(ops.ScatterSet(in[1], in[0], must(ops.Pick(in[1], 0, []int{0, 1}))))
	}}
	s := c.instantiate()
	_, err := graph.Compile(s.graph, graph.Only(s.outputs...))
	assert.ErrorContains(t, err, `cannot write state "state" in place`)

	want := vector(f32, 10, 10, 11)
	requireAllClose(t, []array{want, want}, c.runOn(t, cpu(t, 1), graph.AllowCopies()), 0, "with a copy")
	requireAllClose(t, []array{want, want}, c.runOnTape(t), 0, "on the TapeMachine")
}
