package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// line runs a command line that has no spaces within its arguments.
func line(t *testing.T, text string) outcome {
	t.Helper()
	return clew(t, strings.Fields(text)...)
}

// treeOf returns the contents of every file below a folder, hidden ones too.
func treeOf(t *testing.T, dir string) map[string]string {
	tree := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(path)
			tree[filepath.ToSlash(path)] = string(data)
		}
		return err
	}))
	return tree
}

// changesNothing requires that what is done leaves the current folder as it was.
func changesNothing(t *testing.T, do func()) {
	t.Helper()
	before := treeOf(t, ".")
	do()
	after := treeOf(t, ".")
	for path, content := range after {
		was, existed := before[path]
		require.True(t, existed && was == content, "%s has been written", path)
	}
	require.Len(t, after, len(before))
}

// refused requires that a command line fails, names --force, and changes no file.
func refused(t *testing.T, text string, phrases ...string) {
	t.Helper()
	changesNothing(t, func() { line(t, text).fails(t, exitError, append(phrases, "--force")...) })
}

func TestNoCommandReplacesItsInput(t *testing.T) {
	inWorkshop(t)
	dir, _, _ := rodSubject(t, "a", 7)
	line(t, "prepare --out like.npz "+dir).ok(t)
	writeText(t, "seeds.csv", "1,2,3\n")
	require.NoError(t, os.Link("seeds.csv", "linked.csv"))
	for _, text := range []string{
		"track rod.npz --seeds seeds.csv --out ./seeds.csv", "track rod.npz --seeds seeds.csv --out linked.csv",
		"tracts --sh a.nii --stop b.nii --threshold 1 --seed-mask b.nii --sphere seeds.csv --out seeds.csv",
		"prepare --like like.npz --out like.npz " + dir,
		"eval rod.npz --policy run --csv run/metrics.csv", "track rod.npz --policy run --out p.csv --picture run/learning-curve.png",
		"explain update --config short.toml --svg short.toml", "explain update . --svg rod.npz",
	} {
		refused(t, text, "is an input")
	}
	line(t, "prepare --like like.npz --out like.npz --force "+dir).ok(t)
}

func TestACurveThatSlicerHasSavedIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	const track = "track rod.npz --out rod.mrk.json"
	writeText(t, "rod.mrk.json", "anything else")
	line(t, track).ok(t)
	line(t, track).ok(t)

	var curve any
	require.NoError(t, json.Unmarshal([]byte(treeOf(t, ".")["rod.mrk.json"]), &curve))
	saved, err := json.MarshalIndent(curve, "", "    ")
	require.NoError(t, err)
	writeText(t, "rod.mrk.json", string(saved))
	refused(t, track, "saved by another program")
	refused(t, "track rod.npz --out other.csv --raw-steps rod.mrk.json")
	line(t, track+" --force").ok(t)
	line(t, track).ok(t)

	writeText(t, "truth.csv", "x,y,z,remark\n1,2,3,typed\n")
	refused(t, "track rod.npz --out truth.csv", "your own work")
	for range 2 {
		line(t, "track rod.npz --out rod.csv").ok(t)
		line(t, "eval rod.npz --method geodesic --csv scores.csv").ok(t)
	}
	require.NoError(t, os.Chmod("rod.csv", 0o444))
	refused(t, "track rod.npz --out rod.csv", "read-only")
}

func TestTrainKeepsTheUsersFiles(t *testing.T) {
	inWorkshop(t)
	const train = "train rod.npz --config short.toml --out "
	for name, text := range map[string]string{"config.toml": "title = 'mine'\n", "metrics.csv": "steps,loss\n1,2\n", "learning-curve.png": "mine"} {
		dir := "with-" + name
		require.NoError(t, os.Mkdir(dir, 0o777))
		writeText(t, filepath.Join(dir, name), text)
		refused(t, train+dir, name)
		refused(t, train+dir+" --resume-or-start", name)
		changesNothing(t, func() { line(t, train+dir+" --resume").fails(t, exitError, "holds no run to resume") })
		line(t, train+dir+" --force").ok(t)
		line(t, "train rod.npz --resume --out "+dir).ok(t)
	}

	require.NoError(t, os.Mkdir("own", 0o777))
	settings := "# why these\n" + treeOf(t, ".")["short.toml"]
	writeText(t, "own/config.toml", settings)
	refused(t, "train rod.npz --config own/config.toml --steps 32 --out own", "other settings")
	line(t, "train rod.npz --config own/config.toml --out own").ok(t)
	assert.Equal(t, settings, treeOf(t, "own")["own/config.toml"])
	assert.Equal(t, treeOf(t, "run")["run/policy.safetensors"], treeOf(t, "own")["own/policy.safetensors"])
}

func TestResumeNeedsARun(t *testing.T) {
	inWorkshop(t)
	const train = "train rod.npz --config short.toml --out rnu "
	line(t, train+"--resume").fails(t, exitError, "rnu holds no run", "--resume-or-start")
	assert.NoDirExists(t, "rnu")
	line(t, train+"--resume --force").fails(t, exitUsage, "--force")
	assert.Contains(t, line(t, train+"--resume-or-start").ok(t).stdout, "Trained for 16 steps")
	assert.Contains(t, line(t, train+"--resume-or-start").ok(t).stdout, "had finished")

	require.NoError(t, errors.Join(os.Remove("rnu/checkpoint.clew"), os.Remove("rnu/checkpoint.previous.clew")))
	line(t, "train fine.npz --out rnu --resume-or-start").fails(t, exitError, "case fine.npz was not in the run")
	line(t, train+"--resume").ok(t)
}

func TestExportLeavesNothingStaleAndKeepsEdits(t *testing.T) {
	inWorkshop(t)
	line(t, "track rod.npz --out rod.csv").ok(t)
	line(t, "export rod.npz --path rod.csv --out view").ok(t)
	refused(t, "export fine.npz --out view", "other inputs")
	line(t, "export rod.npz --out view").ok(t)
	assert.Len(t, treeOf(t, "view"), 5)

	line(t, "export rod.npz --path rod.csv --out view").ok(t)
	line(t, "export fine.npz --out view --force").ok(t)
	assert.NoFileExists(t, "view/path.nii.gz")

	for _, name := range []string{"view/seg.nii.gz", "view/path.nii.gz"} {
		writeText(t, name, "drawn in a viewer")
		refused(t, "export fine.npz --out view", name)
		require.NoError(t, os.Remove(name))
	}
}

func TestPhantomsOfAnotherSetAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	const phantom = "phantom --size 32 --out set --count "
	line(t, phantom+"1").ok(t)
	line(t, phantom+"2").ok(t)
	refused(t, phantom+"2 --seed 1", "other inputs")
	line(t, phantom+"1 --seed 1 --force").ok(t)
}

func TestNoFileNamesAFolder(t *testing.T) {
	inWorkshop(t)
	for i, name := range []string{"rod.npz", "fine.npz", "short.toml"} {
		dir := filepath.Join("ward", strings.Repeat("private", i+1))
		require.NoError(t, os.MkdirAll(dir, 0o777))
		writeText(t, filepath.Join(dir, "ct.npz"), treeOf(t, ".")[name])
	}
	ward, err := filepath.Abs("ward")
	require.NoError(t, err)
	clew(t, "train", ward+"/private", "--eval", ward+"/privateprivate", "--config", "short.toml", "--out", "ward/private/run").ok(t)
	o := clew(t, "eval", ward+"/*/ct.npz", "--policy", ward+"/private/run", "--csv", "out/all.csv", "--report", "out/all.html")
	require.Contains(t, o.stderr, "skipped 1 of 3")

	for _, dir := range []string{"ward/private/run", "out"} {
		for path, content := range treeOf(t, dir) {
			assert.False(t, strings.Contains(content, "private") || strings.Contains(content, "/ward"), path)
		}
	}
	out := treeOf(t, "out")
	assert.Contains(t, out["out/all.csv"], "\nct.npz,end")
	assert.Contains(t, out["out/all.csv"], "\nct.npz (2),end")
	assert.Contains(t, out["out/all.html"], "ct.npz (3)</b>: case ct.npz:")

	line(t, "track ward/private/ct.npz --out p.csv --picture far.png").ok(t)
	t.Chdir("ward/private")
	line(t, "track ct.npz --out p.csv --picture near.png").ok(t)
	assert.True(t, treeOf(t, "../..")["../../far.png"] == treeOf(t, ".")["near.png"], "a picture's title")
}
