package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
)

const tinyRecipe = "steps = 8\n[ppo]\nenvs = 4\nrollout_steps = 2\nminibatch = 8\n"

func TestExplainReportsNoCopyWaitOrTransfer(t *testing.T) {
	for program, source := range map[string]string{"rollout": "env/move.go:", "update": "train/loss.go:"} {
		var result map[string]any
		o := clew(t, "explain", program, "--json")
		o.decode(t, &result)
		assert.Subset(t, result, map[string]any{"state_copies": 0.0, "host_syncs": 0.0, "host_transfers": 0.0})
		assert.NotContains(t, o.stdout, "layout copy")
		assert.Equal(t, map[string]float64{"rollout": 16, "update": 25}[program], result["launches"])
		assert.Greater(t, result["state_bytes"], 1e6)
		assert.Less(t, result["arena_bytes"], result["unplanned_bytes"])
		assert.Contains(t, o.stdout, source)
	}
}

func TestExplainDrawsAndProfiles(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	writeText(t, "tiny.toml", tinyRecipe)
	var result struct {
		Steps   []any
		Profile []graph.Timing
	}
	clew(t, "explain", "update", "rod.npz", "--config", "tiny.toml", "--svg", "plan.svg", "--profile", "--json").decode(t, &result)
	assert.Len(t, result.Profile, len(result.Steps))
	svg, err := os.ReadFile("plan.svg")
	require.NoError(t, err)
	assert.Contains(t, string(svg), "<title>GatherPatch(")

	assert.Contains(t, clew(t, "explain", "rollout", "rod.npz").ok(t).stdout, "yes: writes the state \"path mask\"")
	assert.NotContains(t, clew(t, "explain", "rollout", "rod.npz", "--summary").ok(t).stdout, "path mask")
	clew(t, "explain", "both").fails(t, exitUsage, `no program "both"`)
}
