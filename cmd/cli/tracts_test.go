package cli

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// tractsInputs changes to a folder with 6³ voxels of 2 mm whose first two axes are swapped, and a fibre along x in
// each. It returns a function that runs clew tracts there, with more flags.
func tractsInputs(t *testing.T) func(flags string) outcome {
	t.Chdir(t.TempDir())
	shape, affine := volume.Shape{6, 6, 6}, volume.Affine{{0, 2, 0, 0}, {2, 0, 0, 0}, {0, 0, 2, 0}, {0, 0, 0, 1}}
	var sh []float32
	for _, c := range fodf.Tournier07.At(4, [3]float64{1, 0, 0}) {
		sh = append(sh, slices.Repeat([]float32{float32(c)}, shape.Len())...)
	}
	ones, oneVoxel, holed := slices.Repeat([]float32{1}, shape.Len()), make([]float32, shape.Len()), slices.Clone(sh)
	oneVoxel[shape.Index(volume.Voxel{2, 2, 2})], holed[0] = 1, float32(math.NaN())
	for name, data := range map[string][]float32{"sh": sh, "short": sh[shape.Len():], "holed": holed, "stop": ones, "mask": oneVoxel} {
		require.NoError(t, volume.Write(name+".nii", &volume.Volume{Shape: shape, Affine: affine, Data: data}))
	}
	require.NoError(t, volume.Write("other.nii", &volume.Volume{Shape: shape, Affine: volume.Affine{{1, 3: 99}, {1: 1}, {2: 1}, {3: 1}}, Data: ones}))
	for name, text := range map[string]string{"seeds": "4.5 4.5 4\n50 0 0\n", "none": "", "axes": "1 0 0\n0 1 0\n0 0 1\n-1 0 0\n"} {
		require.NoError(t, os.WriteFile(name+".txt", []byte(text), 0o666))
	}
	return func(flags string) outcome {
		return clew(t, strings.Fields("tracts --sh sh.nii --stop stop.nii --threshold 0.5 --out out.tck --device cpu "+flags)...)
	}
}

func TestTractsFollowsTheBasisAndFrame(t *testing.T) {
	tracts := tractsInputs(t)
	for flags, want := range map[string]struct {
		frame       string
		first, last volume.World
	}{
		"":              {"world", volume.World{-0.5, 4.5, 4}, volume.World{10.5, 4.5, 4}},
		"--frame voxel": {"voxel", volume.World{4.5, -0.5, 4}, volume.World{4.5, 10.5, 4}},
	} {
		var result map[string]any
		o := tracts("--seeds seeds.txt --sphere axes.txt --basis tournier07 --json " + flags)
		o.decode(t, &result)
		assert.Subset(t, result, map[string]any{
			"basis": "tournier07", "frame": want.frame, "order": 4., "directions": 3., "step_mm": 1.,
			"seeds": 2., "seeds_outside": 1., "streamlines": 1., "points": 12.,
		})
		assert.Contains(t, o.stderr, "basis tournier07 of order 4, with directions in the "+want.frame+" frame")
		assert.Contains(t, o.stderr, "outside the image")
		paths, err := pathfile.Read("out.tck")
		require.NoError(t, err)
		assert.Equal(t, []volume.World{want.first, want.last}, []volume.World{paths[0][0], paths[0][11]})
	}

	tracts("--seeds seeds.txt").fails(t, exitError, "the data cannot tell", "give --basis")
	o := tracts("--seeds seeds.txt --sh holed.nii --frame world").ok(t)
	assert.Contains(t, o.stderr, "basis tournier07 of order 4, with directions in the world frame, as the data show")
	assert.Contains(t, o.stderr, "NaN or an infinity is in 1 of the voxels")
}

func TestTractsDrawsByTheSeedAlone(t *testing.T) {
	tracts := tractsInputs(t)
	written := func(flags string) [][]volume.World {
		tracts("--seed-mask mask.nii --seeds-per-voxel 20 --basis tournier07 --getter prob " + flags).ok(t)
		paths, err := pathfile.Read("out.tck")
		require.NoError(t, err)
		return paths
	}
	want := written("--seed 1 --threads 1")
	assert.Len(t, want, 20)
	assert.Equal(t, want, written("--seed 1 --threads 2 --chunk 3"))
	assert.NotEqual(t, want, written("--seed 2"))
}

func TestTractsWithNoStreamlineLeavesTheEarlierFile(t *testing.T) {
	tracts := tractsInputs(t)
	writeText(t, "outside.txt", "50 0 0\n-50 0 0\n")
	require.NoError(t, pathfile.WriteLandmarks("out.tck.doubts.mrk.json", []pathfile.Landmark{{Label: "of an earlier path"}}))
	tracts("--basis tournier07 --seeds seeds.txt").ok(t)
	assert.NoFileExists(t, "out.tck.doubts.mrk.json")
	for flags, cause := range map[string]string{
		"--seeds none.txt": "holds no seeds", "--seeds outside.txt": "every seed, of 2, is outside the image",
		"--seeds seeds.txt --threshold 1": "1 were a single point", "--seeds seeds.txt --min-length 50": "under --min-length",
	} {
		flags += " --basis tournier07"
		changesNothing(t, func() {
			tracts(flags).fails(t, exitError, cause)
			tracts(flags+" --out new.trx").fails(t, exitError, cause)
		})
	}
}

func TestTractsRefuses(t *testing.T) {
	tracts := tractsInputs(t)
	for flags, phrase := range map[string]string{
		"--sh=": "--sh is required", "--stop=": "--stop is required", "--threshold nan": "--threshold", "--step 0": "--step",
		"--max-angle 120": "--max-angle", "--getter eudx": "det, prob, ptt or boot", "--basis mrtrix": "tournier07", "--frame ras": "world",
		"--cutoff -1": "--cutoff", "--probe 2": "--getter ptt", "--getter boot": "give --dwi", "--model opdt": "is for --getter boot", "--dwi sh.nii": "does not go with --dwi",
		"--select 0": "--select", "--max-seeds 5": "needs --select",
	} {
		tracts("--seeds seeds.txt "+flags).fails(t, exitUsage, phrase)
	}
	for flags, phrase := range map[string]string{
		"--sh short.nii": "14 volumes, which fits no even order", "--stop other.nii": "lies outside the field", "--sh stop.nii": "one volume",
		"--sphere seeds.txt": "give unit vectors", "--sh missing.nii": "missing.nii",
	} {
		tracts("--seeds seeds.txt "+flags).fails(t, exitError, phrase)
	}
	clew(t, "tracts", "--sh", "sh.nii", "--stop", "stop.nii").fails(t, exitUsage, "--threshold")
	assert.NoFileExists(t, "out.tck")
}
