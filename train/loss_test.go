package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

func TestThreeStepsMatchPyTorch(t *testing.T) {
	path := fixture.Path(t, "pytorch/ops.npz")
	load := func(name string) ([]int, []float64) {
		shape, data, err := npz.Load(path, "ppo."+name)
		require.NoError(t, err)
		return shape, data
	}
	s := expr.In(G.NewGraph())
	input := func(name string) expr.X {
		shape, data := load(name)
		single := make([]float32, len(data))
		for i, x := range data {
			single[i] = float32(x)
		}
		return s.Input(name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(single)))
	}
	matches := func(name string, v G.Value, tolerance float64) {
		_, want := load(name)
		got := graph.DataOf(v).([]float32)
		require.Len(t, got, len(want), name)
		assert.InDeltaSlice(t, want, got, tolerance, name)
	}

	names := []string{"conv_w", "conv_b", "pi_w", "pi_b", "v_w", "v_b"}
	var w []*G.Node
	for _, name := range names {
		w = append(w, input(name).Node)
	}
	hidden := s.Of(ops.Conv3D(input("obs").Node, w[0], w[1], [3]int{2, 2, 2}, [3]int{1, 1, 1})).Map(graph.ReLU)
	both := s.Of(ops.Dense(hidden.Node, w[2], w[3])).Map(graph.Softplus).Add(1.001)
	out := agent.Outputs{
		Policy: agent.Beta{Alpha: both.Columns(0, 3), Beta: both.Columns(3, 6)}, Value: s.Of(ops.Dense(hidden.Node, w[4], w[5])).Reshape(12).Node,
	}

	// The fixture weighs half the squared error by 0.5.
	p := PPO{
		Minibatch: 12, Clip: 0.2, ValueWeight: 0.25, EntropyWeight: 0.003,
		MaxGradNorm: 0.5, AdamBeta1: 0.9, AdamBeta2: 0.999, AdamEpsilon: 1e-5, WeightDecay: 0.01,
	}
	l := p.loss(s, share{minibatch: 12}, out, minibatch{input("action"), input("old_logp"), input("advantage"), input("returns")})
	write, norm := p.descend(s, nil, l.total, w, s.Number(tensor.Float32, 1e-3))
	require.NoError(t, s.Err())
	program, err := graph.Compile(s.Graph, graph.Keep(write.Node, norm.Node))
	require.NoError(t, err)
	defer program.Close()

	_, wantLoss := load("loss")
	_, wantNorm := load("grad_norm")
	for step := range 3 {
		require.NoError(t, program.RunAll())
		assert.InDelta(t, wantLoss[step], graph.DataOf(l.total.Node.Value()), 1e-5)
		assert.InEpsilon(t, wantNorm[step], graph.DataOf(norm.Node.Value()), 1e-5)
		if step == 0 {
			for i, name := range names {
				gradient, err := w[i].Grad()
				require.NoError(t, err)
				matches("grad_"+name, gradient, 1e-5)
			}
		}
	}
	for i, name := range names {
		matches("after_"+name, w[i].Value(), 2e-6)
	}
}
