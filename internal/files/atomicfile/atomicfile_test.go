package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// requireOnly requires that path holds content and is alone in its folder.
func requireOnly(t *testing.T, path, content string) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, content, string(data))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, entries, 1)
}

func TestWriteMakesFoldersAndReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "file")
	require.NoError(t, Write(path, text("the first")))
	require.NoError(t, Write(path, text("second")))
	requireOnly(t, path, "second")
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, Write(path, text("old")))
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		return errors.Join(text(strings.Repeat("new", 1<<16))(w), broken)
	})
	assert.ErrorIs(t, err, broken)
	assert.ErrorContains(t, err, path)
	requireOnly(t, path, "old")
}

func TestFileAppearsOnlyWhenWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, Write(path, func(w io.Writer) error {
		err := text(strings.Repeat("x", 1<<18))(w)
		assert.NoFileExists(t, path)
		return err
	}))
	assert.FileExists(t, path)
}

func TestErrorsNameTheFileAskedFor(t *testing.T) {
	dir := t.TempDir()
	assert.EqualError(t, Write(dir, text("")), "write "+dir+": it is a folder")

	file := filepath.Join(dir, "file")
	require.NoError(t, Write(file, text("")))
	below := filepath.Join(file, "below")
	err := Write(below, text(""))
	require.ErrorContains(t, err, "write "+below+": ")
	assert.NotContains(t, err.Error(), ".tmp")
}

func TestRotateKeepsBothFilesWhenTheDiskFills(t *testing.T) {
	path, previous := filepath.Join(t.TempDir(), "now"), filepath.Join(t.TempDir(), "before")
	for _, content := range []string{"1", "2", "3"} {
		require.NoError(t, Rotate(path, previous, text(content)))
	}
	full := errors.New("no space left on device")
	err := Rotate(path, previous, func(w io.Writer) error { return errors.Join(text(strings.Repeat("4", 1<<17))(w), full) })
	assert.ErrorIs(t, err, full)
	requireOnly(t, path, "3")
	requireOnly(t, previous, "2")
}
