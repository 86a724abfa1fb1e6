package cli

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func TestExport(t *testing.T) {
	c, err := volume.ReadCase("../../volume/testdata/foreign.npz")
	require.NoError(t, err)
	c.Affine = volume.Affine{{0, 2, 0, 5}, {3, 0, 0, 6}, {0, 0, 4, 7}, {0, 0, 0, 1}}
	dir := t.TempDir()
	casePath, path, out := filepath.Join(dir, "a.npz"), filepath.Join(dir, "a.csv"), filepath.Join(dir, "view")
	require.NoError(t, volume.WriteCase(casePath, c))

	require.NoError(t, pathfile.Write(path, [][]volume.World{{{900, 0, 0}}}))
	clew(t, "export", casePath, "--out", out, "--path", path).fails(t, exitError, path, "no path passes through")
	clew(t, "export", path, "--out", out).fails(t, exitError, path)
	clew(t, "export", casePath).fails(t, exitUsage, "--out")
	clew(t, "export", casePath, "--out", out, "--path", path, "--radius", "0").fails(t, exitUsage, "--radius")
	assert.NoDirExists(t, out)

	// From outside the case, along x, to the voxel x = 2.
	require.NoError(t, pathfile.Write(path, [][]volume.World{{c.Affine.ToWorld(volume.Point{1, 2, -50}), c.Affine.ToWorld(volume.Point{1, 2, 2})}}))
	var result struct{ Files []string }
	clew(t, "export", casePath, "--out", out, "--path", path, "--radius", "1", "--json").decode(t, &result)
	assert.Len(t, result.Files, 6)

	want := map[string][]float32{"image": c.Image, "wall_map": c.Wall}
	add := func(name string, inside bool, value, otherwise float32) {
		if !inside {
			value = otherwise
		}
		want[name] = append(want[name], value)
	}
	for i := range c.Shape.Len() {
		v := c.Shape.Voxel(i)
		add("seg", c.Seg[i], 1, 0)
		add("gdt_start", !math.IsInf(float64(c.GeodesicStart[i]), -1), c.GeodesicStart[i], -1)
		add("gdt_end", !math.IsInf(float64(c.GeodesicEnd[i]), -1), c.GeodesicEnd[i], -1)
		add("path", v[2] <= 2 && math.Hypot(float64(v[0]-1), float64(v[1]-2)) <= 1 || v == volume.Voxel{1, 2, 3}, 1, 0)
	}
	for name, data := range want {
		v, err := volume.Read(filepath.Join(out, name+".nii.gz"))
		require.NoError(t, err)
		assert.Equal(t, c.Affine, v.Affine, name)
		assert.Equal(t, c.Shape, v.Shape, name)
		assert.Equal(t, data, v.Data, name)
	}
}
