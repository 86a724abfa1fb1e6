//go:build !noasm && !windows

package manual

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

// The page has the rules' settings in a block of their defaults, and the others in the first column of its tables.
func TestThePageOnTrainingListsEverySetting(t *testing.T) {
	p, err := readPage("docs/training.md")
	require.NoError(t, err)
	at := slices.IndexFunc(p.blocks, func(b block) bool { return strings.Contains(b.code, "[reference]") })
	require.GreaterOrEqual(t, at, 0, "the block of defaults")
	shown, err := p.blocks[at].config(t)
	require.NoError(t, err)
	assert.Equal(t, train.DefaultConfig(), shown)

	all, err := toml.Marshal(train.DefaultConfig())
	require.NoError(t, err)
	for line := range strings.Lines(string(all)) {
		if key, _, ok := strings.Cut(line, " = "); ok {
			listed := regexp.MustCompile("(?m)^(" + key + " = |\\|[^|\n]*`" + key + "`)")
			assert.True(t, listed.MatchString(p.prose+p.blocks[at].code), "%s does not list %s", p.name, key)
		}
	}
}
