//go:build gpu

package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph/cuda"
)

func TestGPUsShareSeedsAndWriteTheCPUsFile(t *testing.T) {
	gpus := "cuda:0"
	if cuda.Count() > 1 {
		gpus = "cuda:0,1"
	}
	sameFile := func(run func(flags string) outcome) {
		var files [][]byte
		for _, device := range []string{"cpu", gpus} {
			assert.NotContains(t, run("--device "+device).ok(t).stdout, " 0 streamlines")
			file, err := os.ReadFile("out.tck")
			require.NoError(t, err)
			files = append(files, file)
		}
		assert.Equal(t, files[0], files[1])
	}
	tracts := tractsInputs(t)
	sameFile(func(flags string) outcome {
		return tracts("--getter prob --basis tournier07 --seed-mask mask.nii --seeds-per-voxel 24 " + flags)
	})
	tracts("--seeds seeds.txt --device cuda:0,0").fails(t, exitError, "each GPU once")

	seedInputs(t)
	sameFile(func(flags string) outcome {
		return clew(t, strings.Fields("track case.npz --seeds seeds.csv --max-length 12 --keep-long --exact-float32 --out out.tck "+flags)...)
	})
}
