package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/cmd/cli"
)

func TestItsNetworkLearnsToTrack(t *testing.T) {
	require.NoError(t, register())
	config, err := filepath.Abs("config.toml")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	run := func(line string, more ...string) (result map[string]any) {
		var stdout, stderr strings.Builder
		require.Zero(t, cli.Run(t.Context(), append(strings.Fields(line+" --json"), more...), &stdout, &stderr), stderr.String())
		require.NoError(t, json.Unmarshal([]byte(stdout.String()), &result))
		return result
	}
	run("phantom --size 32 --count 12 --out cases")
	run("phantom --size 32 --count 5 --seed 1 --out unseen")

	run("train cases --steps 1 --out new", "--config", config)
	assert.Zero(t, run("eval unseen --policy new --rollouts 1")["success_rate"])
	run("train cases --steps 150000 --out run", "--config", config)
	assert.GreaterOrEqual(t, run("eval unseen --policy run --rollouts 1")["success_rate"], 0.8)
	assert.Equal(t, true, run("track unseen/phantom-000.npz --policy run --out path.csv")["success"])
	assert.Equal(t, "remembering", run("info run/policy.safetensors")["network"])
}
