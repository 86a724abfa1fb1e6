package volume_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
	"pgregory.net/rapid"

	"github.com/clew/clew/internal/testkit/seeded"
	"github.com/clew/clew/volume"
)

// Offsets in a NIfTI-1 header.
const datatypeAt, qformCodeAt, sformCodeAt = 70, 252, 254

// drawAffine returns an affine without shear: any rotation, half turns among them, and any mirroring.
func drawAffine(t *rapid.T) volume.Affine {
	component := func() float64 { return float64(rapid.IntRange(-3, 3).Draw(t, "axis")) }
	axis := r3.Vec{X: component(), Y: component(), Z: component()}
	if axis == (r3.Vec{}) {
		axis.Z = 1
	}
	turn := r3.NewRotation(float64(rapid.IntRange(-12, 12).Draw(t, "angle"))*math.Pi/12, axis).Mat()
	a := volume.Identity()
	for column := range 3 {
		step := rapid.Float64Range(0.2, 5).Draw(t, "spacing") * rapid.SampledFrom([]float64{1, -1}).Draw(t, "sign")
		for row := range 3 {
			a[row][column] = turn.At(row, column) * step
		}
		a[column][3] = rapid.Float64Range(-500, 500).Draw(t, "origin")
	}
	return a
}

func TestWhatIsWrittenComesBackByEitherForm(t *testing.T) {
	dir := t.TempDir()
	seeded.Check(t, func(t *rapid.T) {
		want := &volume.Volume{FileShape: rapid.SliceOfN(rapid.IntRange(1, 3), 3, 5).Draw(t, "shape"), Affine: drawAffine(t)}
		want.Shape = volume.Shape{want.FileShape[2], want.FileShape[1], want.FileShape[0]}
		n := 1
		for _, size := range want.FileShape {
			n *= size
		}
		want.Data = rapid.SliceOfN(rapid.OneOf(rapid.Float32(), rapid.SampledFrom([]float32{0, 1, 255, 256})), n, n).Draw(t, "data")
		want.Labels = rapid.MapOfN(rapid.Int(), rapid.StringMatching(`[a-zé<&"]+`), 1, 3).Draw(t, "labels")
		check := func(path string, tolerance float64) {
			got, err := volume.Read(path)
			require.NoError(t, err)
			for row := range got.Affine {
				require.InDeltaSlice(t, want.Affine[row][:], got.Affine[row][:], tolerance)
			}
			got.Affine = want.Affine
			require.Equal(t, want, got)
		}
		name := rapid.SampledFrom([]string{"a.nii", "a.nii.gz"}).Draw(t, "name")
		path := filepath.Join(dir, name)
		require.NoError(t, volume.Write(path, want))
		check(path, 1e-4)
		if name == "a.nii" {
			file, err := os.ReadFile(path)
			require.NoError(t, err)
			file[sformCodeAt] = 0
			require.NoError(t, os.WriteFile(path, file, 0o666))
			check(path, 5e-3)
		}
	})
}

func TestWriteChoosesTypeFormsAndVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.nii")
	write := func(a volume.Affine, data ...float32) []byte {
		require.NoError(t, volume.Write(path, &volume.Volume{Shape: volume.Shape{1, 1, len(data)}, Affine: a, Data: data}))
		v, err := volume.Read(path)
		require.NoError(t, err)
		require.Equal(t, a, v.Affine)
		require.Equal(t, data, v.Data)
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		return file
	}
	mask := write(volume.Identity(), 0, 1, 255)
	assert.Equal(t, []byte{2, 1, 1}, []byte{mask[datatypeAt], mask[qformCodeAt], mask[sformCodeAt]})
	assert.Equal(t, []byte{0, 1, 255}, mask[352:])

	sheared := write(volume.Affine{{1, 0, 0, 0}, {0, 1, 0.25, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}, 0.5)
	assert.Equal(t, []byte{16, 0, 1}, []byte{sheared[datatypeAt], sheared[qformCodeAt], sheared[sformCodeAt]})

	assert.Equal(t, "n+1\x00", string(write(volume.Identity(), make([]float32, 32767)...)[344:348]))
	assert.Equal(t, "n+2\x00\r\n\x1a\n", string(write(volume.Identity(), make([]float32, 32768)...)[4:12]))
}

func TestWriteRefuses(t *testing.T) {
	dir, one := t.TempDir(), volume.Shape{1, 1, 1}
	assert.ErrorContains(t, volume.Write(filepath.Join(dir, "a.nrrd"), nil), "end the name in .nii or .nii.gz")
	for want, v := range map[string]*volume.Volume{
		"no volume":          nil,
		"0 values for shape": {Shape: one, Affine: volume.Identity()},
		"singular":           {Shape: one, Data: []float32{1}},
	} {
		assert.ErrorContains(t, volume.Write(filepath.Join(dir, "a.nii"), v), want)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}
