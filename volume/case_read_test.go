package volume

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/npz"
)

func TestShapesAreCheckedFromHeaders(t *testing.T) {
	check := func(path string) error {
		archive, err := npz.Open(path)
		require.NoError(t, err)
		defer archive.Close()
		return caseReader{archive, new(Case)}.shapes()
	}
	assert.NoError(t, check("testdata/foreign.npz"))

	path := filepath.Join(t.TempDir(), "a.npz")
	for want, entries := range map[string][]npz.Entry{
		"wall_map has shape [1 1 1], but image has shape [1 2 1]": {
			{Name: "image", Shape: []int{1, 2, 1}, Data: make([]bool, 2)}, {Name: "wall_map", Shape: []int{1, 1, 1}, Data: make([]bool, 1)},
		},
		"local_peaks has shape [6000000 3], which is more than the limit": {{Name: "local_peaks", Shape: []int{6e6, 3}, Data: make([]bool, 18e6)}},
	} {
		var file bytes.Buffer
		require.NoError(t, npz.Write(&file, entries))
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o666))
		assert.ErrorContains(t, check(path), want)
	}
}

// FuzzReadCase replaces one array of a good case, so that the zip's checksums do not hide the reader, or the
// whole file if there is no array of that name.
func FuzzReadCase(f *testing.F) {
	whole, err := os.ReadFile("testdata/foreign.npz")
	require.NoError(f, err)
	good, err := zip.NewReader(bytes.NewReader(whole), int64(len(whole)))
	require.NoError(f, err)
	f.Add(uint8(len(good.File)), whole)
	for i, entry := range good.File {
		r, err := entry.Open()
		require.NoError(f, err)
		content, err := io.ReadAll(r)
		require.NoError(f, err)
		f.Add(uint8(i), content)
	}
	path := filepath.Join(f.TempDir(), "a.npz")
	f.Fuzz(func(t *testing.T, replaced uint8, content []byte) {
		if int(replaced) < len(good.File) {
			var file bytes.Buffer
			w := zip.NewWriter(&file)
			for i, entry := range good.File {
				if i != int(replaced) {
					require.NoError(t, w.Copy(entry))
					continue
				}
				stored, err := w.CreateHeader(&zip.FileHeader{Name: entry.Name})
				require.NoError(t, err)
				stored.Write(content)
			}
			require.NoError(t, w.Close())
			content = file.Bytes()
		}
		require.NoError(t, os.WriteFile(path, content, 0o666))
		defer os.Remove(path) // some file systems wait for the disk when a file is overwritten
		if c, err := ReadCase(path); err == nil {
			require.NoError(t, c.Validate())
		} else {
			require.ErrorContains(t, err, path)
		}
	})
}

func TestEveryArraysShapeIsCheckedFromItsHeader(t *testing.T) {
	names := []string{"image", "wall_map", "gdt_start", "gdt_end", "seg", "gt_path_vol", "lumen"}
	for _, wrong := range names[1:] {
		var entries []npz.Entry
		for _, name := range names {
			shape := []int{1, 1, 2}
			if name == wrong {
				shape = []int{2, 1, 1}
			}
			entries = append(entries, npz.Entry{Name: name, Shape: shape, Data: make([]bool, 2)})
		}
		var file bytes.Buffer
		require.NoError(t, npz.Write(&file, entries))
		path := filepath.Join(t.TempDir(), "a.npz")
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o666))
		archive, err := npz.Open(path)
		require.NoError(t, err)
		assert.EqualError(t, caseReader{archive, new(Case)}.shapes(), wrong+" has shape [2 1 1], but image has shape [1 1 2]")
		require.NoError(t, archive.Close())
	}
}

func TestAHugeVersionIsNotUnpacked(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, npz.Write(&file, []npz.Entry{{Name: "format_version", Shape: []int{18e6}, Data: make([]bool, 18e6)}}))
	path := filepath.Join(t.TempDir(), "a.npz")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o666))
	_, err := ReadCase(path)
	assert.ErrorContains(t, err, "format_version has shape [18000000], which is more than the limit")
}
