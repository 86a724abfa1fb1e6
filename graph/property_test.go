package graph_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
	"pgregory.net/rapid"

	"github.com/clew/clew/graph"
)

// A term is a float32 node with a way to compute its value from those of the terms before it.
type term struct {
	node *G.Node
	eval func(earlier []ndarray) ndarray
}

// A cell is a state of a random graph.
type cell struct {
	value   G.Value
	initial ndarray
	latest  int // the term of its last version
}

// A randomGraph grows by one term at a time. Its first terms are the first versions of its cells.
type randomGraph struct {
	*rapid.T
	terms []term
	cells []cell
}

func (r *randomGraph) add(node *G.Node, eval func([]ndarray) ndarray) {
	r.terms = append(r.terms, term{node, eval})
}

func (r *randomGraph) between(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(r.T, "n") }

// pick draws a term whose shape fits, and favours recent ones so that chains grow.
func (r *randomGraph) pick(fits func(shape []int) bool) (int, *G.Node) {
	var choices []int
	for i, t := range slices.Backward(r.terms) {
		if fits(t.node.Shape()) {
			choices = append(choices, i)
		}
	}
	i := choices[r.between(0, len(choices)-1)]
	return i, r.terms[i].node
}

func broadcastsTo(target []int) func([]int) bool {
	return func(shape []int) bool {
		return slices.EqualFunc(shape, target, func(n, want int) bool { return n == 1 || n == want })
	}
}

func single(x float64) float64 { return float64(float32(x)) }

// grow adds a term. Every term has three axes, and every function is one that float32 computes exactly or rounds
// correctly, so the reference agrees to the bit.
func (r *randomGraph) grow() {
	i, x := r.pick(func([]int) bool { return true })
	shape, axis := []int(x.Shape()), r.between(0, 2)
	switch r.between(0, 13) {
	case 0, 1, 2:
		j, y := r.pick(broadcastsTo(shape))
		fn := rapid.SampledFrom([]graph.Fn{graph.Add, graph.Sub, graph.Mul, graph.Min, graph.Max}).Draw(r.T, "fn")
		r.add(mapped(fn, y, x), func(v []ndarray) ndarray { return v[j].zip(fnCases[fn].want, v[i]).each(single) })
	case 3:
		fn := rapid.SampledFrom([]graph.Fn{graph.Neg, graph.Abs, graph.Floor, graph.ReLU}).Draw(r.T, "fn")
		r.add(mapped(fn, x), func(v []ndarray) ndarray { return v[i].zip(fnCases[fn].want, v[i]) })
	case 4:
		j, y := r.pick(broadcastsTo(shape))
		wide := mapped(graph.Select, mapped(graph.Less, x, y), cast(x, f64), cast(mapped(graph.Neg, y), f64))
		r.add(cast(wide, f32), func(v []ndarray) ndarray {
			return v[i].zip(func(x, y float64) float64 { return []float64{-y, x}[int(truth(x < y))] }, v[j])
		})
	case 5:
		order := rapid.Permutation([]int{0, 1, 2}).Draw(r.T, "order")
		r.add(transpose(x, order...), func(v []ndarray) ndarray { return v[i].transpose(order...) })
	case 6:
		to := rapid.Permutation(shape).Draw(r.T, "shape")
		r.add(reshape(x, to...), func(v []ndarray) ndarray { return v[i].reshape(to...) })
	case 7:
		start := r.between(0, shape[axis]-1)
		end := r.between(start+1, shape[axis])
		r.add(slice(x, axis, start, end), func(v []ndarray) ndarray { return v[i].slice(axis, start, end, 1) })
	case 8:
		shape[axis] = 1
		// Small whole numbers have one sum, in whatever order they are added.
		whole := cast(cast(x, tensor.Uint8), f32)
		r.add(reshape(reduce(graph.Add, whole, axis), shape...), func(v []ndarray) ndarray {
			return v[i].each(func(x float64) float64 { return wrapped(tensor.Uint8, min(max(x, 0), 255)) }).fold(plus, axis)
		})
	case 12, 13:
		// One condition for all elements, so that a branch is skipped.
		j, y := r.pick(broadcastsTo(shape))
		k, z := r.pick(func([]int) bool { return true })
		corner := slice(slice(slice(z, 0, 0, 1), 1, 0, 1), 2, 0, 1)
		r.add(mapped(graph.Select, mapped(graph.Less, number(0), corner), x, y), func(v []ndarray) ndarray {
			return v[i].zip(func(x, y float64) float64 { return []float64{y, x}[int(truth(v[k].data[0] > 0))] }, v[j])
		})
	case 9:
		c := &r.cells[r.between(0, len(r.cells)-1)]
		old := c.latest
		c.latest = len(r.terms)
		r.add(bump(r.terms[old].node), func(v []ndarray) ndarray {
			next := ndarray{v[old].shape, slices.Clone(v[old].data)}
			next.data[0] = single(next.data[0] + 1)
			return next
		})
	default:
		c := &r.cells[r.between(0, len(r.cells)-1)]
		old := r.terms[c.latest].node
		j, y := r.pick(broadcastsTo(c.initial.shape))
		c.latest = len(r.terms)
		r.add(assign(old, y), func(v []ndarray) ndarray { return v[j].broadcast(c.initial.shape...) })
	}
}

// expect returns, run after run, the elements of the kept terms and then those of the cells.
func (r *randomGraph) expect(kept []int, runs int) (want []float64) {
	values := make([]ndarray, len(r.terms))
	for i, c := range r.cells {
		values[i] = c.initial
	}
	for range runs {
		for i := len(r.cells); i < len(r.terms); i++ {
			values[i] = r.terms[i].eval(values)
		}
		for _, i := range kept {
			want = append(want, values[i].data...)
		}
		for i, c := range r.cells {
			values[i] = values[c.latest]
			want = append(want, values[i].data...)
		}
	}
	return want
}

// observe is expect for a machine.
func (r *randomGraph) observe(machine G.VM, kept []int, runs int) (got []float64) {
	defer machine.Close()
	for _, c := range r.cells {
		copy(graph.DataOf(c.value).([]float32), graph.DataOf(valueOf(f32, c.initial)).([]float32))
	}
	for range runs {
		machine.Reset()
		require.NoError(r, machine.RunAll())
		for _, i := range kept {
			got = append(got, elements(r.terms[i].node.Value())...)
		}
		for _, c := range r.cells {
			got = append(got, elements(c.value)...)
		}
	}
	return got
}

func drawGraph(t *rapid.T, shapes [][]int) (*G.ExprGraph, *randomGraph) {
	g, r := G.NewGraph(), &randomGraph{T: t}
	shape := rapid.SampledFrom(shapes).Draw(t, "shape")
	for i := range r.between(1, 3) {
		initial := random(uint64(i), -4, 4, shape...)
		r.cells = append(r.cells, cell{valueOf(f32, initial), initial, i})
		r.add(state(g, r.cells[i].value), nil)
	}
	for range r.between(4, 24) {
		r.grow()
	}
	return g, r
}

// firstDifference returns -1 if there is none. With exact unset, the sign of zero does not count.
func firstDifference(want, got []float64, exact bool) int {
	for i, w := range want {
		if math.Float64bits(w) != math.Float64bits(got[i]) && (exact || w != got[i] && !(math.IsNaN(w) && math.IsNaN(got[i]))) {
			return i
		}
	}
	return -1
}

func TestRandomGraphsMatchAFunctionalEvaluation(t *testing.T) {
	const runs = 3
	one, three := graph.NewCPU(1), graph.NewCPU(3)
	defer one.Close()
	defer three.Close()

	// Only the last shape is large enough for threads to share.
	shapes := [][]int{{2, 2, 2}, {3, 3, 3}, {1, 4, 4}, {3, 5, 2}, {9, 9, 9}, {2, 3, 171}, {2, 67, 67}}
	rapid.Check(t, func(t *rapid.T) {
		g, r := drawGraph(t, shapes)
		kept := append(rapid.SliceOfN(rapid.IntRange(0, len(r.terms)-1), 0, 3).Draw(t, "kept"), len(r.terms)-1)
		var wanted []*G.Node
		for _, i := range kept {
			wanted = append(wanted, r.terms[i].node)
		}
		for _, c := range r.cells {
			wanted = append(wanted, r.terms[c.latest].node)
		}
		_, inPlace := graph.Compile(g, graph.Only(wanted...), graph.On(one))

		var first []float64
		for _, options := range [][]graph.Option{
			{graph.On(one), graph.NoFusion(), graph.NoReuse()},
			{graph.On(one), graph.NoFusion()},
			{graph.On(three), graph.NoReuse()},
			{graph.On(one)},
			{graph.On(three)},
		} {
			p, err := graph.Compile(g, append(options, graph.Only(wanted...), graph.AllowCopies())...)
			require.NoError(t, err)
			require.Equal(t, inPlace != nil, p.Report().StateCopies > 0, "in place: %v", inPlace)
			require.LessOrEqual(t, p.Report().ArenaBytes, p.Report().UnplannedBytes)
			got := r.observe(p, kept, runs)
			if first == nil {
				first = got
				require.Equal(t, -1, firstDifference(r.expect(kept, runs), got, false))
			}
			require.Equal(t, -1, firstDifference(first, got, true))
		}
	})
}

func TestRandomGraphsOnTheTapeMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, r := drawGraph(t, [][]int{{2, 2, 2}, {1, 4, 4}, {3, 5, 2}})
		last := []int{len(r.terms) - 1}
		require.Equal(t, -1, firstDifference(r.expect(last, 2), r.observe(G.NewTapeMachine(g), last, 2), false))
	})
}
