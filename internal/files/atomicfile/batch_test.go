package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	found := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		found[entry.Name()] = string(data)
	}
	return found
}

func TestABatchChangesAllOrNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"replaced", "removed"} {
		require.NoError(t, Write(name, text("old")))
	}
	var b Batch
	fill := func() {
		for name, add := range map[string]func(string) (string, error){"replaced": b.Replace, "new": b.Create, "newer": b.Create} {
			temporary, err := add(name)
			require.NoError(t, err)
			require.NoError(t, Write(temporary, text("new")))
		}
		b.Remove("removed")
	}
	fill()
	b.Discard()
	assert.Equal(t, map[string]string{"replaced": "old", "removed": "old"}, contents(t, "."))

	fill()
	require.NoError(t, Write("newer", text("another's")))
	assert.ErrorIs(t, b.Commit(), fs.ErrExist)
	b.Discard()
	assert.Equal(t, map[string]string{"replaced": "old", "removed": "old", "newer": "another's"}, contents(t, "."))

	require.NoError(t, os.Remove("newer"))
	fill()
	require.NoError(t, b.Commit())
	b.Discard()
	assert.Equal(t, map[string]string{"replaced": "new", "new": "new", "newer": "new"}, contents(t, "."))
}

func TestAWriteClearsLeftoversAndSparesWritesUnderWay(t *testing.T) {
	t.Chdir(t.TempDir())
	killed, elsewhere, longDead := hostPrefix()+"A.tmp", ".clew-0-B.tmp", ".clew-0-C.tmp"
	for _, stage := range []string{killed, elsewhere, longDead} {
		require.NoError(t, os.Mkdir(stage, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(stage, "half"), nil, 0o666))
	}
	require.NoError(t, os.WriteFile("mine.tmp", []byte("mine"), 0o666))
	for _, path := range []string{longDead, longDead + "/half", elsewhere, "mine.tmp"} {
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*staleAfter)))
	}
	require.NoError(t, Write("slow", func(w io.Writer) error {
		require.NoError(t, Write("quick", text("2")))
		return text("1")(w)
	}))
	assert.Equal(t, map[string]string{"slow": "1", "quick": "2", "mine.tmp": "mine", elsewhere: ""}, contents(t, "."))
}

func TestSweepsNeverFailAWrite(t *testing.T) {
	dir, want := t.TempDir(), map[string]string{}
	var writers errgroup.Group
	for i := range 8 {
		name := fmt.Sprint(i)
		want[name] = name
		writers.Go(func() (err error) {
			for n := 0; n < 25 && err == nil; n++ {
				err = Write(filepath.Join(dir, name), text(name))
			}
			return err
		})
	}
	require.NoError(t, writers.Wait())
	assert.Equal(t, want, contents(t, dir))
}

func TestUnstagedNamesTheFileItself(t *testing.T) {
	var b Batch
	defer b.Discard()
	path := filepath.Join(t.TempDir(), "file")
	temporary, err := b.Replace(path)
	require.NoError(t, err)
	err = Unstaged(Write(temporary, func(io.Writer) error { return io.ErrShortWrite }))
	assert.EqualError(t, err, "write "+path+": short write")
	assert.ErrorIs(t, err, io.ErrShortWrite)
}
