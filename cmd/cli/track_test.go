package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// writeClimber writes climber.safetensors: the policy in run, made to always move 3 voxels up z.
func writeClimber(t *testing.T) {
	policy, err := agent.ReadPolicy("run")
	require.NoError(t, err)
	policy.Geometry.MaxStepVox = 4
	for _, n := range policy.Network.Nodes(G.NewGraph()).Parameters {
		weights := n.Value().(*tensor.Dense).Float32s()
		if clear(weights); n.Name() == "actor.7.bias" {
			weights[0] = 20
		}
	}
	require.NoError(t, policy.Write("climber.safetensors"))
}

func TestTrackWritesWorldPointsFromTheStart(t *testing.T) {
	inWorkshop(t)
	writeClimber(t)
	for _, out := range []string{"path.csv", "path.mrk.json"} {
		var result map[string]any
		o := clew(t, "track", "rod.npz", "--policy", "climber.safetensors", "--out", out, "--raw-steps", "raw-"+out, "--json")
		o.decode(t, &result)
		assert.Regexp(t, `^device: cpu \(\d+ threads?\)\n$`, o.stderr)
		assert.Subset(t, result, map[string]any{"out": out, "method": "policy", "stop": "goal", "points": 11.0})
		assert.InDelta(t, 20, result["length_mm"], 1e-9)
		paths, err := pathfile.Read("raw-" + out)
		require.NoError(t, err)
		assert.Equal(t, [][]volume.World{{{6, 24, 32}, {6, 24, 38}, {6, 24, 44}, {6, 24, 50}}}, paths)
	}
}

func TestTrackWritesAPathThatStopsShort(t *testing.T) {
	inWorkshop(t)
	o := clew(t, "track", "fine.npz", "--policy", "run", "--out", "path.csv").ok(t)
	assert.Contains(t, o.stdout, "stopped short (zero_move)")
	assert.Contains(t, o.stderr, "warning: case fine.npz has a spacing of 1 mm, and the policy is for 2 mm")
	paths, err := pathfile.Read("path.csv")
	require.NoError(t, err)
	assert.Equal(t, [][]volume.World{{{2, 2, 1}}}, paths)
}

func TestDoubtsArePrintedAndWrittenBesideThePath(t *testing.T) {
	inWorkshop(t)
	doubtful, sure := []string{"track", "rod.npz", "--policy", "run", "--out", "path.mrk.json"}, []string{"track", "rod.npz", "--out", "path.mrk.json"}
	assert.Regexp(t, `verdict  doubtful\n  1. At 0 mm, 6.0,24.0,32.0: the path stops here`, clew(t, doubtful...).ok(t).stdout)
	var result struct {
		Doubts []struct {
			Reason   string
			AtMM     *float64 `json:"at_mm"`
			Position volume.World
		}
		File string `json:"doubts_file"`
	}
	clew(t, append(doubtful, "--json")...).decode(t, &result)
	require.Equal(t, "path.doubts.mrk.json", result.File)
	points, err := pathfile.Read(result.File)
	require.NoError(t, err)
	require.Len(t, points[0], len(result.Doubts))
	assert.Equal(t, "stopped_short", result.Doubts[0].Reason)
	assert.Equal(t, new(0.0), result.Doubts[0].AtMM)
	assert.Equal(t, result.Doubts[0].Position, points[0][0])

	assert.Contains(t, clew(t, sure...).ok(t).stdout, "method   geodesic (the mask is one clean tube)\nverdict  sure\n")
	assert.NoFileExists(t, result.File, "those doubts were another path's")

	writeText(t, result.File, "the user's own")
	for _, args := range [][]string{doubtful, sure} {
		assert.Contains(t, clew(t, args...).ok(t).stderr, "was not written by Clew")
		text, err := os.ReadFile(result.File)
		require.NoError(t, err)
		assert.Equal(t, "the user's own", string(text))
	}
}

func TestTrackByGeodesicNeedsNoPolicyAndDraws(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	var result map[string]any
	clew(t, "track", "rod.npz", "--method", "geodesic", "--out", "path.csv", "--picture", "path.png", "--gif", "path.gif", "--json").decode(t, &result)
	assert.Subset(t, result, map[string]any{"method": "geodesic", "stop": "goal", "points": 11.0, "verdict": "sure", "doubts": []any{}})
	assert.InDelta(t, 20, result["length_mm"], 1e-9)
	assert.NotContains(t, result, "success")
	paths, err := pathfile.Read("path.csv")
	require.NoError(t, err)
	assert.Equal(t, []volume.World{{6, 24, 32}, {6, 24, 52}}, []volume.World{paths[0][0], paths[0][10]})
	assert.FileExists(t, "path.png")
	assert.FileExists(t, "path.gif")
}

func TestTrackAndEvalRefuseBadArguments(t *testing.T) {
	inWorkshop(t)
	clew(t, "eval", "rod.npz", "--rollouts", "13").fails(t, exitUsage, "--rollouts 13")
	clew(t, "eval", "--policy", "run").fails(t, exitUsage)
	clew(t, "eval", "run", "--policy", "run").fails(t, exitError, "run: no .npz cases")
	clew(t, "track", "rod.npz", "--policy", "run").fails(t, exitUsage, "--out")
	clew(t, "track", "rod.npz", "--policy", "run", "--out", "path.txt").fails(t, exitUsage, "path.txt", ".csv")
	clew(t, "track", "rod.npz", "--out", "path.csv", "--raw-steps", "./path.csv").fails(t, exitUsage, "name another")
	clew(t, "track", "rod.npz", "--policy", ".", "--out", "path.csv").fails(t, exitError, "policy.safetensors")
	clew(t, "track", "rod.npz", "--policy", "fine.npz", "--out", "path.csv").fails(t, exitError, "policy fine.npz")
	clew(t, "track", "rod.npz", "--policy", "run", "--out", "rod.npz/path.csv").fails(t, exitError, "rod.npz/path.csv")
	assert.NoFileExists(t, "path.csv")
}
