package fodf

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

var mrtrixGrids = map[string]volume.Affine{"oblique": obliqueGrid(2, 2.5, 3), "mirrored": obliqueGrid(-2, 2.5, 3)}

// tckgen returns MRtrix's deterministic streamline from each seed.
func tckgen(t *testing.T, sh, stop *volume.Volume, cutoff float64, seeds ...volume.World) (paths [][]volume.World) {
	fixture.Program(t, "tckgen")
	dir := t.TempDir()
	require.NoError(t, volume.Write(filepath.Join(dir, "sh.nii"), sh))
	require.NoError(t, volume.Write(filepath.Join(dir, "mask.nii"), bundles.Above(stop, bundles.Threshold)))
	for _, s := range seeds {
		cmd := exec.Command("tckgen", strings.Fields(fmt.Sprintf("sh.nii out.tck -algorithm SD_STREAM -mask mask.nii -step 1 -angle 30 "+
			"-minlength 0 -select 1 -nthreads 0 -force -quiet -cutoff %f -seed_sphere %f,%f,%f,0.001", cutoff, s[0], s[1], s[2]))...)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "MRTRIX_RNG_SEED=1")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		paths = append(paths, must(pathfile.Read(filepath.Join(dir, "out.tck")))...)
	}
	require.Len(t, paths, len(seeds))
	return paths
}

// One fibre runs along (2, 3, 6)/7 in the world, however the voxels lie.
func TestMRtrixDirectionsAreAlongTheWorldAxes(t *testing.T) {
	fibre := [3]float64{2. / 7, 3. / 7, 6. / 7}
	degreesOff := func(path []volume.World) float64 {
		a, b := path[0], path[len(path)-1]
		along := (b[0]-a[0])*fibre[0] + (b[1]-a[1])*fibre[1] + (b[2]-a[2])*fibre[2]
		return math.Acos(min(math.Abs(along)/distance(a, b), 1)) * 180 / math.Pi
	}
	for name, affine := range mrtrixGrids {
		t.Run(name, func(t *testing.T) {
			sh, stop := uniformField(affine, Tournier07.At(8, fibre))
			seeds := []volume.World{affine.ToWorld(volume.Point{4, 4, 4})}
			follow := func(frame Frame) []volume.World {
				lines := propagate(t, must(NewGetter(must(NewField(sh, stop, Tournier07, frame)), Options{StepMM: 1})), track.PropagatorOptions{}, seeds)
				require.Len(t, lines, 1)
				assert.Equal(t, [2]env.Cause{env.LeftImage, env.LeftImage}, lines[0].stops)
				assert.InDelta(t, 1, distance(lines[0].points[0], lines[0].points[1]), 1e-4)
				return lines[0].points
			}
			assert.Less(t, degreesOff(follow("")), 4.9, "no direction is farther from a vertex")
			assert.Greater(t, degreesOff(follow(VoxelFrame)), 20.0)
			t.Run("tckgen", func(t *testing.T) {
				const overSideLobes = 1.5
				assert.Less(t, degreesOff(tckgen(t, sh, stop, overSideLobes, seeds...)[0]), 0.5)
			})
		})
	}
}

func TestBundlesTrackAsInTckgen(t *testing.T) {
	for name, affine := range mrtrixGrids {
		t.Run(name, func(t *testing.T) {
			sh, stop, seeds := crossing(affine, Tournier07, WorldFrame, 8, 12)
			want := tckgen(t, sh, stop, 0.1, seeds...)
			medianGap := func(frame Frame) float64 {
				g := must(NewGetter(must(NewField(sh, stop, Tournier07, frame)), Options{StepMM: 1, Threshold: bundles.Threshold}))
				gaps := slices.Repeat([]float64{math.Inf(1)}, len(seeds))
				for _, l := range propagate(t, g, track.PropagatorOptions{}, seeds) {
					gaps[l.seed] = min(gaps[l.seed], (meanGap(l.points, want[l.seed])+meanGap(want[l.seed], l.points))/2)
				}
				slices.Sort(gaps)
				t.Logf("%s frame, mean distances to tckgen's in mm: %.2f", frame, gaps)
				return gaps[len(gaps)/2]
			}
			// MRtrix finds the exact peak, and the nearest vertex is some 3° off it.
			assert.Less(t, medianGap(WorldFrame), 2.0)
			assert.Greater(t, medianGap(VoxelFrame), 5.0)
		})
	}
}

// meanGap returns the mean distance from a point of a to the nearest of b.
func meanGap(a, b []volume.World) (mm float64) {
	for _, p := range a {
		nearest := math.Inf(1)
		for _, q := range b {
			nearest = min(nearest, distance(p, q))
		}
		mm += nearest / float64(len(a))
	}
	return mm
}
