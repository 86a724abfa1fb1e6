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

// An opCase is one row of the table that drives the comparisons, the gradient checks and the benchmarks.
type opCase struct {
	name           string
	inputs, states []array

	// build takes a node for each input and then each state, and returns the outputs. The last write of each
	// state must be among them, or before one of them.
	build func(in []*G.Node) []*G.Node

	// reference takes the same, unchanged, and returns the outputs and then the states after the last run.
	reference func(in []array) []array

	tolerance float64 // 0 for an exact result
	runs      int     // 0 for one
	gradients []int   // the inputs whose gradients are checked
	probes    int     // how many elements of each are checked; 0 for defaultProbes
}

const defaultProbes = 48

// table returns every case, each followed by the case of its gradients. A new op adds its cases here, and
// keeps them and its reference in the test file beside it.
func table() (all []opCase) {
	for _, cases := range []func(source) []opCase{
		mapCases, castCases, updateCases, takeCases, randomCases, betaCases, denseCases, convCases, groupNormCases,
		chainCases, advantageCases, clipCases, adamWCases, lineCases, gatherCases, spheresCases, maskCases,
		orientCases, patchCases, packCases, scatterCases, pickCases,
	} {
		for _, c := range cases(newSource()) {
			if all = append(all, c); c.gradients != nil {
				all = append(all, c.differentiated())
			}
		}
	}
	return all
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// one returns the outputs of a case that has one.
func one(n *G.Node, err error) []*G.Node { return []*G.Node{must(n, err)} }

func both(first, second *G.Node, err error) []*G.Node { return []*G.Node{first, must(second, err)} }

// optional returns element i, or the zero value if there are not that many.
func optional[T any](list []T, i int) (element T) {
	if i < len(list) {
		element = list[i]
	}
	return element
}

// total sums x. Gorgonia's own Sum is wrong for some shapes.
func total(x *G.Node) *G.Node {
	return must(graph.Apply(graph.Op{
		Name:  "Total",
		Lower: func(b *graph.Builder, in []graph.Value) graph.Value { return b.Reduce(graph.Add, in[0]) },
		Grad: func(_ int, _ []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return graph.Apply(graph.Op{Name: "TotalGrad", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
				return b.Broadcast(in[0], x.Shape()...)
			}}, grad)
		},
	}, x))
}

// pullBack returns the gradients of some inputs, by G.Grad, given that of y.
func pullBack(y *G.Node, dy array, inputs ...*G.Node) []*G.Node {
	cost := total(must(ops.Map(graph.Mul, y, graph.Input(y.Graph(), "dy", dy.value()))))
	return must(graph.Grad(cost, inputs...))
}

// differentiated returns the case whose outputs are the gradients of a random weighting of c's first output,
// and whose reference takes central differences of c's.
func (c opCase) differentiated() opCase {
	weights := func(dtype tensor.Dtype, shape []int) array {
		a := newSource().floats(shape...)
		a.dtype = dtype
		return a
	}
	d := opCase{name: c.name + "/gradients", inputs: c.inputs, tolerance: max(c.tolerance, 1e-5)}
	d.build = func(in []*G.Node) []*G.Node {
		var wanted []*G.Node
		for _, i := range c.gradients {
			wanted = append(wanted, in[i])
		}
		y := c.build(in)[0]
		return pullBack(y, weights(y.Dtype(), y.Shape()), wanted...)
	}
	d.reference = func(in []array) (gradients []array) {
		const h = 1e-6
		probes := cmp.Or(c.probes, defaultProbes)
		if testing.Short() {
			probes = 1 // the references are slow under the race detector, and have nothing to show it
		}
		dy := weights(f64, c.reference(in)[0].shape)
		for _, i := range c.gradients {
			moved := slices.Clone(in)
			moved[i] = in[i].clone()
			at := func(j int, x float64) []float64 {
				moved[i].data[j] = x
				defer func() { moved[i].data[j] = in[i].data[j] }()
				return c.reference(moved)[0].data
			}
			gradient := zeros(in[i].dtype, in[i].shape...)
			n := len(gradient.data)
			gradient.known = newSource().Perm(n)[:min(n, probes)]
			for _, j := range gradient.known {
				above, below := at(j, in[i].data[j]+h), at(j, in[i].data[j]-h)
				for k, weight := range dy.data {
					gradient.data[j] += weight * (above[k] - below[k]) / (2 * h)
				}
			}
			gradients = append(gradients, gradient)
		}
		return gradients
	}
	return d
}

// An instance is a case built in a graph of its own, on copies of its arrays.
type instance struct {
	opCase
	graph   *G.ExprGraph
	values  []G.Value // of the inputs, then the states
	outputs []*G.Node
}

func (c opCase) instantiate() *instance {
	s := &instance{opCase: c, graph: G.NewGraph()}
	var nodes []*G.Node
	for i, a := range slices.Concat(c.inputs, c.states) {
		v := a.value()
		if s.values = append(s.values, v); i < len(c.inputs) {
			nodes = append(nodes, graph.Input(s.graph, "input", v))
		} else {
			nodes = append(nodes, must(graph.State(s.graph, "state", v)))
		}
	}
	s.outputs = c.build(nodes)
	return s
}

func (s *instance) compile(t require.TestingT, device graph.Device, options ...graph.Option) *graph.Program {
	p, err := graph.Compile(s.graph, append(options, graph.On(device), graph.Only(s.outputs...))...)
	require.NoError(t, err)
	return p
}

// results runs a machine, closes it, and returns the outputs and then the states.
func (s *instance) results(t require.TestingT, machine G.VM) (results []array) {
	defer machine.Close()
	for range max(s.runs, 1) {
		machine.Reset()
		require.NoError(t, machine.RunAll())
	}
	for _, n := range s.outputs {
		results = append(results, arrayOf(n.Value()))
		require.Equal(t, fmt.Sprint([]int(n.Shape())), fmt.Sprint([]int(n.Value().Shape())), "the node's shape and its value's")
	}
	for i, v := range s.values {
		if i < len(s.inputs) {
			requireClose(t, s.inputs[i], arrayOf(v), 0, fmt.Sprint("input ", i, " after the run"))
		} else {
			results = append(results, arrayOf(v))
		}
	}
	return results
}

func (c opCase) runOn(t require.TestingT, device graph.Device, options ...graph.Option) []array {
	s := c.instantiate()
	return s.results(t, s.compile(t, device, options...))
}

func (c opCase) runOnTape(t require.TestingT) []array {
	s := c.instantiate()
	return s.results(t, G.NewTapeMachine(s.graph))
}

func (c opCase) want() []array { return c.reference(slices.Concat(c.inputs, c.states)) }

func requireAllClose(t require.TestingT, want, got []array, tolerance float64, name string) {
	require.Len(t, got, len(want), name)
	for i := range want {
		requireClose(t, want[i], got[i], tolerance, fmt.Sprint(name, ", result ", i))
	}
}

// checkOn checks what every device owes a case, and returns the device's results.
func (c opCase) checkOn(t *testing.T, device graph.Device, want []array) []array {
	got := c.runOn(t, device)
	requireAllClose(t, want, got, c.tolerance, device.String())
	requireAllClose(t, got, c.runOn(t, device, graph.NoFusion()), 0, "without fusion")
	requireAllClose(t, got, c.runOn(t, device, graph.NoReuse()), 0, "without reuse")
	requireAllClose(t, got, c.runOn(t, device, graph.NoFusion(), graph.NoReuse()), 0, "without either")

	p := c.instantiate().compile(t, device)
	defer p.Close()
	var err error
	assert.Zero(t, testing.AllocsPerRun(3, func() { err = cmp.Or(err, p.RunAll()) }), "allocations in a run")
	assert.NoError(t, err)
	assert.Zero(t, p.Report().StateCopies)
	return got
}

func cpu(t testing.TB, threads int) graph.Device {
	device := graph.NewCPU(threads)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}

// evaluate returns the outputs that build makes of some inputs.
func evaluate(t *testing.T, build func(in []*G.Node) []*G.Node, inputs ...array) []array {
	return opCase{inputs: inputs, build: build}.runOn(t, cpu(t, 1))
}

func TestTable(t *testing.T) {
	single, threaded := cpu(t, 1), cpu(t, 3)
	for _, c := range table() {
		t.Run(c.name, func(t *testing.T) {
			// A failed must is this case's failure, and should not end the others.
			require.NotPanics(t, func() {
				want := c.want()
				got := c.checkOn(t, threaded, want)
				requireAllClose(t, got, c.runOn(t, single), 0, "on one thread")
				requireAllClose(t, want, c.runOnTape(t), c.tolerance, "on the TapeMachine")
			})
		})
	}
}

func BenchmarkTable(b *testing.B) {
	device := cpu(b, 0)
	for _, c := range table() {
		b.Run(c.name, func(b *testing.B) {
			p := c.instantiate().compile(b, device)
			defer p.Close()
			benchmarkRuns(b, p)
		})
	}
}
