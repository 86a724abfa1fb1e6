package train

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readConfigText(t *testing.T, text string) (Config, error) {
	path := filepath.Join(t.TempDir(), "my.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return ReadConfig(path)
}

func TestAConfigOverridesOnlyWhatItNames(t *testing.T) {
	got, err := readConfigText(t, "\uFEFFsteps = 5_000\r\n[ppo]\r\ngamma = 1\r\n[default]\r\npatch_size_vox = [4, 6, 8]\r\n")
	require.NoError(t, err)
	want := DefaultConfig()
	want.Steps, want.PPO.Gamma, want.Default.PatchVox = 5000, 1, [3]int{4, 6, 8}
	assert.Equal(t, want, got)
}

func TestAWrittenConfigReadsBack(t *testing.T) {
	want, path := DefaultConfig(), filepath.Join(t.TempDir(), "config.toml")
	want.Seed, want.Reference.Theta, want.Default.SymmetryShare = 1<<63-1, 1.0/3, 0
	require.NoError(t, want.write(path))
	got, err := ReadConfig(path)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestABadConfigNamesTheSetting(t *testing.T) {
	for text, message := range map[string]string{
		"[ppo]\nminibatch = 1":                       "[ppo] minibatch is 1: it must be 2 or more",
		"[ppo]\nminibatch = 100":                     "must divide envs × rollout_steps, which is 1024",
		"[ppo]\n\nlearning_rat = 1":                  `line 3: there is no setting "ppo.learning_rat"`,
		"[ppo]\ngamma = nan":                         "gamma is NaN",
		"[ppo]\nenvs = 'many'":                       "line 2",
		"steps = 0":                                  "steps is 0",
		"steps =":                                    "line 1",
		"rules = 'mine'":                             `rules is "mine"`,
		"[default]\npatch_size_vox = [8, 8]":         "[default] patch_size_vox has 2 numbers, want 3",
		"[reference]\npatch_size_vox = [8, 8, 8, 8]": "patch_size_vox has 4 numbers",
		"[default]\nmax_step_vox = -1":               "[default] max_step_vox is -1",
	} {
		_, err := readConfigText(t, text)
		assert.ErrorContains(t, err, message)
		assert.ErrorContains(t, err, "my.toml")
	}
}
