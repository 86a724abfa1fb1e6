package prepare_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/dicomtest"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// headersIn returns a folder of volumes that have no voxels.
func headersIn(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		store(t, filepath.Join(dir, name), &volume.Volume{Shape: box.shape, Affine: box.affine})
	}
	return dir
}

func TestFilesOfASubject(t *testing.T) {
	dir := headersIn(t, "ct.nii", "segmentations/small_bowel.nii", "segmentations/duodenum.nii", "segmentations/colon.nii")
	scan := filepath.Join(dir, "ct.nii")
	mask := func(name string) string { return filepath.Join(dir, "segmentations", name+".nii") }
	bowel, first, last := mask("small_bowel"), mask("duodenum"), mask("colon")
	for _, c := range []struct {
		subject prepare.Subject
		label   string
		want    prepare.Files
	}{
		{prepare.Subject{Dir: dir}, "", prepare.Files{Scan: scan, Mask: bowel, Neighbours: []string{first, last}}},
		{prepare.Subject{CT: scan, Seg: bowel, Start: &volume.World{}}, "", prepare.Files{Scan: scan, Mask: bowel, Neighbours: []string{last}}},
		{prepare.Subject{Dir: dir, Centerline: []volume.World{{}}}, "", prepare.Files{Scan: scan, Mask: bowel}},
		{prepare.Subject{Dir: dir}, "colon", prepare.Files{Scan: scan, Mask: last}},
		{prepare.Subject{CT: scan, SegVolume: &volume.Volume{}}, "", prepare.Files{Scan: scan}},
	} {
		got, err := c.subject.Files(prepare.Options{Label: c.label})
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestTwoCandidatesAreAnErrorThatNamesBoth(t *testing.T) {
	for _, c := range [][3]string{ // two rivals, and the rest of the subject
		{"small_bowel.nii", "small_bowel.nii.gz", "ct.nii"},
		{"segmentations/Small Bowel.seg.nrrd", "segmentations/small_bowel.mha", "ct.nii"},
		{"segmentations/small_bowel.nii", "small_bowel.nii", "ct.nii"},
		{"labels.nii", "segmentations.nii.gz", "ct.nii"},
		{"ct.nii.gz", "ct.nrrd", "labels.nii"},
		{"ct/IM1", "dicom/IM1", "labels.nii"},
		{"colon.nii", "colon.nrrd", "ct.nii small_bowel.nii"},
	} {
		dir := headersIn(t, append(strings.Fields(c[2]), c[0], c[1])...)
		_, err := prepare.Subject{Dir: dir}.Files(prepare.Options{})
		rival := func(i int) string { return filepath.Join(dir, strings.TrimSuffix(c[i], "/IM1")) }
		assert.ErrorContains(t, err, rival(0)+" and "+rival(1)+"; keep one")
	}
}

func TestAHeaderAndItsDataAreOneCandidate(t *testing.T) {
	dir := headersIn(t, "ct.nii", "small_bowel.nii")
	header := "NDims = 3\nDimSize = 1 1 1\nElementType = MET_FLOAT\nHeaderSize = -1\nElementDataFile = ct.nii\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "ct.mhd"), []byte(header), 0o666))
	require.NoError(t, os.Link(filepath.Join(dir, "small_bowel.nii"), filepath.Join(dir, "small_bowel.nii.gz")))
	got, err := prepare.Subject{Dir: dir}.Files(prepare.Options{})
	require.NoError(t, err)
	assert.Equal(t, prepare.Files{Scan: filepath.Join(dir, "ct.mhd"), Mask: filepath.Join(dir, "small_bowel.nii")}, got)
}

func TestAStaleMaskNeverWinsOverALabelMap(t *testing.T) {
	s, dir := inMemory(t), t.TempDir()
	store(t, filepath.Join(dir, "ct.nii"), s.CTVolume)
	own, labels := store(t, filepath.Join(dir, "segmentations", "small_bowel.nii"), s.SegVolume), store(t, filepath.Join(dir, "labels.nii"), s.SegVolume)
	_, r := one(t, prepare.Subject{Dir: dir}, prepare.Options{Wall: "edge"})
	assert.Contains(t, r.Warnings, own+" is the tube's own mask, so it is used, and the label map "+labels+" is not")

	require.NoError(t, os.Chtimes(own, time.Time{}, time.Now().Add(-time.Hour)))
	_, _, err := prepare.Cases(t.Context(), []prepare.Subject{{Dir: dir}}, prepare.Options{})
	assert.ErrorContains(t, err, own+", and a newer label map, "+labels)
	got, err := prepare.Subject{Dir: dir}.Files(prepare.Options{Label: "1"})
	require.NoError(t, err)
	assert.Equal(t, labels, got.Mask)

	aorta := filepath.Join(dir, "aorta.nii")
	require.NoError(t, os.Rename(own, aorta))
	got, err = prepare.Subject{Dir: dir}.Files(prepare.Options{Label: "aorta"})
	require.NoError(t, err, "the map names no aorta")
	assert.Equal(t, aorta, got.Mask)
}

func TestWhereASubjectsDICOMMayLie(t *testing.T) {
	series := dicomtest.Series{Across: [3]float64{1}, Down: [3]float64{1}, Positions: make([][3]float64, 1)}
	for folder, want := range map[string]string{".": ".", "CT": "CT", "DICOM/0001": "DICOM", "study/ct": "."} {
		dir := headersIn(t, "labels.nii")
		series.Write(t, filepath.Join(dir, folder))
		got, err := prepare.Subject{Dir: dir}.Files(prepare.Options{})
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(dir, want), got.Scan)

		converted := store(t, filepath.Join(dir, "ct.nii"), &volume.Volume{})
		got, err = prepare.Subject{Dir: dir}.Files(prepare.Options{})
		require.NoError(t, err)
		assert.Equal(t, converted, got.Scan)
	}
	_, err := prepare.Subject{Dir: headersIn(t, "labels.nii")}.Files(prepare.Options{})
	assert.ErrorContains(t, err, "it holds no scan")
}
