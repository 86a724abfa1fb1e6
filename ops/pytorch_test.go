package ops_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/ops"
)

// pytorch loads float32 arrays of one case of PyTorch's results.
func pytorch(t *testing.T, name string, keys ...string) (arrays []array) {
	path := fixture.Path(t, "pytorch/ops.npz")
	for _, key := range keys {
		shape, data, err := npz.Load(path, name+"."+key)
		require.NoError(t, err)
		arrays = append(arrays, filled(f32, shape, func(i int) float64 { return data[i] }))
	}
	return arrays
}

// checkLayer compares a layer of x, w and b, and its gradients.
func checkLayer(t *testing.T, name string, layer func(x, w, b *G.Node) (*G.Node, error)) {
	got := evaluate(t, func(in []*G.Node) []*G.Node {
		y := one(layer(in[0], in[1], in[2]))
		return append(y, pullBack(y[0], pytorch(t, name, "dy")[0], in...)...)
	}, pytorch(t, name, "x", "w", "b")...)
	requireAllClose(t, pytorch(t, name, "y", "dx", "dw", "db"), got, 5e-5, name)
}

func TestConv3DMatchesPyTorch(t *testing.T) {
	for _, name := range []string{"conv0", "conv1", "conv2", "conv3"} {
		settings := pytorch(t, name, "stride", "pad")
		checkLayer(t, name, func(x, w, b *G.Node) (*G.Node, error) {
			return ops.Conv3D(x, w, b, cube(int(settings[0].data[0])), cube(int(settings[1].data[0])))
		})
	}
}

func TestGroupNormMatchesPyTorch(t *testing.T) {
	groups := int(pytorch(t, "groupnorm", "groups")[0].data[0])
	checkLayer(t, "groupnorm", func(x, w, b *G.Node) (*G.Node, error) { return ops.GroupNorm(x, w, b, groups, 1e-5) })
}

// withGradients returns y and the gradients of its sum.
func withGradients(y *G.Node, inputs ...*G.Node) []*G.Node {
	return append([]*G.Node{y}, must(G.Grad(total(y), inputs...))...)
}

func TestGELUMatchesPyTorch(t *testing.T) {
	got := evaluate(t, func(in []*G.Node) []*G.Node { return withGradients(must(ops.GELU(in[0])), in[0]) }, pytorch(t, "gelu", "x")...)
	requireAllClose(t, pytorch(t, "gelu", "y", "dx"), got, 1e-6, "GELU")
}

func TestBetaMatchesPyTorch(t *testing.T) {
	inputs := pytorch(t, "beta", "alpha", "beta", "x")
	got := evaluate(t, func(in []*G.Node) []*G.Node {
		return withGradients(must(ops.BetaLogProb(in[0], in[1], in[2])), in[:2]...)
	}, inputs...)
	requireAllClose(t, pytorch(t, "beta", "logp", "dlogp_dalpha", "dlogp_dbeta"), got, 1e-5, "log density")

	got = evaluate(t, func(in []*G.Node) []*G.Node { return withGradients(must(ops.BetaEntropy(in[0], in[1])), in...) }, inputs[:2]...)
	requireAllClose(t, pytorch(t, "beta", "entropy", "dentropy_dalpha", "dentropy_dbeta"), got, 1e-5, "entropy")
}
