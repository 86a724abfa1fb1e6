package volume_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/dicomtest"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

// slope tells any two places apart, and is left as it is by interpolation.
func slope(lps [3]float64) float64 { return 10*lps[0] + 20*lps[1] + 30*lps[2] }

func seriesAt(tiltDegrees float64, heights ...float64) dicomtest.Series {
	sin, cos := math.Sincos(tiltDegrees * math.Pi / 180)
	s := dicomtest.Series{Number: 2, Columns: 6, Rows: 9, Across: [3]float64{0.5, 0, 0}, Down: [3]float64{0, 2 * cos, 2 * sin}, Value: slope}
	for _, z := range heights {
		s.Positions = append(s.Positions, [3]float64{3, -7, z})
	}
	return s
}

// watchTemporaryFiles fails the test if it leaves any outside t.TempDir.
func watchTemporaryFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a [temporary] folder")
	require.NoError(t, os.Mkdir(dir, 0o777))
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		left, err := os.ReadDir(dir)
		assert.NoError(t, err)
		assert.Empty(t, left)
	})
}

// The files come from testdata/dicom.py.
func TestDICOMOfOtherWriters(t *testing.T) {
	fixture.Program(t, "dcm2niix")
	want, err := volume.Read("testdata/formats/itk.nrrd")
	require.NoError(t, err)
	for _, name := range []string{"itk", "implicit", "big", "rle", "frames"} {
		got, err := volume.Read(filepath.Join("testdata", "dicom", name))
		require.NoError(t, err)
		require.Equal(t, want.Shape, got.Shape, name)
		for i, value := range want.Data {
			w := want.Affine.ToWorld(want.Shape.Voxel(i).Point())
			at := got.Affine.ToVoxel(w).Voxel()
			require.Equal(t, value, got.Data[got.Shape.Index(at)], name)
			centre := got.Affine.ToWorld(at.Point())
			require.InDeltaSlice(t, w[:], centre[:], 1e-4, name)
		}
	}
}

func TestEveryDICOMVoxelLiesWhereItWasScanned(t *testing.T) {
	fixture.Program(t, "dcm2niix")
	watchTemporaryFiles(t)
	sagittal := seriesAt(0)
	sagittal.Across, sagittal.Down, sagittal.Positions = [3]float64{0, 1, 0}, [3]float64{0, 0, -1.5}, [][3]float64{{1, 2, 3}, {4, 2, 3}, {7, 2, 3}}
	for name, c := range map[string]struct {
		series  dicomtest.Series
		layers  int
		warning string
	}{
		"-o plain":       {seriesAt(0, 5, 7, 9, 11), 4, ""},
		"shuffled":       {seriesAt(0, 9, 5, 11, 7), 4, ""},
		"sagittal":       {sagittal, 3, ""},
		"tilted":         {seriesAt(20, 5, 7, 9, 11), 4, ""},
		"tilted back":    {seriesAt(-30, 11, 9, 7, 5), 4, ""},
		"missing":        {seriesAt(0, 5, 9, 11, 13), 5, "from 2 to 4 mm apart, so some may be missing"},
		"uneven, tilted": {seriesAt(15, 21, 16, 11, 9, 7, 5), 9, "interpolated to every 1.932 mm"},
	} {
		t.Chdir(t.TempDir())
		v, err := volume.Read(c.series.Write(t, name))
		require.NoError(t, err)
		require.Equal(t, volume.Shape{c.layers, 9, 6}, v.Shape, name)
		for i, value := range v.Data {
			w := v.Affine.ToWorld(v.Shape.Voxel(i).Point())
			require.InDelta(t, slope([3]float64{-w[0], -w[1], w[2]}), value, 0.501, name)
		}
		if c.warning == "" {
			assert.Empty(t, v.Warnings, name)
		} else if assert.Len(t, v.Warnings, 1, name) {
			assert.Contains(t, v.Warnings[0], c.warning)
		}
		header, err := volume.ReadHeader(name)
		require.NoError(t, err)
		v.Data = nil
		assert.Equal(t, v, header)
		entries, _ := os.ReadDir(name)
		assert.Len(t, entries, len(c.series.Positions), "nothing is written beside the files")
	}
}

func TestChoosingASeries(t *testing.T) {
	fixture.Program(t, "dcm2niix")
	dir, venous, arterial, scout, lone := t.TempDir(), seriesAt(0, 1, 2, 3), seriesAt(0, 1, 2), seriesAt(0, 1, 2), seriesAt(0, 1)
	venous.Description, arterial.Description, arterial.Number, scout.Number, scout.Localizer, lone.Number = "Venous", "Arterial 2mm", 10, 1, true, 501
	for _, s := range []dicomtest.Series{venous, scout, lone} {
		s.Write(t, filepath.Join(dir, "study", "a"))
	}
	venous.Write(t, filepath.Join(dir, "copy"))
	saveText(t, filepath.Join(dir, "notes.txt"), "not DICOM")
	layers := func(series string) (int, error) {
		v, err := volume.Reader{Series: series}.Read(t.Context(), dir)
		if err != nil {
			return 0, err
		}
		return v.Shape[0], nil
	}
	n, err := layers("")
	require.NoError(t, err)
	assert.Equal(t, 3, n)

	arterial.Write(t, filepath.Join(dir, "study", "a"))
	for series, want := range map[string]int{"2": 3, "10": 2, "arterial 2MM": 2, "2.25.2": 3} {
		n, err := layers(series)
		require.NoError(t, err)
		assert.Equal(t, want, n, series)
	}
	for series, want := range map[string]string{"": "it holds 2 series; choose one with --series", "1": `no series "1"`} {
		_, err = layers(series)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, ":\n  2  \"Venous\"  6 × 9 × 3\n  10  \"Arterial 2mm\"  6 × 9 × 2")
		assert.NotContains(t, err.Error(), dicomtest.Patient)
	}
	files, err := volume.Files(dir)
	require.NoError(t, err)
	assert.Len(t, files, 11)
	files, err = volume.Reader{Series: "10"}.Files(t.Context(), dir)
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "study", "a", "IM10_0"), filepath.Join(dir, "study", "a", "IM10_1")}, files)
}

func TestDICOMThatIsRefused(t *testing.T) {
	fixture.Program(t, "dcm2niix")
	watchTemporaryFiles(t)
	bent, scout := seriesAt(0, 1, 2, 3), seriesAt(0, 1, 2)
	bent.Positions[1][0], scout.Localizer = 5, true
	for want, s := range map[string]dicomtest.Series{
		"a gap of 20 mm": seriesAt(0, 1, 3, 5, 25, 27), "several phases": seriesAt(0, 1, 2, 1, 2), "2.0 mm aside": bent, "localizers": scout,
	} {
		_, err := volume.Read(s.Write(t, t.TempDir()))
		assert.ErrorContains(t, err, want)
	}
	s := seriesAt(0, 1, 2, 3)
	dir, whole := s.Write(t, t.TempDir()), s.Encode(2)
	for size, want := range map[int]string{len(whole) - 10: "IM2_2: dcm2niix cannot convert it", 170: "IM2_2: its header is damaged or cut short"} {
		saveText(t, filepath.Join(dir, "IM2_2"), string(whole[:size]))
		_, err := volume.Read(dir)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheUsersDefaultsForDcm2niixAreIgnored(t *testing.T) {
	fixture.Program(t, "dcm2niix")
	dir := seriesAt(0, 1, 2).Write(t, t.TempDir())
	want, err := volume.Read(dir)
	require.NoError(t, err)
	const defaults = "isGZ=1\nisMaximize16BitRange=1\nisBIDS=1\nfilename=%n\n"
	file := saveText(t, filepath.Join(t.TempDir(), ".dcm2nii.ini"), defaults)
	t.Setenv("HOME", filepath.Dir(file))
	got, err := volume.Read(dir)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	after, _ := os.ReadFile(file)
	assert.Equal(t, defaults, string(after))
}

func TestDICOMWithoutDcm2niix(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := volume.Read(seriesAt(0, 1, 2).Write(t, t.TempDir()))
	assert.ErrorContains(t, err, "apt install dcm2niix")
}

func TestTheContextStopsReading(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for dcm2niix is a shell script")
	}
	dir, bin := seriesAt(0, 1, 2).Write(t, t.TempDir()), t.TempDir()
	watchTemporaryFiles(t)
	started := filepath.Join(bin, "started")
	require.NoError(t, os.WriteFile(filepath.Join(bin, "dcm2niix"), []byte("#!/bin/sh\n: >'"+started+"'\nexec sleep 3600\n"), 0o777))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		for _, err := os.Stat(started); err != nil && ctx.Err() == nil; _, err = os.Stat(started) {
			time.Sleep(time.Millisecond)
		}
		stop()
	}()
	for _, path := range []string{dir, "testdata/formats/itk.nii.gz"} {
		_, err := volume.Reader{}.Read(ctx, path)
		assert.ErrorIs(t, err, context.Canceled)
	}
}
