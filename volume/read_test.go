package volume_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func saveText(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func sample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "formats", name))
	require.NoError(t, err)
	return string(content)
}

// The files come from testdata/formats.py.
func TestOneVolumeHoweverItWasSaved(t *testing.T) {
	affine := volume.Affine{{1, -4, 6, 10}, {2, -2, -6, -20}, {2, 4, 3, 30}, {0, 0, 0, 1}}
	var data []float32
	for i := range 24 {
		data = append(data, float32(10*i-50))
	}
	paths := []string{saveText(t, filepath.Join(t.TempDir(), "gzipped.nii"), sample(t, "itk.nii.gz")), saveText(t, filepath.Join(t.TempDir(), "nrrd.nii.gz"), sample(t, "itk.nrrd"))}
	for name := range strings.FieldsSeq(`big.nii big2.nii.gz pair.hdr pair.img pair2.hdr.gz pair2.img.gz qform-microns.nii
		itk.nii.gz itk.nrrd itk-detached.nhdr itk-pair.hdr itk-pair.img ras.nrrd las-metres.nrrd itk.mha itk.mhd`) {
		paths = append(paths, filepath.Join("testdata", "formats", name))
	}
	for _, path := range paths {
		v, err := volume.Read(path)
		require.NoError(t, err)
		require.NoError(t, v.Validate())
		assert.Equal(t, volume.Shape{2, 3, 4}, v.Shape, path)
		assert.Equal(t, data, v.Data, path)
		assert.Empty(t, v.Warnings, path)
		for row := range affine {
			assert.InDeltaSlice(t, affine[row][:], v.Affine[row][:], 1e-5, path)
		}

		header, err := volume.ReadHeader(path)
		require.NoError(t, err)
		v.Data = nil
		assert.Equal(t, v, header, path)
	}
}

func TestMetaImagesOfITKAndVTK(t *testing.T) {
	read := func(name string) *volume.Volume {
		v, err := volume.Read(filepath.Join("testdata", "formats", name))
		require.NoError(t, err)
		return v
	}
	one := read("itk.mha")
	two := slices.Clone(one.Data)
	for _, v := range one.Data {
		two = append(two, v+1)
	}
	for name, shape := range map[string][]int{"itk-channels.mha": {2, 4, 3, 2}, "itk-4d.mha": {4, 3, 2, 2}} {
		assert.Equal(t, &volume.Volume{Shape: one.Shape, Affine: one.Affine, Data: two, FileShape: shape}, read(name))
	}
	one.Affine = volume.Affine{{-3, 0, 0, 10}, {0, 6, 0, -20}, {0, 0, 9, 30}, {0, 0, 0, 1}}
	assert.Equal(t, one, read("vtk.mhd"))
	assert.Contains(t, strings.Join(read("vtk-oblique.mha").Warnings, ""), "transposed")
}

func TestFilesAreAllThatReadNeeds(t *testing.T) {
	for _, names := range []string{
		"itk.nii.gz", "itk.nrrd", "pair.hdr pair.img", "pair2.img.gz pair2.hdr.gz", "itk-detached.nhdr itk-detached.raw.gz",
		"itk.mha", "itk.mhd itk.raw", "vtk.mhd vtk.zraw",
	} {
		dir := t.TempDir()
		var want []string
		for name := range strings.FieldsSeq(names) {
			want = append(want, saveText(t, filepath.Join(dir, name), sample(t, name)))
		}
		saveText(t, filepath.Join(dir, "other.raw"), "1")
		got, err := volume.Files(want[0])
		require.NoError(t, err)
		assert.Equal(t, want, got)
		_, err = volume.Read(want[0])
		assert.NoError(t, err)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, name := range []string{"big.nii", "big2.nii.gz", "itk.nrrd", "ras.nrrd", "itk.mha", "itk-4d.mha"} {
		whole := sample(t, name)
		path := saveText(t, filepath.Join(t.TempDir(), name), whole)
		for n := len(whole) - 1; n >= 0; n-- {
			require.NoError(t, os.Truncate(path, int64(n)))
			_, err := volume.Read(path)
			require.ErrorContains(t, err, path, "%d bytes of %d", n, len(whole))
		}
	}
}

func TestReadSaysWhatAFileIs(t *testing.T) {
	dir := t.TempDir()
	save := func(name, content string) string { return saveText(t, filepath.Join(dir, name), content) }
	const detached = "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 2\nencoding: raw\ndata file: "
	save("short.hdr", sample(t, "pair.hdr"))
	for path, want := range map[string]string{
		save("study/series/IM1", strings.Repeat("\x00", 128)+"DICM...."): "a DICOM file; name the folder of its series",
		filepath.Join(dir, "study"):                                      "series/IM1: its header is damaged or cut short",
		t.TempDir():                                                      "it is a folder, not a NIfTI, NRRD, MetaImage or MRtrix file, and it holds no DICOM file",
		save("empty.nrrd", ""):                                           "the file is empty",
		save("zip.nii", "PK\x03\x04...."):                                "a zip archive",
		save("page.nii.gz", "<html>"):                                    "HTML",
		save("lone.hdr", sample(t, "pair.hdr")):                          ".img file: it is missing",
		save("other.img", sample(t, "pair.img")):                         "its header is missing",
		save("short.img", "1234"):                                        "cut short: 4 bytes of 48",
		save("lost.nhdr", detached+"lost.raw\n"):                         `its data file "lost.raw"`,
		save("folder.nhdr", detached+"study\n"):                          "it is a folder",
		save("device.nhdr", detached+os.DevNull+"\n"):                    "not a regular file",
	} {
		_, err := volume.Read(path)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, want)
	}
}

func TestOverlappingSegments(t *testing.T) {
	v, err := volume.Read(saveText(t, filepath.Join(t.TempDir(), "a.seg.nrrd"), `NRRD0004
type: unsigned char
dimension: 4
space: left-posterior-superior
sizes: 2 3 1 1
space directions: none (2,0,0) (0,2,0) (0,0,2)
kinds: list domain domain domain
encoding: ascii
space origin: (1,2,3)
Segment0_Name:=colon
Segment0_Layer:=0
Segment0_LabelValue:=1
Segment1_Name:=small bowel
Segment1_Layer:=1
Segment1_LabelValue:=1
Segment2_Name:=aorta
Segment2_Layer:=0
Segment2_LabelValue:=2

1 0  1 1  2 1
`))
	require.NoError(t, err)
	assert.Equal(t, volume.Shape{1, 1, 3}, v.Shape)
	assert.Equal(t, []int{2, 3, 1, 1}, v.FileShape)
	assert.Equal(t, volume.Affine{{-2, 0, 0, -1}, {0, -2, 0, -2}, {0, 0, 2, 3}, {0, 0, 0, 1}}, v.Affine)
	assert.Equal(t, map[int]string{1: "colon", 2: "aorta", 3: "small bowel"}, v.Labels)
	assert.ErrorContains(t, v.Validate(), "3 overlapping segments")
	for number, want := range map[int][]float32{1: {1, 1, 0}, 2: {0, 0, 2}, 3: {0, 3, 3}, 4: {0, 0, 0}} {
		one := v.Segment(number)
		assert.Equal(t, want, one.Data)
		assert.NoError(t, one.Validate())
		assert.Same(t, one, one.Segment(number))
	}
	v.Data = nil
	assert.Equal(t, []float32{0, 0, 0}, v.Segment(3).Data)
}
