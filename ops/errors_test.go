package ops_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func failed[T any](_ T, err error) error { return err }

func bothFailed(_, _ *G.Node, err error) error { return err }

// A maker adds inputs of zeros to one graph.
type maker struct{ *G.ExprGraph }

func (m maker) of(dtype tensor.Dtype, shape ...int) *G.Node {
	return graph.Input(m.ExprGraph, "input", zeros(dtype, shape...).value())
}

func (m maker) floats(shape ...int) *G.Node { return m.of(f32, shape...) }
func (m maker) ints(shape ...int) *G.Node   { return m.of(i32, shape...) }
func (m maker) bools(shape ...int) *G.Node  { return m.of(boolean, shape...) }

// A call gives an op good nodes, which the test spoils one at a time.
type call struct {
	op    string
	names []string // as errors have them; a leading ? marks a node that may be nil
	nodes []*G.Node
	with  func(in []*G.Node) error
}

func calls(m maker, w *world) []call {
	f, i, b, step, s := m.floats, m.ints, m.bools, m.of(i64), ops.Stream{}
	mask := w.emptyMask(i(2))
	window := func(in []*G.Node) ops.Window {
		return ops.Window{Size: cube(2), Cases: in[0], Centres: in[1], Symmetries: in[2]}
	}
	type names = []string
	type nodes = []*G.Node
	return []call{
		{"Add", names{"operand 0", "operand 1"}, nodes{f(2), f(2)}, func(in nodes) error { return failed(ops.Map(graph.Add, in...)) }},
		{"Select", names{"operand 0", "operand 1", "operand 2"}, nodes{b(2), f(2), f(2)},
			func(in nodes) error { return failed(ops.Select(in[0], in[1], in[2])) }},
		{"Assign", names{"the state", "the value"}, nodes{f(2), f(2)}, func(in nodes) error { return failed(ops.Assign(in[0], in[1])) }},
		{"MaskedUpdate", names{"the state", "the condition", "the value"}, nodes{f(2), b(2), f(2)},
			func(in nodes) error { return failed(ops.MaskedUpdate(in[0], in[1], in[2])) }},
		{"SetRow", names{"the state", "the index", "the row"}, nodes{f(2, 3), i(), f(3)},
			func(in nodes) error { return failed(ops.SetRow(in[0], in[1], in[2])) }},
		{"ScatterSet", names{"the state", "the indices", "the rows"}, nodes{f(2, 3), i(4), f(4, 3)},
			func(in nodes) error { return failed(ops.ScatterSet(in[0], in[1], in[2])) }},
		{"ScatterAdd", names{"the state", "the indices", "the rows"}, nodes{f(2, 3), i(4), f(4, 3)},
			func(in nodes) error { return failed(ops.ScatterAdd(in[0], in[1], in[2])) }},
		{"Uniform", names{"the step"}, nodes{step}, func(in nodes) error { return failed(ops.Uniform(s, in[0], 2, 3)) }},
		{"BetaLogProb", names{"alpha", "beta", "x"}, nodes{f(2), f(2), f(2)},
			func(in nodes) error { return failed(ops.BetaLogProb(in[0], in[1], in[2])) }},
		{"BetaEntropy", names{"alpha", "beta"}, nodes{f(2), f(2)}, func(in nodes) error { return failed(ops.BetaEntropy(in[0], in[1])) }},
		{"BetaSample", names{"the step", "alpha", "beta"}, nodes{step, f(2, 3), f(2, 3)},
			func(in nodes) error { return failed(ops.BetaSample(s, in[0], in[1], in[2])) }},
		{"Dense", names{"x", "the weight", "?the bias"}, nodes{f(2, 3), f(4, 3), f(4)},
			func(in nodes) error { return failed(ops.Dense(in[0], in[1], in[2])) }},
		{"Conv3D", names{"x", "the weight", "?the bias"}, nodes{f(1, 2, 3, 3, 3), f(4, 2, 3, 3, 3), f(4)},
			func(in nodes) error { return failed(ops.Conv3D(in[0], in[1], in[2], cube(1), cube(0))) }},
		{"GroupNorm", names{"x", "the weight", "the bias"}, nodes{f(1, 4, 3), f(4), f(4)},
			func(in nodes) error { return failed(ops.GroupNorm(in[0], in[1], in[2], 2, 0)) }},
		{"Advantages", names{"Rewards", "Values", "NextValues", "Terminated", "Truncated"}, nodes{f(2, 3), f(2, 3), f(2, 3), b(2, 3), b(2, 3)},
			func(in nodes) error { return failed(ops.Advantages(transitions(in), 1, 1)) }},
		{"AdamW", names{"parameter 0", "gradient 0", "the learning rate", "?the factor"}, nodes{f(2), f(2), f(), f()},
			func(in nodes) error { return failed(newAdamW().Step(in[:1], in[1:2], in[2], in[3])) }},
		{"Line", names{"starts", "moves"}, nodes{i(2, 3), i(2, 3)}, func(in nodes) error { return bothFailed(ops.Line(in[0], in[1], 4, 0)) }},
		{"Gather", names{"cases", "voxels"}, nodes{i(2), i(2, 3)}, func(in nodes) error { return failed(ops.Gather(w.volumes, in[0], in[1])) }},
		{"GatherBits", names{"cases", "voxels"}, nodes{i(2), i(2, 5, 3)}, func(in nodes) error { return failed(ops.GatherBits(mask, in[0], in[1])) }},
		{"DrawSpheres", names{"cases", "centres"}, nodes{i(2), i(2, 5, 3)},
			func(in nodes) error { return failed(ops.DrawSpheres(mask, in[0], in[1], ops.Spheres{})) }},
		{"ClearMask", names{"the condition"}, nodes{b(2)}, func(in nodes) error { return failed(ops.ClearMask(mask, in[0])) }},
		{"Orient", names{"offsets", "symmetries"}, nodes{i(2, 3), i(2)}, func(in nodes) error { return failed(ops.Orient(in[0], in[1])) }},
		{"PackPatch", names{"Cases", "Centres", "?Symmetries"}, nodes{i(2), i(2, 3), i(2)},
			func(in nodes) error { return failed(ops.PackPatch(w.regions, window(in))) }},
		{"GatherPatch", names{"Cases", "Centres", "?Symmetries", "?Packed"}, nodes{i(2), i(2, 3), i(2), i(2, 1)},
			func(in nodes) error { return failed(ops.GatherPatch(window(in), ops.Channel{Packed: in[3]})) }},
	}
}

func TestEveryNodeIsChecked(t *testing.T) {
	m := maker{G.NewGraph()}
	for _, c := range calls(m, newWorld(newSource())) {
		t.Run(c.op, func(t *testing.T) {
			require.NoError(t, c.with(c.nodes))
			for i, name := range c.names {
				instead := func(n *G.Node) error { return c.with(slices.Replace(slices.Clone(c.nodes), i, i+1, n)) }
				good, missing := c.nodes[i], c.op+": no node was given for "+name
				if name[0] == '?' {
					missing = c.op + ": no node was given for " + name[1:]
				} else {
					assert.EqualError(t, instead(nil), missing)
				}
				assert.EqualError(t, instead(new(G.Node)), missing)
				assert.ErrorContains(t, instead(m.of(tensor.Uint8, good.Shape()...)), "uint8", name)
				assert.ErrorContains(t, instead(m.of(tensor.Int16, 2)), "int16", name)
				assert.Error(t, instead(m.of(good.Dtype(), 7, 1, 1, 1, 1, 7)), "%s of a wrong shape", name)
				if c.op != "Uniform" {
					assert.ErrorContains(t, instead(maker{G.NewGraph()}.of(good.Dtype(), good.Shape()...)), "graph", name)
				}
			}
		})
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	m, w := maker{G.NewGraph()}, newWorld(newSource())
	f, i, b, step, s := m.floats, m.ints, m.bools, m.of(i64), ops.Stream{}
	mask, window := w.emptyMask(i(2)), ops.Window{Size: cube(4), Cases: i(2), Centres: i(2, 3)}
	computed := must(ops.ReLU(f(2)))
	conv := func(stride, pad [3]int) error {
		return failed(ops.Conv3D(f(1, 2, 3, 2, 3), f(4, 2, 3, 3, 3), nil, stride, pad))
	}
	norm := func(groups int, epsilon float32) error {
		return failed(ops.GroupNorm(f(1, 4), f(4), f(4), groups, epsilon))
	}
	draw := func(s ops.Spheres) error { return failed(ops.DrawSpheres(mask, i(2), i(2, 1, 3), s)) }
	channel := func(c ops.Channel) error { return failed(ops.GatherPatch(window, c)) }
	adamW := func(o *ops.AdamW, p, g *G.Node) error { return failed(o.Step([]*G.Node{p}, []*G.Node{g}, f(), nil)) }
	steps := transitions([]*G.Node{f(1, 1), f(1, 1), f(1, 1), b(1, 1), b(1, 1)})
	otherRegions := must(ops.NewRegions([]point{cube(1)}, [][]bool{{true}}))

	for _, c := range []struct {
		err   error
		cause string
	}{
		{failed(ops.Map(graph.Add, f(2))), "takes 2 operands"},
		{failed(ops.Map(graph.Add)), "Add: "},
		{failed(ops.Map(0, f(2))), "not an elementwise function"},
		{failed(ops.Map(255, f(2))), "not an elementwise function"},
		{failed(ops.Map(graph.Add, f(2), f(3))), "do not broadcast"},
		{failed(ops.GELU(i(2))), "not defined on int32"},
		{failed(ops.Cast(nil, f32)), "no node was given for x"},
		{failed(ops.Cast(f(2), tensor.Dtype{})), "no dtype"},
		{failed(ops.Cast(f(2), tensor.Complex64)), "complex64"},
		{failed(ops.Assign(computed, f(2))), "written in place"},
		{failed(ops.Assign(G.NewConstant(float32(1)), f())), "written in place"},
		{failed(ops.SetRow(f(), i(), f())), "has no rows"},
		{failed(ops.ScatterSet(f(), i(2), f(2))), "has no rows"},
		{failed(ops.ScatterSet(f(5), f(2), f(2))), "the indices are float32"},
		{failed(ops.ScatterSet(f(5, 3), i(2), f(3))), "rows has shape [3], want [2 3]"},
		{failed(ops.ScatterAdd(computed, i(2), f(2))), "written in place"},
		{failed(ops.ScatterAdd(b(5), i(2), b(2))), "the state is bool"},
		{failed(ops.Pick(nil, 0, []int{0})), "no node was given for x"},
		{failed(ops.Pick(f(), 0, []int{0})), "no axis 0"},
		{failed(ops.Pick(f(2, 3), -1, []int{0})), "no axis -1"},
		{failed(ops.Pick(f(2, 3), 1, nil)), "no indices"},
		{failed(ops.Pick(f(2, 3), 1, []int{2, 3})), "index 3 is out of range for axis 1 of shape [2 3]"},
		{failed(ops.Pick(f(2, 3), 1, []int{2, -1})), "index -1 is out of range"},
		{failed(ops.Pick(f(2, 3), 1, []int{0, 1 << 32})), "index 4294967296 is out of range"},
		{failed(ops.Take(f(), i(2))), "has no rows"},
		{failed(ops.Take(f(2), f(2))), "the indices are float32"},
		{failed(ops.Take(nil, i(2))), "the table"},
		{failed(ops.Uniform(s, step, 0, 3)), "shape [0 3]"},
		{failed(ops.Uniform(s, step, 3, -1)), "shape [3 -1]"},
		{failed(ops.Uniform(s, step, 1, 1<<25)), "columns are too many"},
		{failed(ops.Shuffle(s, step, i(2), 0)), "cannot shuffle 0"},
		{failed(ops.Shuffle(s, step, f(2), 5)), "the indices are float32"},
		{failed(ops.Shuffle(s, i(), i(2), 5)), "the step is int32"},
		{failed(ops.Shuffle(s, step, nil, 5)), "the indices"},

		{failed(ops.Dense(f(3), f(4, 3), nil)), "want a batch axis"},
		{failed(ops.Dense(f(2, 3), f(3, 4), nil)), "the weight has shape [3 4], want [any 3]"},
		{conv(cube(1), cube(0)), "the kernel [3 3 3] is larger than the input [3 2 3]"},
		{conv(cube(0), cube(1)), "the stride is [0 0 0]"},
		{conv(cube(1), cube(-1)), "the pad is [-1 -1 -1]"},
		{conv(cube(1), cube(math.MaxInt)), "the pad is"},
		{norm(3, 0), "4 channels do not divide into 3 groups"},
		{norm(0, 0), "into 0 groups"},
		{norm(2, float32(nan)), "epsilon is NaN"},
		{failed(ops.Advantages(ops.Transitions{}, 1, 1)), "Rewards"},
		{failed(ops.Advantages(steps, 99, 1)), "gamma is 99"},
		{failed(ops.Advantages(steps, 1, float32(nan))), "lambda NaN"},

		{bothFailed(ops.ClipGradients(nil, 1)), "no gradients"},
		{bothFailed(ops.ClipGradients([]*G.Node{f(2), nil}, 1)), "gradient 1"},
		{bothFailed(ops.ClipGradients([]*G.Node{i(2)}, 1)), "gradient 0 is int32"},
		{bothFailed(ops.ClipGradients([]*G.Node{f(2)}, 0)), "must be positive"},
		{adamW(nil, f(2), f(2)), "the optimiser is nil"},
		{adamW(&ops.AdamW{}, f(2), f(2)), "Epsilon positive"},
		{adamW(&ops.AdamW{Beta2: 1, Epsilon: 1}, f(2), f(2)), "Beta2 must be in [0, 1)"},
		{adamW(newAdamW(), f(2, 3), f(3, 2)), "gradient 0 is float32 of shape [3 2]"},
		{adamW(newAdamW(), computed, f(2)), "written in place"},
		{adamW(newAdamW(), G.NewConstant(float32(1)), f()), "parameter 0 is a constant"},
		{failed(newAdamW().Step(nil, nil, f(), nil)), "0 parameters"},
		{failed(newAdamW().Step([]*G.Node{f(2)}, nil, f(), nil)), "1 parameters and 0 gradients"},
		{failed(newAdamW().Step(slices.Repeat([]*G.Node{f(2)}, 2), []*G.Node{f(2), f(2)}, f(), nil)), "written twice"},

		{failed(ops.NewVolumes(nil, nil)), "no cases"},
		{failed(ops.NewVolumes([]point{{1, 0, 1}}, [][]float32{{}})), "case 0 has shape [1 0 1]"},
		{failed(ops.NewVolumes([]point{cube(1)}, nil)), "1 shapes and 0 arrays"},
		{failed(ops.NewRegions([]point{cube(2)}, [][]bool{{true}})), "case 0 has shape [2 2 2] but 1 values"},
		{failed(ops.NewMaskStore([]point{cube(30000)}, 1, 1)), "more than the limit"},
		{failed(ops.NewMaskStore(w.shapes, 0, 1)), "0 lanes"},
		{failed(ops.NewMaskStore(w.shapes, math.MaxInt, 1)), "are too many"},
		{failed(ops.NewMaskStore(w.shapes, 1, 1<<16)), "65536 bricks"},
		{failed(new(ops.MaskStore).State(m.ExprGraph, "mask")), "not made by NewMaskStore"},
		{failed((*ops.MaskStore)(nil).State(m.ExprGraph, "mask")), "not made by NewMaskStore"},
		{failed(must(ops.NewMaskStore(w.shapes, 1, 1)).State(nil, "mask")), "the graph is nil"},

		{bothFailed(ops.Line(i(2, 3), i(2, 3), 0, 0)), "reach is 0"},
		{bothFailed(ops.Line(i(2, 3), i(2, 3), 1, -1)), "samples is -1"},
		{failed(ops.Gather(nil, i(2), i(2, 3))), "not made by NewVolumes"},
		{failed(ops.Gather(&ops.Volumes{}, i(2), i(2, 3))), "not made by NewVolumes"},
		{failed(ops.Gather(w.volumes, i(2), i(3, 3))), "voxels has shape [3 3], want [2 3]"},
		{failed(ops.GatherBits(nil, i(2), i(2, 3))), "the source is nil"},
		{failed(ops.GatherBits((*ops.Mask)(nil), i(2), i(2, 3))), "the source is nil"},
		{failed(ops.GatherBits((*ops.Regions)(nil), i(2), i(2, 3))), "not made by NewRegions"},
		{failed(ops.GatherBits(ops.Mask{}, i(2), i(2, 3))), "the mask"},
		{failed(ops.GatherBits(mask, i(3), i(3, 3))), "the mask has 2 lanes and the other inputs 3"},
		{failed(ops.Mask{}.Counts()), "the mask"},
		{failed(ops.ClearMask(ops.Mask{}, b(2))), "the mask"},
		{failed(ops.DrawSpheres(ops.Mask{}, i(2), i(2, 1, 3), ops.Spheres{})), "the mask"},
		{draw(ops.Spheres{RadiusVox: 33}), "the radius is 33"},
		{draw(ops.Spheres{RadiusVox: nan}), "the radius is NaN"},
		{draw(ops.Spheres{OnlyInRegion: true}), "needs a Region"},
		{draw(ops.Spheres{Region: &ops.Regions{}}), "not made by NewRegions"},
		{draw(ops.Spheres{Region: otherRegions}), "other shapes"},

		{failed(ops.PackPatch(nil, window)), "the source is nil"},
		{failed(ops.PackPatch(mask, ops.Window{})), "Cases"},
		{failed(ops.PackPatch(mask, ops.Window{Cases: i(2), Centres: i(2, 3)})), "the patch size is [0 0 0]"},
		{failed(ops.GatherPatch(window)), "no channels"},
		{channel(ops.Channel{}), "either Volumes or Packed"},
		{channel(ops.Channel{Volumes: w.volumes, Packed: i(2, 2)}), "either Volumes or Packed"},
		{channel(ops.Channel{Packed: i(2, 1)}), "Packed has shape [2 1], want [2 2]"},
		{channel(ops.Channel{Volumes: w.volumes, Mean: float32(nan)}), "Mean NaN"},
		{channel(ops.Channel{Volumes: w.volumes, Std: -1}), "Std -1"},
		{channel(ops.Channel{Volumes: w.volumes, Std: float32(inf)}), "Std +Inf"},
		{channel(ops.Channel{Volumes: w.volumes, Std: 1e-44}), "Std 1e-44"},
	} {
		assert.ErrorContains(t, c.err, c.cause)
	}
}
