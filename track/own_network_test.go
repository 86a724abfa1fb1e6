package track_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// A quickening network has no critic. It counts its steps, and makes for the goal by that many voxels, up to 4.
var registerQuickening = sync.OnceValue(func() error {
	return agent.Register("quickening", func(b *agent.Builder, in env.Observation) agent.Heads {
		count := b.Recur(in.Vector, 1, func(_, state expr.X) expr.X { return state.Add(1) })
		mean := in.Vector.Mul(count.Min(4)).Div(8).Add(0.5)
		return agent.Heads{Policy: agent.Beta{Alpha: mean, Beta: mean.RSub(1)}}
	})
})

// checkQuickening tracks a block of tube along x, from 3 to 28.
func checkQuickening(t *testing.T, device graph.Device) {
	require.NoError(t, registerQuickening())
	policy := &agent.Policy{Geometry: env.Default().Geometry}
	policy.Geometry.Vector = []string{"goal"}
	var err error
	policy.Network, err = agent.NewNetwork("quickening", policy.Geometry, 0)
	require.NoError(t, err)
	file := t.TempDir() + "/policy.safetensors"
	require.NoError(t, policy.Write(file))
	policy, err = agent.ReadPolicy(file)
	require.NoError(t, err)

	c, err := phantom.Generate(phantom.Options{Size: 32})
	require.NoError(t, err)
	c.Start, c.End, c.Centerline, c.TruePath = volume.Voxel{16, 16, 3}, volume.Voxel{16, 16, 28}, nil, nil
	for i := range c.Seg {
		v := c.Shape.Voxel(i)
		c.Seg[i], c.Wall[i], c.GeodesicStart[i], c.GeodesicEnd[i] = max(v[0], v[1]) < 20 && min(v[0], v[1]) > 12, 0, 1, 1
	}
	for _, rollouts := range []int{1, 3} {
		paths, err := track.Tracker{Policy: policy, Rollouts: rollouts, Device: device}.Evaluate(t.Context(), c)
		require.NoError(t, err)
		for i, want := range [][]float64{{3, 4, 6, 9, 13, 17, 21, 25}, {28, 27, 25, 22, 18, 14, 10, 6}} {
			var xs []float64
			for _, p := range paths[i].Steps {
				xs = append(xs, p[2])
			}
			assert.Equal(t, want, xs)
		}
	}
}

func TestARecurrentNetworkWithAVectorAndNoCriticTracks(t *testing.T) { checkQuickening(t, nil) }
