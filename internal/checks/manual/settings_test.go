//go:build !noasm && !windows

package manual

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/train"
)

func (b block) config(t *testing.T) (train.Config, error) {
	path := filepath.Join(t.TempDir(), "config.toml")
	require.NoError(t, os.WriteFile(path, []byte(b.code), 0o666))
	return train.ReadConfig(path)
}

func (b block) checkData(t *testing.T) (err error) {
	switch b.language {
	case "toml":
		_, err = b.config(t)
	case "json":
		err = json.Unmarshal([]byte(b.code), new(any))
	}
	return err
}

func TestConfigsAndJSONLoad(t *testing.T) {
	for _, p := range readManual(t) {
		for _, b := range p.blocks {
			assert.NoError(t, b.checkData(t), b.place)
		}
	}
}

func TestBadDataFails(t *testing.T) {
	assert.ErrorContains(t, block{language: "toml", code: "stepz = 1"}.checkData(t), "stepz")
	assert.ErrorContains(t, block{language: "json", code: "[1,]"}.checkData(t), "invalid character")
}

func TestTheExampleConfigListsEverySettingAtItsDefault(t *testing.T) {
	path := filepath.Join(root, "examples/config.toml")
	shown, err := train.ReadConfig(path)
	require.NoError(t, err)
	assert.Equal(t, train.DefaultConfig(), shown)

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	all, err := toml.Marshal(train.DefaultConfig())
	require.NoError(t, err)
	keys := func(text []byte) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`(?m)^\w+ =`).FindAllString(string(text), -1)))
	}
	assert.Equal(t, keys(all), keys(text))
}
