package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func smallDemo(t *testing.T, flags string) outcome {
	var stdout, stderr strings.Builder
	root := newRoot([]func() *cobra.Command{func() *cobra.Command { return demoCommand(2, 3) }})
	status := execute(t.Context(), root, strings.Fields("demo "+flags), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestDemoReplacesOnlyADemo(t *testing.T) {
	inWorkshop(t)
	const flags = "--config short.toml --unseen 1 --out "
	changesNothing(t, func() {
		smallDemo(t, flags+"run").fails(t, exitError, "run/policy.safetensors is not known to be Clew's", "--force")
	})
	smallDemo(t, flags+"run --force").ok(t)
	smallDemo(t, flags+"run --steps 32").ok(t)
	assert.Contains(t, line(t, "info run").ok(t).stdout, "32 steps")

	writeText(t, "huge.toml", "[default]\npatch_size_vox = [128, 128, 128]\n[ppo]\nenvs = 65536\nminibatch = 65536\n")
	changesNothing(t, func() { smallDemo(t, "--config huge.toml --unseen 1 --out run").fails(t, exitError, "does not fit") })
	writeText(t, "run/config.toml", "# mine")
	changesNothing(t, func() { smallDemo(t, flags+"run").fails(t, exitError, "run/config.toml") })
}

func TestDemoLeavesItsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	var result struct {
		SuccessRate *float64 `json:"success_rate"`
		Cases       []map[string]any
	}
	smallDemo(t, "--out . --steps 1 --json").decode(t, &result)
	assert.NotNil(t, result.SuccessRate)
	require.Len(t, result.Cases, 6)
	assert.Equal(t, "phantom-002", result.Cases[0]["case"], "the first that was not trained on")
	for _, key := range []string{"success", "dice", "tracked_fraction", "max_length_mm", "precision", "recall", "curve_distance_mm"} {
		assert.Contains(t, result.Cases[0], key)
	}
	for _, name := range []string{"policy.safetensors", "config.toml", "metrics.csv", "learning-curve.png", "path.png"} {
		assert.FileExists(t, name)
	}

	c, err := volume.ReadCase("phantom.npz")
	require.NoError(t, err)
	paths, err := pathfile.Read("path.mrk.json")
	require.NoError(t, err)
	assert.Equal(t, c.Affine.ToWorld(c.Start.Point()), paths[0][0])
}

func TestDemoRefusesBadFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	clew(t, "demo", "--out", "").fails(t, exitUsage, "--out")
	clew(t, "demo", "--steps", "0").fails(t, exitUsage, "steps is 0")
	assert.NoDirExists(t, "clew-demo")
}
