package cli

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// tracksOf runs clew tracts with the threshold of a mask, and returns what it wrote.
func tracksOf(t *testing.T, flags string) [][]volume.World {
	t.Helper()
	line(t, "tracts --threshold 0.5 --device cpu --out out.tck "+flags).ok(t)
	paths, err := pathfile.Read("out.tck")
	require.NoError(t, err)
	return paths
}

func TestTractsOnTheFaults(t *testing.T) {
	faults, err := filepath.Abs(fixture.Path(t, "faults"))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	in := func(folder, flags string) string { return strings.ReplaceAll(flags, "@", faults+"/"+folder+"/") }
	const usual = "--sh @fod.nii.gz --stop @mask.nii.gz --seeds @seed.txt"
	extent := func(flags string) (fromX, toX, degrees float64) {
		paths := tracksOf(t, flags)
		require.Len(t, paths, 1)
		a, b := paths[0][0], paths[0][len(paths[0])-1]
		return min(a[0], b[0]), max(a[0], b[0]), math.Acos(math.Abs(b[0]-a[0])/apartMM(a, b)) * 180 / math.Pi
	}
	_, toX, degrees := extent(in("mrtrix-default-basis", usual))
	assert.Less(t, degrees, 4.9, "no direction is farther from a vertex")
	assert.Greater(t, toX, 58.0)
	_, toX, _ = extent(in("no-amplitude-cutoff", usual))
	assert.InDelta(t, 30, toX, 1.5)
	_, toX, _ = extent(in("no-amplitude-cutoff", usual+" --cutoff 0"))
	assert.Greater(t, toX, 58.0)
	assert.Equal(t, tracksOf(t, in("mrtrix-default-basis", usual)), tracksOf(t, in("stop-map-strides", usual+" --stop @mask_las.nii.gz")))
	assert.Contains(t, line(t, in("mrtrix-default-basis", "tracts --threshold 0.5 --out out.tck --basis descoteaux07_legacy "+usual)).ok(t).stderr, "clearly better as tournier07")
	line(t, in("raw-dwi-as-sh", "tracts --threshold 0.5 --out out.tck "+usual+" --sh @dwi.nii.gz")).fails(t, exitError, "holds a diffusion series")

	seeded := func(mask string) [][]volume.World {
		return tracksOf(t, in("seed-keyed-by-index", "--sh @fod.nii.gz --stop @mask.nii.gz --getter prob --seed-mask @"+mask))
	}
	a, b := seeded("seeds_a.nii.gz"), seeded("seeds_b.nii.gz")
	assert.Len(t, slices.DeleteFunc(a, func(p []volume.World) bool {
		return !slices.ContainsFunc(b, func(q []volume.World) bool { return slices.Equal(p, q) })
	}), 31)
}

func mrtrix(t *testing.T, command string) string {
	t.Helper()
	words := strings.Fields(command)
	fixture.Program(t, words[0])
	output, err := exec.Command(words[0], append(words[1:], "-quiet", "-force")...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestAnOrdinaryJobOfAnMRtrixUser(t *testing.T) {
	t.Chdir(t.TempDir())
	line(t, "bench tracts --seed-grid 1 --seconds 0 --device cpu --getter det --save .").ok(t)
	mrtrix(t, "mrconvert sh.nii fod.mif.gz -strides -2,4,3,1")
	mrtrix(t, "mrconvert mask.nii mask.mif -strides 3,-1,2 -datatype bit")
	// Each of these is a slab of 4 mm: two across the straight bundle, and one that cuts off the other's end.
	for name, affine := range map[string]volume.Affine{
		"left": {{4, 3: -30}, {1: 99}, {2: 99}, {3: 1}}, "right": {{4, 3: 35}, {1: 99}, {2: 99}, {3: 1}}, "front": {{99}, {1: 4, 3: 8}, {2: 99}, {3: 1}},
	} {
		require.NoError(t, volume.Write(name+".nii", &volume.Volume{Shape: volume.Shape{1, 1, 1}, Affine: affine, Data: []float32{1}}))
	}
	const job = "--sh fod.mif.gz --stop mask.mif --seed-mask mask.mif --select 60 --include left.nii --include right.nii --exclude front.nii --getter "
	for _, getter := range []string{"det", "prob", "ptt"} {
		paths := tracksOf(t, job+getter)
		require.Len(t, paths, 60)
		for _, p := range paths {
			crosses := func(axis int, mm float64) bool {
				return slices.ContainsFunc(p, func(w volume.World) bool { return math.Abs(w[axis]-mm) <= 2 })
			}
			require.True(t, crosses(0, -30) && crosses(0, 35) && !crosses(1, 8))
		}
		want := treeOf(t, ".")["out.tck"]
		tracksOf(t, job+getter+" --threads 1 --chunk 7")
		assert.True(t, want == treeOf(t, ".")["out.tck"], "the same bytes")
	}
	assert.Regexp(t, `(?s)basis: +tournier07.*count: +0*60\n.*cutoff: +0\.06\d*\n.*getter: +ptt.*include: +left.nii\n +right.nii.*source: +fod.mif.gz`, mrtrix(t, "tckinfo out.tck"))
	assert.Contains(t, line(t, "tracts --threshold 0.5 --out out.tck "+job+"det --max-seeds 40").ok(t).stderr, "of the 60 streamlines to select were kept, from 40 seeds")

	// The series's vectors are along its voxel axes, which are the world's.
	var table []string
	values := strings.Fields(treeOf(t, ".")["bvals"])
	for i, vector := range strings.Split(strings.TrimSpace(treeOf(t, ".")["bvecs"]), "\n") {
		table = append(table, vector+" "+values[i])
	}
	require.NoError(t, os.WriteFile("grad.txt", []byte(strings.Join(table, "\n")), 0o666))
	mrtrix(t, "mrconvert dwi.nii dwi.mif -grad grad.txt -strides 2,-3,4,1")
	mrtrix(t, "mrconvert dwi.mif fsl.nii -strides 1,2,3,4 -export_grad_fsl fsl.bvec fsl.bval")
	for series, frame := range map[string]string{"dwi.mif": "world", "dwi.nii --bvals bvals --bvecs bvecs": "voxel", "fsl.nii --bvals fsl.bval --bvecs fsl.bvec": "fsl"} {
		var result struct {
			Frame               string
			Streamlines, Points int
		}
		line(t, "tracts --getter boot --stop mask.mif --threshold 0.5 --seed-mask seeds.nii --select 100 --out boot.tck --json --dwi "+series).decode(t, &result)
		assert.Equal(t, frame, result.Frame)
		assert.InDelta(t, 100, result.Points/result.Streamlines, 8, series)
	}
}
