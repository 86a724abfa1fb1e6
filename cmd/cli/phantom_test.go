package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestPhantomSetsRepeatAndDoNotOverlap(t *testing.T) {
	set := func(args ...string) (contents []string) {
		var result struct{ Files []string }
		clew(t, append([]string{"phantom", "--out", t.TempDir(), "--count", "2", "--size", "32", "--json"}, args...)...).decode(t, &result)
		require.Len(t, result.Files, 2)
		for _, file := range result.Files {
			c, err := volume.ReadCase(file)
			require.NoError(t, err)
			assert.Equal(t, volume.Shape{32, 32, 32}, c.Shape)
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			contents = append(contents, string(data))
		}
		return contents
	}
	first, again, other := set("--threads", "1"), set("--threads", "2"), set("--seed", "1")
	assert.True(t, first[0] == again[0] && first[1] == again[1])
	assert.Len(t, map[string]bool{first[0]: true, first[1]: true, other[0]: true, other[1]: true}, 4)
}

func TestPhantomRefusesBadUsage(t *testing.T) {
	out := filepath.Join(t.TempDir(), "cases")
	clew(t, "phantom").fails(t, exitUsage, "--out")
	clew(t, "phantom", "--out", out, "--count", "0").fails(t, exitUsage, "--count")
	clew(t, "phantom", "--out", out, "--size", "8").fails(t, exitUsage, "--size", "32 to 512")
	assert.NoDirExists(t, out)
}
