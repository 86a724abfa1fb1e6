package volume_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/fixture"
	"github.com/clew/clew/internal/niftitest"
	"github.com/clew/clew/volume"
)

func TestReadAgreesWithNibabel(t *testing.T) {
	text, err := os.ReadFile(fixture.Path(t, "expected.json"))
	require.NoError(t, err)
	var expected map[string]struct {
		Shape, Voxel []int
		Affine       volume.Affine
		Sum, Value   float64
		NaNs         int
	}
	require.NoError(t, json.Unmarshal(text, &expected))
	for name, want := range expected {
		if !strings.Contains(name, ".nii") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			v, err := volume.Read(fixture.Path(t, name))
			require.NoError(t, err)
			require.Equal(t, want.Shape, v.FileShape)
			assert.Equal(t, volume.Shape{want.Shape[2], want.Shape[1], want.Shape[0]}, v.Shape)
			for row := range want.Affine {
				assert.InDeltaSlice(t, want.Affine[row][:], v.Affine[row][:], 1e-5)
			}
			sum, nans, at := 0.0, 0, 0
			for _, value := range v.Data {
				if math.IsNaN(float64(value)) {
					nans++
				} else {
					sum += float64(value)
				}
			}
			assert.InEpsilon(t, want.Sum, sum, 1e-8)
			assert.Equal(t, want.NaNs, nans)
			for axis, i := range slices.Backward(want.Voxel) {
				at = at*want.Shape[axis] + i
			}
			assert.Equal(t, float32(want.Value), v.Data[at])
		})
	}
}

func TestReadFindsTotalSegmentatorsLabelNames(t *testing.T) {
	v, err := volume.Read(fixture.Path(t, "ct/abdomen/labels.nii.gz"))
	require.NoError(t, err)
	assert.Equal(t, "small_bowel", v.Labels[18])
	assert.Equal(t, "aorta", v.Labels[52])
}

func TestReadNamesTheFileAndTheCause(t *testing.T) {
	dir := t.TempDir()
	flat := niftitest.Write(t, filepath.Join(dir, "flat.nii"), volume.Shape{1, 1, 1}, volume.Affine{}, []float32{1})
	for path, want := range map[string]string{flat: "affine is singular", dir: "it is a folder", "doc.go": "not a NIfTI file"} {
		_, err := volume.Read(path)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, want)
	}
	_, err := volume.Read(filepath.Join(dir, "absent.nii"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
