package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// seedInputs changes to a folder with a phantom, as a case and as a scan, and seeds: one mid-tube, one in a corner
// of the image, and one outside it. It returns the first.
func seedInputs(t *testing.T) volume.World {
	t.Chdir(t.TempDir())
	c, err := phantom.Generate(phantom.Options{Size: 32, Seed: 1})
	require.NoError(t, err)
	require.NoError(t, volume.WriteCase("case.npz", c))
	seg := make([]float32, len(c.Seg))
	for i, inside := range c.Seg {
		if inside {
			seg[i] = 1
		}
	}
	for name, data := range map[string][]float32{"ct.nii": c.Image, "seg.nii": seg} {
		require.NoError(t, volume.Write(name, &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: data}))
	}
	middle := c.Affine.ToWorld(c.Centerline[len(c.Centerline)/2])
	require.NoError(t, pathfile.Write("seeds.csv", [][]volume.World{{middle, c.Affine.ToWorld(volume.Point{}), {1e4, 0, 0}}}))
	writeText(t, "none.txt", "")
	return middle
}

func TestTrackFromSeeds(t *testing.T) {
	seed := seedInputs(t)
	for _, input := range []string{"case.npz", "--ct ct.nii --seg seg.nii"} {
		var result map[string]any
		o := clew(t, strings.Fields("track --seeds seeds.csv --out out.trk --device cpu --json "+input)...)
		o.decode(t, &result)
		assert.Subset(t, result, map[string]any{"seeds": 3.0, "streamlines": 1.0, "too_long": 0.0})
		assert.Contains(t, o.stderr, "seeds outside the image")
		paths, err := pathfile.Read("out.trk")
		require.NoError(t, err)
		require.Len(t, paths, 1)
		at := -1
		for i, p := range paths[0] {
			if max(p[0]-seed[0], seed[0]-p[0], p[1]-seed[1], seed[1]-p[1], p[2]-seed[2], seed[2]-p[2]) < 1e-3 {
				at = i
			}
		}
		assert.Greater(t, min(at, len(paths[0])-1-at), 3, "it runs both ways from the seed")
	}

	for flags, cause := range map[string]string{"--seeds none.txt": "holds no seeds", "--seeds seeds.csv --max-length 20": "1 over --max-length"} {
		clew(t, strings.Fields("track case.npz --out none.tck "+flags)...).fails(t, exitError, cause)
		assert.NoFileExists(t, "none.tck")
	}
}

func TestTrackFromSeedsInAScanWithNoMask(t *testing.T) {
	seedInputs(t)
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	for _, optional := range []bool{false, true} {
		changed := *policy
		changed.Scope.OptionalMask = optional
		require.NoError(t, changed.Write("policy.safetensors"))
		o := clew(t, strings.Fields("track --ct ct.nii --policy policy.safetensors --seeds seeds.csv --max-length 30 --keep-long --out out.tck")...)
		if optional {
			assert.Contains(t, o.ok(t).stdout, "Seeds: 3, with 1 outside")
			assert.NotContains(t, o.stdout, " 0 streamlines")
		} else {
			o.fails(t, exitUsage, "needs --seg")
		}
	}
}

func TestTrackFromSeedsRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	for flags, want := range map[string]string{
		"a.npz --seeds s.txt --method geodesic":             "only a policy",
		"--ct ct.nii --seeds s.txt --start 1,2,3":           "--start is for one path",
		"a.npz --seeds s.txt --seed-mask m.nii":             "either --seeds or --seed-mask",
		"a.npz --seeds s.txt --min-length 9 --max-length 8": "over the maximum",
		"a.npz --seeds s.txt --chunk -1":                    "chunk",
		"a.npz --chunk 4":                                   "--chunk needs --seeds",
		"--seeds s.txt":                                     "give a CASE",
	} {
		clew(t, strings.Fields("track --out out.tck "+flags)...).fails(t, exitUsage, want)
	}
}
