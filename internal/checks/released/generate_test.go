package released

import (
	"context"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

var update = flag.Bool("update", false, "write the newest release's files afresh")

func generate(t *testing.T, dir string) {
	c, err := phantom.Generate(phantom.Options{Size: 32})
	require.NoError(t, err)
	// Noise in few levels compresses well.
	for _, values := range [][]float32{c.Image, c.Wall} {
		for i, x := range values {
			values[i] = float32(math.Round(8*float64(x)) / 8)
		}
	}
	c.Arrays = map[string][]float32{"copy": c.Wall}
	require.NoError(t, os.MkdirAll(dir, 0o777))
	require.NoError(t, volume.WriteCase(filepath.Join(dir, "case.npz"), c))

	config := train.DefaultConfig()
	config.Steps, config.Network, config.Default.PatchVox = 640, "tiny", [3]int{4, 4, 4}
	config.Default.Channels, config.Default.Vector = []string{"image", "copy", "path"}, []string{"last_move", "goal"}
	config.PPO.Envs, config.PPO.RolloutSteps, config.PPO.Minibatch, config.PPO.FinalRateShare = 8, 4, 16, 1
	stopped, whole := t.TempDir(), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = train.Run(ctx, stopped, []*volume.Case{c}, config, train.RunOptions{Progress: func(m train.Metrics, total int) {
		if m.Steps == total-config.PPO.Envs*config.PPO.RolloutSteps {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "stopped"), 0o777))
	for _, name := range []string{train.ConfigFile, "checkpoint.clew"} {
		data, err := os.ReadFile(filepath.Join(stopped, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "stopped", name), data, 0o666))
	}

	// What is expected comes from a run that no checkpoint has touched.
	want := expected{Case: digests(*c, "Name")}
	policy, err := train.Run(t.Context(), whole, []*volume.Case{c}, config, train.RunOptions{
		Progress: func(m train.Metrics, _ int) { want.LastIteration = measures(m) },
	})
	require.NoError(t, err)
	require.NoError(t, policy.Write(filepath.Join(dir, agent.PolicyFile)))
	want.Policy, want.Actions = digests(*policy, "Network"), act(t, policy, c)
	text, err := json.MarshalIndent(want, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "expected.json"), append(text, '\n'), 0o666))
}
