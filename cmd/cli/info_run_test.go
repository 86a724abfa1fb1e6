package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInfoOnARunAndItsFiles(t *testing.T) {
	inWorkshop(t)
	info := func(path string) (result map[string]any) {
		clew(t, "info", path, "--json").decode(t, &result)
		return result
	}
	policy := info("run/policy.safetensors")
	assert.Subset(t, policy, map[string]any{"kind": "policy", "network": "small"})
	assert.Subset(t, policy["preparation"], map[string]any{"spacing_mm": 2.0})
	assert.Equal(t, map[string]any{"kind": "checkpoint", "steps": 16.0}, info("run/checkpoint.clew"))
	assert.Equal(t, map[string]any{"kind": "run", "steps": 16.0, "checkpoint": "checkpoint.clew", "total_steps": 16.0, "rules": "default", "seed": 5.0, "policy": policy}, info("run"))
	assert.Contains(t, clew(t, "info", "run").ok(t).stdout, "policy    the network small")

	files, err := filepath.Glob("run/[a-z]*")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(files), 6)
	for _, file := range files {
		if o := clew(t, "info", file); o.status != exitOK {
			o.fails(t, exitError, file+" is a run's ", "'clew info run' describes the run")
		}
	}
	clew(t, "info", "run/metrics.csv").fails(t, exitError, "for other programs")
	clew(t, "info", ".").fails(t, exitError, "a folder of cases", "fine.npz")

	require.NoError(t, os.Mkdir("shared", 0o777))
	require.NoError(t, os.Rename("run/policy.safetensors", "shared/policy.safetensors"))
	assert.Equal(t, policy, info("shared"))
	require.NoError(t, os.Rename("run/checkpoint.clew", "run/checkpoint.previous.clew"))
	assert.Subset(t, info("run"), map[string]any{"steps": 16.0, "policy": nil})
	assert.Contains(t, clew(t, "info", "run").ok(t).stdout, "none yet")

	writeText(t, "run/checkpoint.clew", "something else")
	assert.Subset(t, info("run"), map[string]any{"steps": 16.0, "checkpoint": "checkpoint.previous.clew", "unreadable_checkpoints": []any{"checkpoint.clew"}})
	assert.Contains(t, clew(t, "info", "run").ok(t).stderr, "checkpoint.clew: it is damaged")
	clew(t, "info", "run/checkpoint.clew").fails(t, exitError, "checkpoint.clew: it is damaged")
	writeText(t, "other.safetensors", "something else")
	clew(t, "info", "other.safetensors").fails(t, exitError, "policy other.safetensors")
}
