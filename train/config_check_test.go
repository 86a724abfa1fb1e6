package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clew/clew/internal/memory"
)

func TestAConfigFromWindowsOrAWebPageIsRead(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("steps = 7\r\n")
	require.NoError(t, err)
	for _, text := range []string{wide, "steps\u00A0=\u00A07"} {
		c, err := readConfigText(t, text)
		require.NoError(t, err)
		assert.Equal(t, 7, c.Steps)
	}
}

func TestConfigErrorsSpeakOfSettings(t *testing.T) {
	for text, message := range map[string]string{
		"steps = 1e6":                        "line 1: steps has a TOML float, but takes whole numbers",
		"seed = -1":                          "line 1: seed: negative",
		"ppo = 1":                            "ppo has a TOML integer, but takes a [table]",
		"network = 'resnet'":                 `no network "resnet"`,
		"[ppo]\ngamma = '1'":                 "line 2: ppo.gamma has a TOML string, but takes a number",
		"[ppo]\nenvs = 0\nepochs = 0":        "\n[ppo] epochs is 0",
		"[default]\npatch_size_vox = 8":      "but takes 3 whole numbers",
		"[default]\nPatch_Size_Vox = [8, 8]": "patch_size_vox has 2 numbers",
	} {
		_, err := readConfigText(t, text)
		assert.ErrorContains(t, err, message)
	}
}

func TestARunBeyondMemoryBlamesItsLargestPart(t *testing.T) {
	if memory.CheckFits(1<<42) == nil {
		t.Skip("this machine's memory is unknown, or enough")
	}
	c := DefaultConfig()
	c.Network, c.Default.PatchVox = "strided", [3]int{128, 128, 128}
	for message, p := range map[string]PPO{
		"envs × rollout_steps is 1024 × 16384": {Envs: 1024, RolloutSteps: 16384, Minibatch: 2},
		"envs is 65536":                        {Envs: 65536, RolloutSteps: 1, Minibatch: 2},
		"minibatch is 16384":                   {Envs: 16, RolloutSteps: 1024, Minibatch: 16384},
	} {
		c.PPO.Envs, c.PPO.RolloutSteps, c.PPO.Minibatch = p.Envs, p.RolloutSteps, p.Minibatch
		_, err := c.CheckMemory(nil, nil, nil)
		assert.ErrorContains(t, err, message+" and patch_size_vox is [128 128 128]")
	}
}
