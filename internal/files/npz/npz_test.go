package npz

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/internal/testkit/seeded"
)

func save(t *testing.T, file []byte) string {
	path := filepath.Join(t.TempDir(), "a.npz")
	require.NoError(t, os.WriteFile(path, file, 0o666))
	return path
}

func TestRoundTripAndDamage(t *testing.T) {
	want := make([]float64, 50*701)
	for i := range want {
		want[i] = float64(i) / 7
	}
	var file bytes.Buffer
	require.NoError(t, Write(&file, []Entry{{"ramp", []int{50, 701}, want}, {"note", nil, "1.5 µm"}}))

	path := save(t, file.Bytes())
	shape, got, err := Load(path, "ramp")
	require.NoError(t, err)
	assert.Equal(t, []int{50, 701}, shape)
	assert.Equal(t, want, got)

	a, err := Open(path)
	require.NoError(t, err)
	defer a.Close()
	assert.Equal(t, []string{"note", "ramp"}, slices.Sorted(maps.Keys(a.entries)))
	note, err := a.Text("note")
	require.NoError(t, err)
	assert.Equal(t, "1.5 µm", note)

	file.Bytes()[file.Len()/2] ^= 1
	_, _, err = Load(save(t, file.Bytes()), "ramp")
	assert.ErrorContains(t, err, "a.npz: array ramp")
}

func TestUnusableDtypesAreNamed(t *testing.T) {
	for want, descr := range map[string]string{`"O"`: "'|O'", `"c16"`: "'<c16'", `"M8"`: "'<M8[ns]'", "structured": "[('a', '<f4')]"} {
		_, err := parseHeader("{'descr': " + descr + ", 'fortran_order': False, 'shape': (2,), }")
		assert.ErrorContains(t, err, want)
	}
}

func TestClaimsAreHeldAgainstTheFile(t *testing.T) {
	huge := header("<f4", []int{500, 500, 500})
	for want, e := range map[string]struct {
		content []byte
		claim   int
	}{
		"cut short: 0 bytes of 500000000":          {huge, len(huge)},
		"too small to unpack to the 5000":          {huge, len(huge) + 5e8},
		"more than the limit":                      {header("<f4", []int{1e5, 1e5}), 128},
		"9 bytes, but its header describes only 4": {append(header("<f4", nil), make([]byte, 9)...), len(header("<f4", nil)) + 9},
	} {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		w, err := archive.CreateRaw(&zip.FileHeader{Name: "a.npy", CompressedSize64: uint64(len(e.content)), UncompressedSize64: uint64(e.claim)})
		require.NoError(t, err)
		w.Write(e.content)
		require.NoError(t, archive.Close())
		_, _, err = Load(save(t, file.Bytes()), "a")
		assert.ErrorContains(t, err, want)
	}
}

func TestAnyArrayComesBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npz")
	seeded.Check(t, func(t *rapid.T) {
		shape, n := rapid.SliceOfN(rapid.IntRange(0, 5), 1, 4).Draw(t, "shape"), 1
		for _, size := range shape {
			n *= size
		}
		want := rapid.SliceOfN(rapid.Float64(), n, n).Draw(t, "values")
		var file bytes.Buffer
		require.NoError(t, Write(&file, []Entry{{"a", shape, want}}))
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o666))
		gotShape, got, err := Load(path, "a")
		require.NoError(t, err)
		require.Equal(t, shape, gotShape)
		require.Equal(t, want, got)
	})
}

func FuzzReadArray(f *testing.F) {
	plain := append(header(">i2", []int{2, 3, 1}), make([]byte, 12)...)
	f.Add(plain)
	f.Add(bytes.Replace(plain, []byte("False"), []byte("True "), 1))
	f.Add(append(header("<U1", nil), 'a', 0, 0, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := readArray(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		if a.isText() {
			a.text()
			return
		}
		n := 1
		for _, size := range a.shape {
			n *= size
		}
		found, err := values(a, bytes.NewReader(a.data), len(a.data), func(v float64) float64 { return v })
		require.NoError(t, err)
		require.Len(t, found, n)
	})
}
