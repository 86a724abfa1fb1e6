package track_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume/phantom"
)

func TestTheBuiltInPolicyTracksUnseenPhantoms(t *testing.T) {
	if testing.Short() {
		t.Skip("it tracks 40 episodes")
	}
	var bytes int64
	for _, file := range []string{"../agent/builtin/policy.safetensors", "internal/axis/weights.safetensors"} {
		info, err := os.Stat(file)
		require.NoError(t, err)
		bytes += info.Size()
	}
	assert.Less(t, bytes, int64(5_000_000), "the weights that every program embeds")
	policy, err := agent.BuiltIn()
	require.NoError(t, err)

	for _, kind := range []phantom.Kind{phantom.Standard, phantom.Fused} {
		successes := 0
		for c, err := range phantom.Set(t.Context(), phantom.Options{Kind: kind, Seed: 31}, 10) {
			require.NoError(t, err)
			paths, err := track.Tracker{Policy: policy, Rollouts: 1}.Evaluate(t.Context(), c)
			require.NoError(t, err)
			for _, p := range paths {
				if p.Metrics.Success {
					successes++
				}
			}
		}
		assert.GreaterOrEqual(t, successes, 18, "of 20, kind %d", kind)
	}
}
