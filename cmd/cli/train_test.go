package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/train"
)

// rodArrays is a case as another program might write it: a tube one voxel wide along z, with no centreline.
func rodArrays() map[string]npz.Entry {
	const depth, slab = 12, 5 * 5
	outside := []float32{float32(math.Inf(-1))}
	seg, fromStart, fromEnd := make([]float32, depth*slab), slices.Repeat(outside, depth*slab), slices.Repeat(outside, depth*slab)
	for z := range depth {
		i := z*slab + slab/2
		seg[i], fromStart[i], fromEnd[i] = 1, float32(2*z), float32(2*(depth-1-z))
	}
	volume := func(data []float32) npz.Entry { return npz.Entry{Shape: []int{depth, 5, 5}, Data: slices.Clone(data)} }
	return map[string]npz.Entry{
		"image": volume(seg), "seg": volume(seg), "wall_map": volume(make([]float32, len(seg))),
		"gdt_start": volume(fromStart), "gdt_end": volume(fromEnd),
		"local_peaks": {Shape: []int{1, 3}, Data: []int32{5, 2, 2}},
		"start_coord": {Shape: []int{3}, Data: []int32{1, 2, 2}},
		"end_coord":   {Shape: []int{3}, Data: []int32{11, 2, 2}},
		"affine":      {Shape: []int{4, 4}, Data: []float64{0, -2, 0, 10, 2, 0, 0, 20, 0, 0, 2, 30, 0, 0, 0, 1}},
	}
}

func writeArrays(t *testing.T, path string, arrays map[string]npz.Entry) {
	var entries []npz.Entry
	for name, e := range arrays {
		e.Name = name
		entries = append(entries, e)
	}
	f, err := os.Create(path)
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, npz.Write(f, entries))
}

func writeText(t *testing.T, path, text string) {
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

// inWorkshop moves to a new folder that holds rod.npz, fine.npz (the same with smaller voxels), short.toml, and
// the folder run with a policy that has hardly been trained.
func inWorkshop(t *testing.T) {
	t.Chdir(t.TempDir())
	arrays := rodArrays()
	writeArrays(t, "rod.npz", arrays)
	delete(arrays, "affine")
	writeArrays(t, "fine.npz", arrays)
	writeText(t, "short.toml", "steps = 16\nseed = 5\n[ppo]\nenvs = 8\nrollout_steps = 2\nminibatch = 8\nlearning_rate = 1e-6\n"+
		"[reference]\npatch_size_vox = [4, 4, 4]\n")
	clew(t, "train", "rod.npz", "--out", "run", "--config", "short.toml").ok(t)
}

func TestTrainFlagsOverrideTheConfig(t *testing.T) {
	inWorkshop(t)
	settings := func(dir string) []any {
		c, err := train.ReadConfig(filepath.Join(dir, "config.toml"))
		require.NoError(t, err)
		return []any{c.Steps, c.Seed, c.Rules, c.PPO.Envs}
	}
	assert.Equal(t, []any{16, uint64(5), "default", 8}, settings("run"))

	var result map[string]any
	o := clew(t, "train", "rod.npz", "--out", "other", "--config", "short.toml", "--steps", "17", "--seed", "0", "--rules", "reference", "--json")
	o.decode(t, &result)
	assert.NotContains(t, o.stderr, "warning")
	assert.Equal(t, []any{32, uint64(0), "reference", 8}, settings("other"))
	assert.Equal(t, 32.0, result["steps"])
	assert.Equal(t, filepath.Join("other", "policy.safetensors"), result["policy"])
	assert.Contains(t, result, "steps_per_s")
	for _, name := range []string{"policy.safetensors", "metrics.csv", "learning-curve.png"} {
		assert.FileExists(t, filepath.Join("other", name))
	}
}

func TestTrainWarnsOfCasesPreparedDifferently(t *testing.T) {
	inWorkshop(t)
	o := clew(t, "train", ".", "--out", "both", "--config", "short.toml").ok(t)
	assert.Contains(t, o.stderr, "warning: case rod.npz has a spacing of 2 mm")
	assert.Contains(t, o.stdout, "Trained for 16 steps")
}

func TestABadCaseStopsEveryCommand(t *testing.T) {
	inWorkshop(t)
	writeText(t, "trace.json", `{"episodes": []}`)
	for cause, damage := range map[string]func(map[string]npz.Entry){
		"wall_map has shape": func(a map[string]npz.Entry) {
			a["wall_map"] = npz.Entry{Shape: []int{5, 5, 12}, Data: a["wall_map"].Data}
		},
		"seg is empty":         func(a map[string]npz.Entry) { clear(a["seg"].Data.([]float32)) },
		"local_peaks is empty": func(a map[string]npz.Entry) { a["local_peaks"] = npz.Entry{Shape: []int{0, 3}, Data: []int32{}} },
		"outside the tube":     func(a map[string]npz.Entry) { a["start_coord"].Data.([]int32)[1] = 0 },
		"cannot be reached":    func(a map[string]npz.Entry) { clear(a["seg"].Data.([]float32)[150:175]) },
		"image holds NaN":      func(a map[string]npz.Entry) { a["image"].Data.([]float32)[7] = float32(math.NaN()) },
	} {
		t.Run(cause, func(t *testing.T) {
			arrays := rodArrays()
			damage(arrays)
			writeArrays(t, "spoilt.npz", arrays)
			for _, args := range [][]string{
				{"train", "rod.npz", "spoilt.npz", "--out", "new", "--config", "short.toml"},
				{"eval", "spoilt.npz", "--policy", "run", "--json"},
				{"track", "spoilt.npz", "--policy", "run", "--out", "new/path.csv"},
				{"replay", "spoilt.npz", "trace.json"},
			} {
				clew(t, args...).fails(t, exitError, "spoilt.npz", cause)
				assert.NoDirExists(t, "new")
			}
		})
	}
}

func TestTrainRefusesBadSettings(t *testing.T) {
	inWorkshop(t)
	configs := map[string][]string{
		"[ppo]\nminibatch = 1":                        {"bad.toml", "minibatch is 1"},
		"rules = 'reference'":                         {"rod.npz", "patch_size_vox [32 32 32] is larger than its shape"},
		"network = 'resnet'":                          {"bad.toml", `no network "resnet"`},
		"[default]\npatch_size_vox = [1, 8, 8]":       {"bad.toml", "patch_size_vox [1 8 8] is too small"},
		"[default]\npatch_size_vox = [256, 256, 256]": {"bad.toml", "use a smaller patch"},
	}
	if memory.CheckFits(1<<42) != nil {
		const patch = "[default]\npatch_size_vox = [128, 128, 128]\n[ppo]\n"
		configs[patch+"envs = 1024\nrollout_steps = 16384"] = []string{"bad.toml", "rollout_steps is 1024 × 16384", "GB"}
	}
	for text, phrases := range configs {
		writeText(t, "bad.toml", text)
		clew(t, "train", "rod.npz", "--out", "new", "--config", "bad.toml").fails(t, exitError, phrases...)
	}
	clew(t, "train", "rod.npz", "--out", "new", "--config", "none.toml").fails(t, exitError, "none.toml")
	clew(t, "train", "none.npz", "--out", "new").fails(t, exitError, "none.npz")
	clew(t, "train", "rod.npz", "--out", "new", "--steps", "0").fails(t, exitUsage, "steps is 0")
	clew(t, "train", "rod.npz", "--out", "new", "--rules", "mine").fails(t, exitUsage, `rules is "mine"`)
	assert.NoDirExists(t, "new")

	clew(t, "train", "rod.npz").fails(t, exitUsage, "--out")
	clew(t, "train", "rod.npz", "--out", "run").fails(t, exitError, "run already holds a trained policy")
	clew(t, "train", "rod.npz", "--out", "fine.npz", "--config", "short.toml").fails(t, exitError, "fine.npz")
}

func TestTrainResumesUnderTheRunsOwnSettings(t *testing.T) {
	inWorkshop(t)
	var result map[string]any
	o := clew(t, "train", "rod.npz", "--out", "run", "--resume", "--json")
	o.decode(t, &result)
	assert.Contains(t, o.stderr, "run is already finished")
	assert.Equal(t, []any{16.0, 16.0}, []any{result["steps"], result["resumed_from"]})

	clew(t, "train", "fine.npz", "--out", "run", "--resume", "--seed", "6").fails(t, exitError,
		"seed was 5, and is now 6", "case rod.npz was in the run", "case fine.npz was not in the run")
	clew(t, "train", "rod.npz", "--out", "new", "--checkpoint-every", "-1").fails(t, exitUsage, "checkpoint_every is -1")
	clew(t, "train", "rod.npz", "--out", "new", "--eval-every", "5").fails(t, exitUsage, "--eval")
	clew(t, "train", "rod.npz", "--out", "new", "--eval", "none").fails(t, exitError, "none")
	o = clew(t, "train", "rod.npz", "--out", "new", "--config", "short.toml", "--eval", "rod.npz").ok(t)
	assert.Contains(t, o.stderr, "held-out case rod.npz is also trained on")
}

func TestTrainSizesCasesByTheirHeaders(t *testing.T) {
	if memory.CheckFits(1<<41) == nil {
		t.Skip("this machine's memory is unknown, or enough")
	}
	t.Chdir(t.TempDir())
	// With only an image, reading any of them would be another error.
	writeArrays(t, "0.npz", map[string]npz.Entry{"image": {Shape: []int{400, 400, 400}, Data: make([]bool, 400*400*400)}})
	for i := 1; i < 2000; i++ {
		require.NoError(t, os.Link("0.npz", fmt.Sprint(i, ".npz")))
	}
	clew(t, "train", ".", "--out", "new").fails(t, exitError, "does not fit", "cases 2496.0 GB", "there are 2000 cases")
	assert.NoDirExists(t, "new")
}
