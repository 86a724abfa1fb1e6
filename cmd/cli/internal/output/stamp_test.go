package output

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

// formats write some bytes and read them back, by the standard library, which checks lengths and checksums.
var formats = map[string]struct {
	write func(w io.Writer, data []byte)
	read  func(t *testing.T, file []byte) []byte
}{
	"a.nii.gz": {func(w io.Writer, data []byte) {
		z := gzip.NewWriter(w)
		z.Write(data)
		z.Close()
	}, func(t *testing.T, file []byte) []byte {
		z, err := gzip.NewReader(bytes.NewReader(file))
		require.NoError(t, err)
		data, err := io.ReadAll(z)
		require.NoError(t, err)
		return data
	}},
	"a.npz": {func(w io.Writer, data []byte) {
		z := zip.NewWriter(w)
		entry, _ := z.Create("a")
		entry.Write(data)
		z.Close()
	}, func(t *testing.T, file []byte) []byte {
		z, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		assert.Contains(t, z.Comment, marker)
		entry, err := z.Open("a")
		require.NoError(t, err)
		data, err := io.ReadAll(entry)
		require.NoError(t, err)
		return data
	}},
	"a.png": {func(w io.Writer, data []byte) {
		png.Encode(w, &image.Gray{Pix: data, Stride: len(data), Rect: image.Rect(0, 0, len(data), 1)})
	}, func(t *testing.T, file []byte) []byte {
		img, err := png.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		return img.(*image.Gray).Pix
	}},
}

func TestAStampHidesFromReadersAndAnyChangeVoidsIt(t *testing.T) {
	data, want := []byte("voxels"), Stamp{From: "inputs", Subject: &Subject{Scan: "s", Label: "côlon", Start: &volume.World{0.1, -2, 3}}}
	for name, format := range formats {
		path := filepath.Join(t.TempDir(), name)
		var plain bytes.Buffer
		format.write(&plain, data)
		var set Set
		require.NoError(t, set.CheckChosen(path, nil))
		require.NoError(t, set.Write(path, &want, func(file string) error { return os.WriteFile(file, plain.Bytes(), 0o666) }))
		require.NoError(t, set.Commit())

		got, valid := ReadStamp(path)
		assert.True(t, valid, name)
		assert.Equal(t, want, got)
		stamped, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, data, format.read(t, stamped))

		flipped := slices.Clone(stamped)
		flipped[12]++
		for _, changed := range [][]byte{plain.Bytes(), flipped, append(stamped, 0), stamped[:len(stamped)-1], stamped[:5]} {
			require.NoError(t, os.WriteFile(path, changed, 0o666))
			assert.Equal(t, NotMine, UnlessFrom(want.From)(path), name)
		}
	}
}

func TestAFreeNameThatIsTakenMeanwhileIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	var set Set
	require.NoError(t, set.CheckChosen(path, nil))
	require.NoError(t, set.Write(path, nil, func(file string) error { return os.WriteFile(file, []byte("ours"), 0o666) }))
	require.NoError(t, os.WriteFile(path, []byte("theirs"), 0o666))
	assert.ErrorIs(t, set.Commit(), ErrTaken)
	text, _ := os.ReadFile(path)
	assert.Equal(t, "theirs", string(text))
}
