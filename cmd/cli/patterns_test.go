package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatternsThatAShellLeftAreExpanded(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("set[1]", 0o777))
	in := func(name string) string { return filepath.Join("set[1]", name) }
	for _, name := range []string{"a.npz", "b.npz", "._a.npz", "c.txt"} {
		writeText(t, in(name), "")
	}
	assert.Equal(t, []string{in("a.npz"), in("b.npz"), "absent", "*.nii", in("c.txt")},
		expandPatterns([]string{in("*.npz"), "absent", "*.nii", in("?.txt")}))

	paths, err := casePaths([]string{in("*.npz")})
	require.NoError(t, err)
	assert.Equal(t, []string{in("a.npz"), in("b.npz")}, paths)

	dir, _, _ := rodSubject(t, "rod", 7)
	clew(t, "prepare", filepath.Join(filepath.Dir(dir), "*"), "--out", "cases").ok(t)
	assert.FileExists(t, "cases/rod.npz")
}
