package agent

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

func cube(side int) env.Geometry { return box(side, side, side) }

func box(z, y, x int) env.Geometry {
	g := env.Default().Geometry
	g.PatchVox = [3]int{z, y, x}
	return g
}

// formula returns values in (-scale, scale) that depend on the tensor's name, as in testdata/pytorch.py.
func formula(name string, shape []int, scale float64) []float32 {
	offset := 0
	for _, b := range []byte(name) {
		offset += int(b)
	}
	values := make([]float32, size(shape))
	for j := range values {
		i := j + offset
		values[j] = float32((float64((i*i*31+i*17)%65521)/32760.5 - 1) * scale)
	}
	return values
}

func evaluate(t *testing.T, nodes ...*G.Node) (values [][]float32) {
	program, err := graph.Compile(nodes[0].Graph(), graph.Only(nodes...))
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())
	for _, n := range nodes {
		values = append(values, slices.Clone(n.Value().(*tensor.Dense).Float32s()))
	}
	return values
}

func forward(n *Network, scale float64, shape ...int) (Outputs, error) {
	g := G.NewGraph()
	data := tensor.New(tensor.WithShape(shape...), tensor.WithBacking(formula("observations", shape, scale)))
	return n.Nodes(g).Forward(graph.Input(g, "observations", data))
}

func TestNetworksMatchPyTorch(t *testing.T) {
	text, err := os.ReadFile("testdata/pytorch.json")
	require.NoError(t, err)
	var want map[string]struct {
		Shapes         map[string][]int
		Logits, Values []float32
	}
	require.NoError(t, json.Unmarshal(text, &want))

	for name, side := range map[string]int{"small": 8, "strided": 32, "navigator": 32} {
		t.Run(name, func(t *testing.T) {
			n, err := layOut(name, cube(side))
			require.NoError(t, err)
			shapes := map[string][]int{}
			for _, p := range n.parameters {
				shapes[p.name], p.data = p.shape, formula(p.name, p.shape, math.Sqrt(6/float64(size(p.shape[1:])))/2)
			}
			require.Equal(t, want[name].Shapes, shapes, "the keys and shapes of the state_dict")

			out, err := forward(n, 8, 2, 3, side, side, side)
			require.NoError(t, err)
			got := evaluate(t, out.Logits, out.Value)
			assert.InDeltaSlice(t, want[name].Logits, got[0], 2e-5)
			assert.InDeltaSlice(t, want[name].Values, got[1], 2e-5)
		})
	}
}

func TestOrthogonalMakesTheShorterSideOrthogonal(t *testing.T) {
	n, err := NewNetwork("small", cube(2), 1)
	require.NoError(t, err)
	gains := map[string]float64{
		"actor.0.weight": math.Sqrt2, "actor.3.weight": math.Sqrt2, "actor.5.weight": math.Sqrt2, // wide, tall and square
		"actor.7.weight": 0.01, "critic.0.weight": 1,
	}
	for _, p := range n.parameters {
		gain, isWeight := gains[p.name]
		if !isWeight {
			assert.Equal(t, make([]float32, len(p.data)), p.data, p.name)
			continue
		}
		rows, columns := p.shape[0], size(p.shape[1:])
		at := func(i, k int) float64 { return float64(p.data[i*columns+k]) / gain }
		if rows > columns {
			at = func(i, k int) float64 { return float64(p.data[k*columns+i]) / gain }
		}
		worst := 0.0
		for i := range min(rows, columns) {
			for j := range i + 1 {
				dot := 0.0
				for k := range max(rows, columns) {
					dot += at(i, k) * at(j, k)
				}
				if i == j {
					dot--
				}
				worst = max(worst, math.Abs(dot))
			}
		}
		assert.Less(t, worst, 1e-6, p.name)
	}
}

func TestTheSeedPicksTheWeights(t *testing.T) {
	weights := func(seed uint64) map[string][]float32 {
		n, err := NewNetwork("small", cube(2), seed)
		require.NoError(t, err)
		return n.Weights()
	}
	assert.Equal(t, weights(1), weights(1))
	assert.NotEqual(t, weights(1)["actor.0.weight"], weights(2)["actor.0.weight"])
}

func TestANewPolicyIsUndecided(t *testing.T) {
	for _, name := range []string{"small", "strided", "navigator", "deep"} {
		n, err := NewNetwork(name, box(8, 9, 16), 0)
		require.NoError(t, err)
		out, err := forward(n, 1, 1, 3, 8, 9, 16)
		require.NoError(t, err)
		assert.Equal(t, []int{1}, []int(out.Value.Shape()), name)
		assert.InDeltaSlice(t, []float32{0.5, 0.5, 0.5}, evaluate(t, out.Mean)[0], 0.01, name)
		if name == "navigator" {
			assert.Equal(t, slices.Repeat([]float32{1}, 16), n.Weights()["actor.1.weight"], "the scale of a group norm")
		}
	}
}

func TestHeads(t *testing.T) {
	run := func(head func(expr.X) Beta, logits ...float32) [][]float32 {
		d := head(expr.In(G.NewGraph()).Input("logits", tensor.New(tensor.WithShape(1, 6), tensor.WithBacking(logits))))
		return evaluate(t, d.Alpha.Node, d.Beta.Node)
	}

	// Means of 1/2, 3/4 and 0, with concentrations that are free, capped and floored.
	got := run(NewBeta, 0, float32(math.Log(3)), -200, 0, 50, -50)
	assert.InDeltaSlice(t, []float64{7, 1 + 9*math.E, 1}, got[0], 1e-5)
	assert.InDeltaSlice(t, []float64{7, 1 + 3*math.E, 1 + 12*math.Exp(-3)}, got[1], 1e-5)

	got = run(softplusPair, 0, -200, 200, 1, 30, -1)
	assert.InDeltaSlice(t, []float64{1.001 + math.Ln2, 1.001, 100}, got[0], 1e-5)
	assert.InDeltaSlice(t, []float64{1.001 + math.Log1p(math.E), 31.001, 1.001 + math.Log1p(1/math.E)}, got[1], 1e-5)
}

func TestFootprint(t *testing.T) {
	got, err := FootprintOf("small", cube(8))
	require.NoError(t, err)
	assert.Equal(t, Footprint{Weights: 25*16 + 1025*128 + 129*(128+6+1), Activations: 2*1024 + 4*128 + 6 + 12*3 + 2, Widest: 1024}, got)
}

func TestBadNetworksAndObservations(t *testing.T) {
	for _, c := range []struct {
		name    string
		side    int
		message string
	}{
		{"resnet", 8, `no network "resnet": use one of small, strided, navigator`},
		{"small", 0, "each axis must be from 1"},
		{"small", 1, "[1 1 1] is too small"},
		{"navigator", 7, "[7 7 7] is too small"},
		{"small", 256, "use a smaller patch"},
	} {
		_, err := NewNetwork(c.name, cube(c.side), 0)
		assert.ErrorContains(t, err, c.message)
	}

	n, err := NewNetwork("small", cube(2), 0)
	require.NoError(t, err)
	_, err = forward(n, 1, 3, 2, 2, 2)
	assert.ErrorContains(t, err, "takes a batch of [3 2 2 2]")
	_, err = n.Nodes(G.NewGraph()).Forward(nil)
	assert.ErrorContains(t, err, "nil")
}
