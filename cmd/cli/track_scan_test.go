package cli

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// writePhantomScan writes ct.nii and seg.nii, mirrored and moved, and returns the ends of the tube in them.
func writePhantomScan(t *testing.T, kind phantom.Kind) (start, end volume.World) {
	t.Chdir(t.TempDir())
	c, err := phantom.Generate(phantom.Options{Kind: kind, Size: 48, Seed: 11})
	require.NoError(t, err)
	affine := volume.Affine{{-1.5, 0, 0, 40}, {0, 1.5, 0, -90}, {0, 0, 1.5, 300}, {3: 1}}
	ct := &volume.Volume{Shape: c.Shape, Affine: affine}
	seg := &volume.Volume{Shape: c.Shape, Affine: affine, Data: make([]float32, c.Shape.Len())}
	for i, value := range c.Image {
		if ct.Data = append(ct.Data, 400*value-150); c.Seg[i] {
			seg.Data[i] = 1
		}
	}
	require.NoError(t, volume.Write("ct.nii", ct))
	require.NoError(t, volume.Write("seg.nii", seg))
	return affine.ToWorld(c.Start.Point()), affine.ToWorld(c.End.Point())
}

func apartMM(a, b volume.World) float64 {
	return math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2])
}

func TestAScanIsTrackedFromOnePoint(t *testing.T) {
	start, end := writePhantomScan(t, phantom.Standard)
	for _, extra := range [][]string{{}, {"--window=-100,200"}, {"--method=policy"}, {"--method=policy", "--seg=seg.nii"}, {"--seg", "seg.nii", "--end", formatRAS(end)}} {
		var result struct{ Stop string }
		args := []string{"track", "--ct", "ct.nii", "--start", formatRAS(start), "--out", "path.csv", "--json"}
		clew(t, append(args, extra...)...).decode(t, &result)
		paths, err := pathfile.Read("path.csv")
		require.NoError(t, err)
		assert.Less(t, apartMM(start, paths[0][0]), 0.1, extra)
		assert.Less(t, apartMM(end, paths[0][len(paths[0])-1]), 10.0, extra)
		assert.Equal(t, len(extra) == 4, result.Stop == "goal", "%v stopped by %s", extra, result.Stop)
	}
}

func TestTrackingAScanIsPreparingItAndTrackingTheCase(t *testing.T) {
	start, end := writePhantomScan(t, phantom.Fused)
	for _, ends := range [][]string{{}, {"--start", formatRAS(start)}, {"--start", formatRAS(start), "--end", formatRAS(end)}} {
		scan := append([]string{"--ct", "ct.nii", "--seg", "seg.nii"}, ends...)
		clew(t, append([]string{"prepare", "--out", "case.npz"}, scan...)...).ok(t)
		clew(t, "track", "case.npz", "--rollouts", "1", "--out", "two.csv").ok(t)
		clew(t, append([]string{"track", "--rollouts", "1", "--out", "one.csv"}, scan...)...).ok(t)
		one, err := os.ReadFile("one.csv")
		require.NoError(t, err)
		two, err := os.ReadFile("two.csv")
		require.NoError(t, err)
		assert.Equal(t, string(two), string(one), ends)
	}
}

func TestTrackRefusesAScanThatItCannotUse(t *testing.T) {
	start, _ := writePhantomScan(t, phantom.Standard)
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	policy.Scope.OptionalMask = false
	require.NoError(t, policy.Write("masked.safetensors"))
	track := func(args ...string) outcome {
		return clew(t, append([]string{"track", "--out", "path.csv"}, args...)...)
	}

	track("--ct", "ct.nii").fails(t, exitUsage, "--start")
	track("case.npz", "--ct", "ct.nii").fails(t, exitUsage, "--ct is for a scan")
	track("--ct", "ct.nii", "--start", "0,0,0").fails(t, exitError, "ct.nii: the start 0.0,0.0,0.0 is outside the scan")
	track("--ct", "ct.nii", "--start", formatRAS(start), "--end", "1,2,3").fails(t, exitUsage, "need --seg")
	track("--ct", "ct.nii", "--start", formatRAS(start), "--window", "400,40").fails(t, exitUsage, "two rising numbers")
	track("--ct", "ct.nii", "--seg", "seg.nii", "--window", "0,400").fails(t, exitUsage, "--window is for a scan with no mask")
	track("--ct", "ct.nii", "--start", formatRAS(start), "--method", "geodesic").fails(t, exitUsage, "needs --seg")
	track("--ct", "ct.nii", "--start", formatRAS(start), "--policy", "masked.safetensors").fails(t, exitUsage, "reads the mask")
	assert.NoFileExists(t, "path.csv")
}

func TestPrepareAndTrainSayThatAMaskLooksFused(t *testing.T) {
	writePhantomScan(t, phantom.Fused)
	assert.Contains(t, clew(t, "prepare", "--ct", "ct.nii", "--seg", "seg.nii", "--spacing", "1.5", "--out", "case.npz").ok(t).stderr, "--progress coverage")
	assert.Contains(t, clew(t, "train", "case.npz", "--steps", "1", "--out", "a").ok(t).stderr, "looks fused")
	assert.NotContains(t, clew(t, "train", "case.npz", "--steps", "1", "--progress", "coverage", "--out", "b").ok(t).stderr, "looks fused")
}
