//go:build gpu

package cli

import (
	"context"
	"runtime"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func TestGPUPoliciesMoveBetweenDevices(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	writeText(t, "tiny.toml", tinyRecipe)
	o := clew(t, "train", "rod.npz", "--config", "tiny.toml", "--out", "run").ok(t)
	assert.Contains(t, o.stderr, "device: cuda:0 (")
	writeClimber(t)

	for _, policy := range []string{"run", "climber.safetensors"} {
		paths := map[string][][]volume.World{}
		for _, device := range []string{"cpu", "cuda:0"} {
			clew(t, "track", "rod.npz", "--policy", policy, "--device", device, "--exact-float32", "--out", "path.csv", "--raw-steps", "steps.csv").ok(t)
			var err error
			paths[device], err = pathfile.Read("steps.csv")
			require.NoError(t, err)
		}
		assert.Equal(t, paths["cpu"], paths["cuda:0"], policy)
		if policy != "run" {
			assert.Len(t, paths["cpu"][0], 4)
		}
	}
}

func TestGPUThatIsNotThereIsAnError(t *testing.T) {
	clew(t, "bench", "env", "--device", "cuda:99").fails(t, exitError, "--device cuda:99", "no such GPU")
	clew(t, "bench", "env", "--device", "cuda:0,1").fails(t, exitError, "runs on one GPU")
}

func TestGPURanksEachTakeADeviceAndTheirShareOfTheThreads(t *testing.T) {
	rankstest.Run(t, 3, func(g *ranks.Group) {
		for device, want := range map[string]int{"cuda": g.Rank() % cuda.Count(), "cuda:7,5": []int{7, 5, 7}[g.Rank()]} {
			cmd := new(cobra.Command)
			cmd.SetContext(context.WithValue(t.Context(), groupKey{}, (*cluster.Group)(g)))
			addComputeFlags(cmd)
			require.NoError(t, cmd.Flags().Set(deviceFlag, device))
			got, err := gpusAskedFor(cmd)
			require.NoError(t, err)
			assert.Equal(t, []int{want}, got)
			assert.Equal(t, max(min(runtime.GOMAXPROCS(0), runtime.NumCPU())/3, 1), threadsOf(cmd))
		}
	})
}
