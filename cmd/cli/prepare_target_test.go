package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/volume"
)

// inWard moves to a new folder with the subjects a and b, whose tubes differ.
func inWard(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, radiusMM := range map[string]float64{"a": 7, "b": 4} {
		dir, _, _ := rodSubject(t, name, radiusMM)
		require.NoError(t, os.Rename(dir, name))
	}
}

func looseFiles(name string) string {
	return " --ct " + name + "/ct.nii --seg " + name + "/segmentations/small_bowel.nii "
}

func filesOf(t *testing.T, text string) []string {
	t.Helper()
	var result prepareResult
	line(t, text+" --json").decode(t, &result)
	return append(result.Files, result.Sheets...)
}

func startOf(t *testing.T, file string) volume.World {
	c, err := volume.ReadCase(file)
	require.NoError(t, err)
	start, _ := c.Ends()
	return c.Affine.ToWorld(start)
}

func TestTwoScansOfOneNameAreBothKept(t *testing.T) {
	inWard(t)
	for range 2 {
		assert.Equal(t, []string{"cases/ct.npz", "cases/ct.png"}, filesOf(t, "prepare --out cases"+looseFiles("a")))
		assert.Equal(t, []string{"cases/ct-2.npz", "cases/ct-2.png"}, filesOf(t, "prepare --out cases"+looseFiles("b")))
	}
	assert.Equal(t, "cases/ct-3.npz", filesOf(t, "prepare --out cases --ct a/ct.nii --seg b/segmentations/small_bowel.nii")[0], "another mask")
	require.NoError(t, os.Remove("cases/ct.npz"))
	require.NoError(t, os.Rename("b", "moved"))
	assert.Equal(t, "cases/ct-2.npz", filesOf(t, "prepare --out cases --spacing 2"+looseFiles("moved"))[0])
}

func TestScansOfOneNameAreBothKeptWhenPreparedAtOnce(t *testing.T) {
	inWard(t)
	var jobs errgroup.Group
	outcomes := make([]outcome, 2)
	for i, name := range []string{"a", "b"} {
		jobs.Go(func() error {
			outcomes[i] = line(t, "prepare --out cases --spacing 2"+looseFiles(name))
			return nil
		})
	}
	require.NoError(t, jobs.Wait())
	outcomes[0].ok(t)
	outcomes[1].ok(t)
	assert.Len(t, treeOf(t, "cases"), 4)
}

func TestASubjectsCaseIsReplacedOnlyByItsOwn(t *testing.T) {
	inWard(t)
	line(t, "prepare a --out cases").ok(t)
	line(t, "prepare a --out cases --like cases/a.npz").ok(t)
	const mask = "/segmentations/small_bowel.nii"
	writeText(t, "a"+mask, treeOf(t, "b")["b"+mask])
	line(t, "prepare a --out cases").ok(t) // a corrected mask

	require.NoError(t, os.Mkdir("site", 0o777))
	require.NoError(t, os.Rename("b", "site/a"))
	refused(t, "prepare site/a --out cases", "another scan")
	line(t, "prepare site/a --out cases/a.npz").ok(t)
	assert.Len(t, treeOf(t, "cases"), 2)

	c, err := volume.ReadCase("cases/a.npz")
	require.NoError(t, err)
	c.Wall[0]++
	require.NoError(t, volume.WriteCase("cases/a.npz", c))
	refused(t, "prepare site/a --out cases", "has been changed")
	refused(t, "prepare site/a --out cases/a.npz", "has been changed")
	line(t, "prepare a --out cases --force").ok(t)
}

func TestTwoMasksOfOneScanAreBothKept(t *testing.T) {
	inWard(t)
	writeText(t, "b/ct.nii", treeOf(t, "a")["a/ct.nii"])
	line(t, "prepare --out cases"+looseFiles("a")).ok(t)
	assert.Equal(t, "cases/ct-2.npz", filesOf(t, "prepare --out cases"+looseFiles("b"))[0])

	// Another tube in the very same place is no correction.
	const file = "a/segmentations/small_bowel.nii"
	mask, err := volume.Read(file)
	require.NoError(t, err)
	for i := range mask.Data {
		if v := mask.Shape.Voxel(i); v[1] > 0 && v[1] < 4 && v[2] > 0 && v[2] < 4 {
			mask.Data[i] = 1
		} else {
			mask.Data[i] = 0
		}
	}
	require.NoError(t, volume.Write(file, mask))
	assert.Equal(t, "cases/ct-3.npz", filesOf(t, "prepare --out cases"+looseFiles("a"))[0])
}

func TestAnExportBesideASubjectIsNotItsMask(t *testing.T) {
	inWard(t)
	require.NoError(t, os.Rename("a/segmentations/small_bowel.nii", "a/labels.nii"))
	for range 2 {
		line(t, "prepare a --out a").ok(t)
		line(t, "export a/a.npz --out a").ok(t)
	}
}

func TestWhatWasGivenByHandIsKept(t *testing.T) {
	inWard(t)
	byHand := []float64{-10, -10, 12}
	line(t, "prepare a --start -10,-10,12 --out cases").ok(t)
	first := treeOf(t, "cases")["cases/a.npz"]
	assert.Contains(t, line(t, "prepare a b --out cases").ok(t).stderr, "cases/a.npz keeps the --start")
	assert.True(t, first == treeOf(t, "cases")["cases/a.npz"])

	line(t, "prepare --out cases/a.npz --end -10,-10,40 --spacing 1"+looseFiles("a")).ok(t)
	start := startOf(t, "cases/a.npz")
	assert.InDeltaSlice(t, byHand, start[:], 1e-6)
	refused(t, "prepare b --out cases/a.npz", "placed by hand")
	line(t, "prepare a --out cases --force").ok(t)
	assert.Greater(t, startOf(t, "cases/a.npz")[2], 40.0)

	writeText(t, "truth.csv", "x,y,z\n-10,-10,5\n-10,-10,45\n")
	line(t, "prepare b --centerline truth.csv --out cases").ok(t)
	for range 2 {
		var result prepareResult
		line(t, "prepare b --out cases --json").decode(t, &result)
		assert.InDelta(t, 40, result.Cases[0].CenterlineMM, 1e-3)
	}
	refused(t, "prepare b --end -10,-10,20 --out cases", "give --centerline again")
}

func TestAPictureOfTheUsersIsNotTakenForASheet(t *testing.T) {
	inWard(t)
	writeText(t, "a.png", "mine")
	for range 2 {
		assert.Equal(t, []string{"a.npz", "a.sheet.png"}, filesOf(t, "prepare a --out a.npz"))
	}
	assert.Equal(t, "mine", treeOf(t, ".")["a.png"])
}

// asFirstFormat writes a case again as the first release would have.
func asFirstFormat(t *testing.T, file string) {
	archive, err := npz.Open(file)
	require.NoError(t, err)
	entries := []npz.Entry{{Name: "format_version", Data: []int32{1}}}
	for _, name := range []string{"affine", "start_coord", "end_coord", "local_peaks", "seg", "image", "wall_map", "gdt_start", "gdt_end"} {
		shape, data, err := archive.Float64(name)
		require.NoError(t, err)
		entries = append(entries, npz.Entry{Name: name, Shape: shape, Data: data})
	}
	archive.Close()
	f, err := os.Create(file)
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, npz.Write(f, entries))
}

func TestACaseWithNoStampIsJudgedByItsArrays(t *testing.T) {
	inWard(t)
	line(t, "prepare a --out cases").ok(t)
	asFirstFormat(t, "cases/a.npz")
	line(t, "prepare a --out cases").ok(t)

	line(t, "prepare b --out cases/a.npz").ok(t)
	asFirstFormat(t, "cases/a.npz")
	refused(t, "prepare a --out cases")

	line(t, "prepare a --start -10,-10,20 --out cases/a.npz").ok(t)
	asFirstFormat(t, "cases/a.npz")
	refused(t, "prepare a --out cases", "other ends")
	refused(t, "prepare a --out cases/a.npz", "other ends")
	require.NoError(t, os.Rename("cases/a.npz", "cases/ct.npz"))
	refused(t, "prepare --out cases"+looseFiles("a"), "other ends")
	require.NoError(t, os.Rename("cases/ct.npz", "cases/a.npz"))
	line(t, "prepare a --start -10,-10,20 --out cases").ok(t)
}
