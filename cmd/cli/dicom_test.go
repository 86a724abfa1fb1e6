package cli

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/dicomtest"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

func TestATiltedDICOMSeriesLiesUnderItsMask(t *testing.T) {
	fixture.Program(t, "dcm2niix")
	t.Chdir(t.TempDir())
	inside := func(w volume.World) bool { return math.Hypot(w[0]-3, w[1]+2) < 4 && math.Abs(w[2]) < 16 }
	series := dicomtest.Series{Number: 3, Columns: 24, Rows: 24, Across: [3]float64{1, 0, 0}, Down: [3]float64{0, 0.96, 0.28}}
	series.Value = func(lps [3]float64) float64 {
		return map[bool]float64{true: 200, false: -100}[inside(volume.World{-lps[0], -lps[1], lps[2]})]
	}
	for z := -28.0; z <= 22; z += 2 {
		series.Positions = append(series.Positions, [3]float64{-14, -10, z})
	}
	series.Write(t, "s01/dicom")
	series.Number, series.Positions = 4, series.Positions[:2]
	series.Write(t, "s01/dicom")
	mask := &volume.Volume{Shape: volume.Shape{40, 20, 20}, Affine: volume.Affine{{1, 0, 0, -7}, {0, 1, 0, -12}, {0, 0, 1, -20}, {0, 0, 0, 1}}}
	for i := range mask.Shape.Len() {
		mask.Data = append(mask.Data, map[bool]float32{true: 1}[inside(mask.Affine.ToWorld(mask.Shape.Voxel(i).Point()))])
	}
	require.NoError(t, volume.Write("s01/seg.nii", mask))

	clew(t, "prepare", "s01", "--out", "s01.npz").fails(t, exitError, "--series", "24 × 24 × 26", "24 × 24 × 2")
	said := clew(t, "prepare", "s01", "--series", "3", "--out", "s01.npz", "--json").ok(t).stdout
	c, err := volume.ReadCase("s01.npz")
	require.NoError(t, err)
	var both, either float64
	for i, value := range c.Image {
		if bright := value > 0.5; bright && c.Seg[i] {
			both++
		} else if bright || c.Seg[i] {
			either++
		}
	}
	assert.Greater(t, both/(both+either), 0.85)

	said += clew(t, "track", "--ct", filepath.Join("s01", "dicom"), "--series", "3", "--seg", "s01/seg.nii", "--out", "path.mrk.json").ok(t).stdout
	path, err := os.ReadFile("path.mrk.json")
	require.NoError(t, err)
	assert.NotContains(t, said+string(path), dicomtest.Patient)
	assert.Contains(t, clew(t, "info", "s01", "--series", "4").ok(t).stdout, "24 × 24 × 2 (")
}
