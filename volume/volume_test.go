package volume_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/volume"
)

func TestReadAgreesWithNibabelAndPynrrd(t *testing.T) {
	text, err := os.ReadFile(fixture.Path(t, "expected.json"))
	require.NoError(t, err)
	var expected map[string]struct {
		Shape, Voxel []int
		Affine       volume.Affine
		Sum, Value   float64
		NaNs         int
		Space        string
	}
	require.NoError(t, json.Unmarshal(text, &expected))
	for name, want := range expected {
		if want.Shape == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			v, err := volume.Read(fixture.Path(t, name))
			require.NoError(t, err)
			require.Equal(t, want.Shape, v.FileShape)
			sum, nans, at := 0.0, 0, 0
			for _, value := range v.Data {
				if math.IsNaN(float64(value)) {
					nans++
				} else {
					sum += float64(value)
				}
			}
			assert.InDelta(t, want.Sum, sum, 1e-7+1e-8*math.Abs(want.Sum))
			assert.Equal(t, want.NaNs, nans)
			if want.Voxel == nil { // NRRD, of which the ball is also there as NIfTI
				if want.Space == "left-posterior-superior" {
					twin, err := volume.Read(fixture.Path(t, "formats/nrrd/BallBinary30x30x30.nii.gz"))
					require.NoError(t, err)
					assert.Equal(t, twin, v)
				}
				return
			}
			assert.Empty(t, v.Warnings)
			assert.Equal(t, volume.Shape{want.Shape[2], want.Shape[1], want.Shape[0]}, v.Shape)
			for row := range want.Affine {
				assert.InDeltaSlice(t, want.Affine[row][:], v.Affine[row][:], 1e-5)
			}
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
	for path, want := range map[string]string{flat: "affine is singular", dir: "it is a folder", "doc.go": "not a NIfTI, NRRD, MetaImage or MRtrix file"} {
		_, err := volume.Read(path)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, want)
	}
	_, err := volume.Read(filepath.Join(dir, "absent.nii"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestANilVolumeIsInvalid(t *testing.T) {
	assert.EqualError(t, (*volume.Volume)(nil).Validate(), "the volume is nil")
}
