package cli

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// rodSubject writes a subject folder whose tube runs along z at x = y = -10, with a stray voxel in a corner.
func rodSubject(t *testing.T, name string, radiusMM float64) (dir, ct, seg string) {
	shape, affine := volume.Shape{50, 21, 21}, volume.Affine{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}
	image, mask := make([]float32, shape.Len()), make([]float32, shape.Len())
	for i := range mask {
		if p := shape.Voxel(i).Point(); math.Hypot(p[1]-10, p[2]-10) < radiusMM || i == 0 && radiusMM > 0 {
			image[i], mask[i] = 200, 1
		}
	}
	dir = filepath.Join(t.TempDir(), name)
	return dir, niftitest.Write(t, filepath.Join(dir, "ct.nii"), shape, affine, image),
		niftitest.Write(t, filepath.Join(dir, "segmentations", "small_bowel.nii"), shape, affine, mask)
}

func TestPrepareSaysWhatItPicked(t *testing.T) {
	_, ct, seg := rodSubject(t, "a", 7)
	out := filepath.Join(t.TempDir(), "a.npz")
	o := clew(t, "prepare", "--ct", ct, "--seg", seg, "--out", out).ok(t)
	for _, phrase := range []string{"spacing   2 mm", "-150 to 250", "wall map  edge", "start   -10.", ",-10.0,4", out} {
		assert.Contains(t, o.stdout, phrase)
	}
	assert.Contains(t, o.stderr, "warning: "+seg+": the mask is in 2 pieces; kept the largest")

	clew(t, "prepare", "--ct", ct, "--seg", seg, "--out", out, "--label", "1", "--spacing", "1", "--wall", "dark",
		"--start", "-9,-12,5", "--end", "-10, -10, 40").ok(t)
	c, err := volume.ReadCase(out)
	require.NoError(t, err)
	assert.Equal(t, volume.WallDark, c.Preparation.WallFilter)
	assert.Equal(t, volume.World{-9, -12, 5}, c.Affine.ToWorld(c.Start.Point()))
	assert.Equal(t, volume.World{-10, -10, 40}, c.Affine.ToWorld(c.End.Point()))
}

func TestPrepareFoldersTogether(t *testing.T) {
	a, _, _ := rodSubject(t, "a", 6)
	b, _, _ := rodSubject(t, "b", 8)
	out := t.TempDir()
	var result struct {
		Files []string
		prepare.Report
	}
	clew(t, "prepare", a, b+"/", "--together", "--out", out, "--json").decode(t, &result)
	require.Equal(t, []string{filepath.Join(out, "a.npz"), filepath.Join(out, "b.npz")}, result.Files)
	assert.Equal(t, 2.0, result.SpacingMM)
	for _, file := range result.Files {
		c, err := volume.ReadCase(file)
		require.NoError(t, err)
		assert.Equal(t, result.Preparation, c.Preparation)
	}
	assert.Contains(t, clew(t, "prepare", a, b, "--out", out).ok(t).stdout, "prepare them with --together")
}

func TestPrepareWritesNothingOnBadInput(t *testing.T) {
	a, ct, seg := rodSubject(t, "a", 7)
	blank, _, blankSeg := rodSubject(t, "blank", 0)
	out := filepath.Join(t.TempDir(), "cases")

	clew(t, "prepare", blank, "--out", out).fails(t, exitError, blankSeg, "empty")
	clew(t, "prepare", blank, a+"x", "--out", out).fails(t, exitError, "2 of 2 subjects failed", blankSeg, a+"x")
	away := niftitest.Write(t, filepath.Join(t.TempDir(), "away.nii"), [3]int{1, 1, 2}, [4][4]float64{{1, 0, 0, 99}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}, []float32{1, 1})
	clew(t, "prepare", "--ct", ct, "--seg", away, "--out", out).fails(t, exitError, away, "does not overlap", "the scan in x -20..")
	clew(t, "prepare", a, "--out", out, "--start", "0,-19,9").fails(t, exitError, seg, "outside the tube")
	clew(t, "prepare", a, "--out", out, "--label", "colon").fails(t, exitError, a, "colon.nii")
	clew(t, "prepare", "--ct", ct+".gz", "--seg", seg, "--out", out).fails(t, exitError, ct+".gz")

	clew(t, "prepare", a).fails(t, exitUsage, "--out")
	clew(t, "prepare", "--ct", ct, "--out", out).fails(t, exitUsage, "--seg")
	clew(t, "prepare", a, "--ct", ct, "--seg", seg, "--out", out).fails(t, exitUsage, "either")
	clew(t, "prepare", a, blank, "--out", out+".npz").fails(t, exitUsage, "name a folder")
	clew(t, "prepare", a, a, "--out", out).fails(t, exitUsage, "both be written")
	clew(t, "prepare", a, filepath.Join(t.TempDir(), "A"), "--out", out).fails(t, exitUsage, "both be written")
	clew(t, "prepare", a, blank, "--out", out, "--end", "1,2,3").fails(t, exitUsage, "one subject")
	clew(t, "prepare", a, "--out", out, "--start", "1,2").fails(t, exitUsage, "--start", "X,Y,Z")
	clew(t, "prepare", a, "--out", out, "--spacing", "-1").fails(t, exitUsage, "--spacing")
	clew(t, "prepare", a, "--out", out, "--wall", "thick").fails(t, exitUsage, "--wall")
	assert.NoDirExists(t, out)
}

func TestPrepareCarriesOnPastBadSubjects(t *testing.T) {
	good, _, _ := rodSubject(t, "good", 7)
	blank, _, _ := rodSubject(t, "blank", 0)
	blocked, _, _ := rodSubject(t, "blocked", 7)
	garbled, _, _ := rodSubject(t, "garbled", 7)
	out := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(out, "blocked.npz"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(garbled, "centerline.mrk.json"), []byte("{"), 0o644))

	o := clew(t, "prepare", garbled, blank, blocked, good, "--out", out, "--json")
	require.Equal(t, exitError, o.status)
	var result prepareResult
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &result))
	assert.Equal(t, []string{filepath.Join(out, "good.npz")}, result.Files)
	assert.Equal(t, []string{filepath.Join(out, "good.png")}, result.Sheets)
	assert.Contains(t, o.stderr, "3 of 4 subjects failed")
	require.Len(t, result.Failures, 3)
	for i, subject := range []string{garbled, blank, blocked} {
		assert.Equal(t, subject, result.Failures[i].Subject)
		assert.Contains(t, o.stderr, result.Failures[i].Error)
	}
	left, err := filepath.Glob(filepath.Join(out, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(out, "blocked.npz"), result.Files[0], result.Sheets[0]}, left)
}

func TestPrepareTakesACentreline(t *testing.T) {
	dir, ct, seg := rodSubject(t, "a", 7)
	out, line := filepath.Join(t.TempDir(), "a.npz"), []volume.World{{-10, -10, 5}, {-12, -9, 20}, {-10, -10, 45}}
	require.NoError(t, pathfile.Write(filepath.Join(dir, "centerline.mrk.json"), [][]volume.World{line}))
	assert.Contains(t, clew(t, "prepare", dir, "--out", out, "--spacing", "1").ok(t).stdout, "-10.0,-10.0,5.0 (from the centreline)")
	c, err := volume.ReadCase(out)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{45, 10, 10}, c.Centerline[len(c.Centerline)-1][:], 1e-4)

	csv := filepath.Join(t.TempDir(), "line.csv")
	require.NoError(t, pathfile.Write(csv, [][]volume.World{{{10, 10, 5}, {10, 10, 45}}}))
	clew(t, "prepare", "--ct", ct, "--seg", seg, "--centerline", csv, "--out", out).fails(t, exitError, csv, "misses the mask", "LPS")
	require.NoError(t, pathfile.Write(csv, [][]volume.World{line, line}))
	clew(t, "prepare", dir, "--centerline", csv, "--out", out).fails(t, exitError, csv, "2 paths")
	require.NoError(t, pathfile.Write(filepath.Join(dir, "centerline.csv"), [][]volume.World{line}))
	clew(t, "prepare", dir, "--out", out).fails(t, exitError, "several centrelines")
}

func TestPrepareLikeAnotherCase(t *testing.T) {
	a, _, _ := rodSubject(t, "a", 5)
	b, _, _ := rodSubject(t, "b", 8)
	out := t.TempDir()
	var first, second prepareResult
	clew(t, "prepare", a, "--out", out, "--json").decode(t, &first)
	clew(t, "prepare", b, "--out", out, "--like", first.Files[0], "--json").decode(t, &second)
	assert.Equal(t, first.Preparation, second.Preparation)
	clew(t, "prepare", b, "--out", out, "--like", first.Files[0], "--spacing", "1").fails(t, exitUsage, "--like")
}
