package volume

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCaseFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"set/b.npz", "set/a.NPZ", "set/._b.npz", "set/notes.txt", "set/old/c.npz", "one.npz", "none/x.txt"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, nil, 0o666))
	}

	paths, err := CaseFiles("set/", "./one.npz", "./set/b.npz")
	require.NoError(t, err)
	assert.Equal(t, []string{"one.npz", filepath.Join("set", "a.NPZ"), filepath.Join("set", "b.npz")}, paths)

	_, err = CaseFiles("set", "none")
	assert.ErrorContains(t, err, "none: no .npz cases")
	_, err = CaseFiles("missing.npz")
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "missing.npz: ")
}
