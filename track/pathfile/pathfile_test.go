package pathfile

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

var twoPaths = [][]volume.World{{{1.5, -2, 3}, {0, 5, 6.25}}, {{7, 8, -9}}}

func written(t *testing.T, name string, paths [][]volume.World) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, Write(path, paths))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func readText(t *testing.T, name, text string) ([][]volume.World, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return Read(path)
}

func TestRoundTripIsExact(t *testing.T) {
	for _, f := range formats {
		for _, paths := range [][][]volume.World{nil, twoPaths, {{{math.Pi, -1e-9, 1.0 / 3}}}} {
			got, err := readText(t, "p"+f.extension, written(t, "p"+f.extension, paths))
			require.NoError(t, err)
			assert.Equal(t, paths, got, f.extension)
		}
	}
}

func TestCheck(t *testing.T) {
	assert.NoError(t, Check("missing/folder/A.CSV"))
	assert.NoError(t, Check("a.mrk.json"))
	assert.EqualError(t, Check("a.json"), "a.json: unknown path format; end the name in .csv or .mrk.json")
}

func TestBadPathsLeaveNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.csv")
	assert.ErrorContains(t, Write(path, [][]volume.World{{{}}, {}}), "p.csv: path 1 has no points")
	assert.ErrorContains(t, Write(path, [][]volume.World{{{}, {0, math.NaN(), 0}}}), "p.csv: point 1 of path 0")
	assert.ErrorContains(t, Write(path+".txt", twoPaths), "unknown path format")
	_, err := Read(path)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

// FuzzDecode checks that whatever a format reads, it can write and read again.
func FuzzDecode(f *testing.F) {
	for _, format := range formats {
		var file bytes.Buffer
		require.NoError(f, format.encode(&file, twoPaths))
		f.Add(file.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range formats {
			paths, err := format.decode(data)
			if err != nil {
				continue
			}
			var file bytes.Buffer
			require.NoError(t, format.encode(&file, paths))
			again, err := format.decode(file.Bytes())
			require.NoError(t, err)
			require.Equal(t, paths, again)
		}
	})
}
