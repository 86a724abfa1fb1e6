package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplayFillsInTheTrace(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	writeText(t, "trace.json", `{
		"source": {"seed": 9007199254740993},
		"params": {"patch_size_vox": [4, 4, 4], "max_step_vox": 2},
		"episodes": [{"id": "first", "start": [1, 2, 2], "toward": "end", "steps": [
			{"action": [1, 0.5, 0.5], "note": "up", "reward": 1234, "terms": {"stale": 1}},
			{"action": [NaN, 0.5, 0.5]},
			{"action": [1, 0.5, 0.5]}]}]}`)

	for _, rules := range []string{"reference", "default"} {
		var result struct {
			Source   struct{ Seed int64 }
			Params   map[string]any
			Episodes []struct {
				ID    string
				Steps []map[string]any
			}
		}
		o := clew(t, "replay", "rod.npz", "trace.json", "--rules", rules, "--device", "cpu", "--json")
		o.decode(t, &result)
		assert.Equal(t, "warning: episode 0 ended after 2 of its 3 steps; the rest are left out\n", o.stderr)
		assert.Equal(t, int64(9007199254740993), result.Source.Seed)
		assert.Len(t, result.Params, 2)
		require.Len(t, result.Episodes, 1)
		assert.Equal(t, "first", result.Episodes[0].ID)

		steps := result.Episodes[0].Steps
		require.Len(t, steps, 2)
		assert.Subset(t, steps[0], map[string]any{"note": "up", "pos": []any{3.0, 2.0, 2.0}, "done": false, "final_coverage": 0.0})
		assert.Subset(t, steps[1], map[string]any{"action": []any{nil, 0.5, 0.5}, "done": true, "cause": "nan_action"})
		for _, step := range steps {
			sum := 0.0
			for _, term := range step["terms"].(map[string]any) {
				sum += term.(float64)
			}
			assert.InDelta(t, step["reward"], sum, 1e-4)
			assert.Len(t, step["obs_digest"], 3)
			assert.Positive(t, step["path_voxels"])
		}

		writeText(t, "again.json", o.stdout)
		assert.Equal(t, o.stdout, clew(t, "replay", "rod.npz", "again.json", "--rules", rules, "--json").ok(t).stdout)
	}
	assert.Contains(t, clew(t, "replay", "rod.npz", "trace.json").ok(t).stdout, "[3 2 2]")
}

func TestReplayRefusesBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	writeText(t, "trace.json", `{"episodes": [{"start": [1, 0, 0], "toward": "end"}]}`)
	clew(t, "replay", "rod.npz", "trace.json").fails(t, exitError, "rod.npz", "patch_size_vox [32 32 32] is larger")
	clew(t, "replay", "rod.npz", "trace.json", "--rules", "default").fails(t, exitError, "trace.json: episode 0", "outside the tube")
	clew(t, "replay", "trace.json", "rod.npz").fails(t, exitError, "trace rod.npz", "not JSON")
	clew(t, "replay", "rod.npz", "none.json").fails(t, exitError, "none.json")
	clew(t, "replay", "rod.npz", "trace.json", "--rules", "mine").fails(t, exitUsage, `--rules is "mine"`)
}
