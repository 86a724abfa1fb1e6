package fodf

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func readScene(t *testing.T, name string) (sh, stop *volume.Volume, seeds []volume.World) {
	return must(volume.Read(data(t, name+"_sh.nii.gz"))), must(volume.Read(data(t, name+"_stop.nii.gz"))),
		must(pathfile.ReadPoints(data(t, name+"_seeds.txt")))
}

func TestDeterministicStreamlinesMatchDIPY(t *testing.T) {
	for name, threshold := range map[string]float64{"phantom": 0.25, "small64d": 0.2} {
		t.Run(name, func(t *testing.T) {
			var want []line
			indices := readRows(t, name+"_det_seed_index.txt")
			for i, points := range must(pathfile.Read(data(t, name+"_det.tck"))) {
				want = append(want, line{seed: int(indices[i][0]), points: points})
			}
			sh, stop, seeds := readScene(t, name)
			field := must(NewField(sh, stop, "", ""))
			g := must(NewGetter(field, Options{Threshold: threshold, Cutoff: NoCutoff, StepMM: 1, Sphere: dipySphere(t)}))
			requireReproduced(t, want, newReference(sh, stop, field, g.Options()).track(seeds))

			got := propagate(t, g, track.PropagatorOptions{}, seeds)
			requireReproduced(t, want, got)
			require.Len(t, got, len(want))
			inPlace := 0
			for i := range want {
				count, _ := reproduced(want[i:i+1], got[i:i+1])
				inPlace += count
			}
			assert.GreaterOrEqual(t, 100*inPlace, 99*len(want), "in DIPY's order")
		})
	}
}

func TestProbabilisticStreamlinesAreWithinDIPYsNoise(t *testing.T) {
	sh, stop, seeds := readScene(t, "phantom")
	g := must(NewGetter(must(NewField(sh, stop, "", "")), Options{Algorithm: Probabilistic, Threshold: 0.25, Cutoff: NoCutoff, StepMM: 1, Sphere: dipySphere(t)}))
	lines := propagate(t, g, track.PropagatorOptions{Seed: 1}, slices.Repeat(seeds, 50))

	density, points := densityOf(lines, sh)
	var all, ours, theirs []float64
	for i, d := range must(volume.Read(data(t, "phantom_prob_density_run1.nii.gz"))).Data {
		if all = append(all, float64(d)); d != 0 || density[i] != 0 {
			ours, theirs = append(ours, density[i]), append(theirs, float64(d))
		}
	}
	mean, overAll, overUsed := float64(points)/float64(len(lines)), stat.Correlation(density, all, nil), stat.Correlation(ours, theirs, nil)
	t.Logf("%d streamlines of %.2f points; r %.4f, and %.4f where not zero", len(lines), mean, overAll, overUsed)

	// Two runs of DIPY give 11569 and 11568 streamlines of 97.41 and 97.65 points, and r of 0.9943 and 0.9863. An
	// angle of 25° gives 95.69 points, 0.9929 and 0.9828.
	assert.InDelta(t, 11569, len(lines), 20)
	assert.InDelta(t, 97.53, mean, 3*21.5/math.Sqrt(11569))
	assert.Greater(t, overAll, 0.9938)
	assert.Greater(t, overUsed, 0.9850)
}

// densityOf counts the lines that have a point in each voxel, and all their points.
func densityOf(lines []line, grid *volume.Volume) (density []float64, points int) {
	density, last := make([]float64, grid.Shape.Len()), make([]int, grid.Shape.Len())
	for i, l := range lines {
		points += len(l.points)
		for _, p := range l.points {
			if v := grid.Affine.ToVoxel(p).Voxel(); grid.Shape.Contains(v) && last[grid.Shape.Index(v)] != i+1 {
				last[grid.Shape.Index(v)] = i + 1
				density[grid.Shape.Index(v)]++
			}
		}
	}
	return density, points
}

func TestParallelTransportAndTheBootstrapGiveDIPYsDensities(t *testing.T) {
	phantom := bundles.Standard(Tournier07.At)
	sh, stop := phantom.Volumes()
	var seeds []volume.World
	for i, seed := range bundles.Seeds(bundles.Core(stop), 3) {
		if i%27 == 13 {
			seeds = append(seeds, seed)
		}
	}
	dwi, gradients := seriesOf(phantom, 64)
	for name, want := range map[string]struct{ streamlines, points, within float64 }{"ptt": {4672, 96.8, 0.06}, "csa": {4716, 101.1, 0.005}, "opdt": {4585, 101.6, 0.005}} {
		t.Run(name, func(t *testing.T) {
			field, o := must(NewField(sh, stop, Tournier07, "")), Options{Algorithm: ParallelTransport, Threshold: bundles.Threshold, StepMM: 1}
			if name != "ptt" {
				field, o.Algorithm, o.Sphere = must(NewSeries(dwi, stop, gradients, SeriesOptions{Model: Model(name)})), Bootstrap, dipySphere(t)
			}
			lines := propagate(t, must(NewGetter(field, o)), track.PropagatorOptions{}, seeds)
			density, points := densityOf(lines, sh)
			runs := must(volume.Read("testdata/" + name + ".nii.gz")).Data
			var ours, first, second []float64
			for i, d := range density {
				if a, b := float64(runs[i]), float64(runs[len(density)+i]); a+b+d > 0 {
					ours, first, second = append(ours, d), append(first, a), append(second, b)
				}
			}
			own, near := stat.Correlation(first, second, nil), (stat.Correlation(ours, first, nil)+stat.Correlation(ours, second, nil))/2
			mean := float64(points) / float64(len(lines))
			t.Logf("%d streamlines of %.2f points; r %.4f, and DIPY with itself %.4f", len(lines), mean, near, own)
			assert.Less(t, 1-near, 1.25*(1-own))
			assert.InEpsilon(t, want.streamlines, len(lines), 0.003)
			assert.InEpsilon(t, want.points, mean, want.within)
		})
	}
}

func TestBundlesAreDIPYsPhantom(t *testing.T) {
	wantSH, wantStop, _ := readScene(t, "phantom")
	sh, stop := bundles.Standard(Descoteaux07Legacy.At).Volumes()
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	assert.Equal(t, wantSH.Affine, sh.Affine)
	assert.True(t, slices.EqualFunc(wantSH.Data, sh.Data, near))
	assert.True(t, slices.EqualFunc(wantStop.Data, stop.Data, near))
}
