package prepare_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func inMemory(t *testing.T) prepare.Subject {
	s := prepare.Subject{CT: "testdata/ct.nii.gz", Seg: "testdata/vessel.nii.gz"}
	var err error
	s.CTVolume, err = volume.Read(s.CT)
	require.NoError(t, err)
	s.SegVolume, err = volume.Read(s.Seg)
	require.NoError(t, err)
	return s
}

func TestVolumesGiveTheCaseOfTheirFilesOnAnyThreadCount(t *testing.T) {
	s := inMemory(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	wantCase, wantReport := one(t, prepare.Subject{CT: s.CT, Seg: s.Seg}, prepare.Options{})
	runtime.GOMAXPROCS(5)
	gotCase, gotReport := one(t, s, prepare.Options{})
	assert.Equal(t, wantCase, gotCase)
	assert.Equal(t, wantReport, gotReport)
	assert.Equal(t, inMemory(t), s)
}

func TestBadVolumesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*volume.Volume){
		"it has 3 values for shape": func(v *volume.Volume) { v.Data = v.Data[:3] },
		"affine is singular":        func(v *volume.Volume) { v.Affine = volume.Affine{} },
	} {
		s := inMemory(t)
		spoil(s.SegVolume)
		_, _, err := prepare.Cases(t.Context(), []prepare.Subject{s}, prepare.Options{})
		assert.ErrorContains(t, err, "vessel.nii.gz: "+want)
	}
}

func TestAMisfitRecallsDoubtsAboutTheFiles(t *testing.T) {
	s := inMemory(t)
	s.SegVolume.Affine[0][3] += 500
	s.SegVolume.Warnings = []string{"it has no position"}
	_, _, err := prepare.Cases(t.Context(), []prepare.Subject{s}, prepare.Options{})
	assert.ErrorContains(t, err, "does not overlap")
	assert.ErrorContains(t, err, "vessel.nii.gz: it has no position")
}

func TestVolumesInMemoryNeedNoNames(t *testing.T) {
	s := inMemory(t)
	want, _ := one(t, s, prepare.Options{})
	s.CT, s.Seg, want.Name = "", "", "scan"
	got, r := one(t, s, prepare.Options{})
	assert.Equal(t, want, got)
	assert.Equal(t, []string{"scan", "scan", "mask"}, []string{s.Name(), r.Cases[0].CT, r.Cases[0].Seg})
}

func TestTheFolderAboveTheSubjectsIsKnown(t *testing.T) {
	dir := t.TempDir()
	store(t, filepath.Join(dir, "s01", "ct.nii"), inMemory(t).CTVolume)
	_, _, err := prepare.Cases(t.Context(), []prepare.Subject{{Dir: dir}}, prepare.Options{})
	assert.EqualError(t, err, "subject "+dir+": it holds no scan of its own but subject folders, such as s01; "+
		"name each of them, or all with "+filepath.Join(dir, "*"))
}

func TestAMisfitIsToldFromTheScansHeader(t *testing.T) {
	s := inMemory(t)
	header := niftitest.Encode(s.CTVolume.Shape, s.CTVolume.Affine, nil)
	s.CT, s.CTVolume = filepath.Join(t.TempDir(), "ct.nii"), nil
	require.NoError(t, os.WriteFile(s.CT, header, 0o666))
	fault := func() error {
		_, _, err := prepare.Cases(t.Context(), []prepare.Subject{s}, prepare.Options{})
		return err
	}
	assert.ErrorContains(t, fault(), "ct.nii: voxels: the data is cut short")
	s.Start = &volume.World{500, 0, 0}
	assert.ErrorContains(t, fault(), "is outside the scan")
	s.SegVolume.Affine[0][3] += 500
	assert.ErrorContains(t, fault(), "the mask does not overlap the scan")
}
