package train

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"testing"

	"github.com/clew/clew/train/internal/run"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
)

func TestARunCanBeRepeatedFromItsFolder(t *testing.T) {
	first, second, cases, config := t.TempDir(), t.TempDir(), phantoms(t, 2), shortConfig()
	config.Steps, config.Seed = 130, 7
	var steps []int
	_, err := Run(t.Context(), first, cases, config, RunOptions{Progress: func(m Metrics, total int) { steps = append(steps, m.Steps, total) }})
	require.NoError(t, err)
	assert.Equal(t, []int{64, 192, 128, 192, 192, 192}, steps)
	assert.FileExists(t, filepath.Join(first, run.Curve))

	table, err := os.Open(filepath.Join(first, run.Metrics))
	require.NoError(t, err)
	defer table.Close()
	rows, err := csv.NewReader(table).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	assert.Equal(t, []string{"steps", "192"}, []string{rows[0][0], rows[3][0]})

	written, err := ReadConfig(filepath.Join(first, ConfigFile))
	require.NoError(t, err)
	_, err = Run(t.Context(), second, cases, written, RunOptions{})
	require.NoError(t, err)
	want, err := os.ReadFile(filepath.Join(first, agent.PolicyFile))
	require.NoError(t, err)
	got, err := os.ReadFile(filepath.Join(second, agent.PolicyFile))
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, got))

	_, err = Run(t.Context(), first, cases, config, RunOptions{})
	assert.ErrorContains(t, err, "already holds a trained policy")
}

func TestBadInputLeavesNoFolder(t *testing.T) {
	dir, config := filepath.Join(t.TempDir(), "run"), shortConfig()
	config.Rules, config.Reference.PatchVox = "reference", [3]int{8, 8, 41}
	_, err := Run(t.Context(), dir, phantoms(t, 1), config, RunOptions{})
	assert.ErrorContains(t, err, "case phantom-000: patch_size_vox [8 8 41] is larger than its shape")
	assert.NoDirExists(t, dir)
}

func TestCasesPreparedDifferentlyGetAWarning(t *testing.T) {
	cases, config := phantoms(t, 3), shortConfig()
	cases[2].Preparation.WallFilter, config.Steps = "edge", 1
	var warnings []string
	_, err := Run(t.Context(), t.TempDir(), cases, config, RunOptions{Warn: func(m string) { warnings = append(warnings, m) }})
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `case phantom-002 has the wall map "edge"`)
}
