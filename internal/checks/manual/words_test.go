//go:build !noasm && !windows

package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualStaysShort(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	total, words := 0, map[string]int{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		words[filepath.Base(path)] = len(strings.Fields(string(text)))
		total += words[filepath.Base(path)]
	}
	assert.Less(t, total, 14_000, "move reference detail to go doc or to --help; the pages have %v words", words)
}
