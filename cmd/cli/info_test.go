package cli

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/volume"
)

func TestInfoOnAVolume(t *testing.T) {
	affine := volume.Affine{{0, 2, 0, 5}, {-3, 0, 0, 6}, {0, 0, 4, 7}, {0, 0, 0, 1}}
	data := []float32{-1, 2, 3, float32(math.NaN()), 5, 6.5}
	path := niftitest.Write(t, filepath.Join(t.TempDir(), "a.nii"), volume.Shape{1, 2, 3}, affine, data)
	assert.JSONEq(t, `{"kind": "volume", "shape": [3, 2, 1], "affine": [[0, 2, 0, 5], [-3, 0, 0, 6], [0, 0, 4, 7], [0, 0, 0, 1]],
		"sum": 15.5, "min": -1, "max": 6.5, "nans": 1}`, clew(t, "info", path, "--json").ok(t).stdout)
	assert.Contains(t, clew(t, "info", path).ok(t).stdout, "3 × 2 × 4 mm")

	data[0] = float32(math.Inf(1))
	niftitest.Write(t, path, volume.Shape{1, 2, 3}, affine, data)
	assert.Contains(t, clew(t, "info", path, "--json").ok(t).stdout, `"sum": null`)
}

func TestInfoOnACase(t *testing.T) {
	const path = "../../volume/testdata/foreign.npz"
	var info map[string]any
	clew(t, "info", path, "--json").decode(t, &info)
	for key, want := range map[string]any{
		"shape": []any{3.0, 4.0, 5.0}, "sum": 60 * (117 - 1000.0), "tube_voxels": 5.0, "peaks": 2.0, "end": []any{4.0, 2.0, 1.0}, "length_mm": 4.0,
	} {
		assert.Equal(t, want, info[key], key)
	}
	assert.Contains(t, clew(t, "info", path).ok(t).stdout, "wall map  edge")
}

func TestInfoOnPaths(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.csv")
	require.NoError(t, os.WriteFile(path, []byte("path,x,y,z\n0,0,0,0\n0,2,3,6\n1,9,9,9\n"), 0o666))
	assert.JSONEq(t, `{"kind": "paths", "streamlines": 2, "points": 3, "length_mm": 7}`, clew(t, "info", path, "--json").ok(t).stdout)
}

func TestInfoNamesAFileItCannotRead(t *testing.T) {
	for _, name := range []string{"a.nii.gz", "a.npz", "a.mrk.json", "a.txt"} {
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, []byte("something else"), 0o666))
		clew(t, "info", path).fails(t, exitError, path)
	}
	clew(t, "info").fails(t, exitUsage)
}
