package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

type evalResult struct {
	Method      string
	SuccessRate float64 `json:"success_rate"`
	Means       map[string]float64
	Cases       []map[string]any
	Methods     []evalResult
	Skipped     []map[string]string
}

func TestEvalScoresBothEndsOfEachCase(t *testing.T) {
	inWorkshop(t)
	writeClimber(t)
	var result struct {
		SuccessRate *float64 `json:"success_rate"`
		Cases       []map[string]any
	}
	o := clew(t, "eval", ".", "--policy", "climber.safetensors", "--json")
	o.decode(t, &result)
	assert.Contains(t, o.stderr, "warning: case fine.npz")
	assert.NotContains(t, o.stderr, "rod.npz")
	assert.Nil(t, result.SuccessRate, "no case has a centreline")
	require.Len(t, result.Cases, 4)
	assert.Subset(t, result.Cases[2], map[string]any{"case": "rod.npz", "toward": "end", "reached_goal": true, "inside_fraction": 1.0})
	assert.Subset(t, result.Cases[3], map[string]any{"case": "rod.npz", "toward": "start", "verdict": "doubtful", "stop": "left_volume"})
	assert.NotContains(t, result.Cases[2], "success")
	assert.NotContains(t, result.Cases[2], "tracked_fraction", "the case has no centreline")

	assert.Contains(t, clew(t, "eval", "rod.npz", "--policy", "climber.safetensors").ok(t).stdout, "of 2 episodes; no true centreline judged them")
}

func TestEvalShowsMethodsSideBySide(t *testing.T) {
	inWorkshop(t)
	writeClimber(t)
	c, err := volume.ReadCase("rod.npz")
	require.NoError(t, err)
	c.Centerline = []volume.Point{c.Start.Point(), c.End.Point()}
	require.NoError(t, volume.WriteCase("rod.npz", c))
	var result evalResult
	clew(t, "eval", "rod.npz", "--policy", "climber.safetensors", "--method", "policy,geodesic", "--method", "random,policy", "--json").decode(t, &result)
	require.Len(t, result.Methods, 3)
	assert.Equal(t, 0.5, result.SuccessRate)
	assert.Equal(t, result.Cases, result.Methods[0].Cases)
	geodesic := result.Methods[1]
	assert.Equal(t, "geodesic", geodesic.Method)
	assert.Equal(t, 1.0, geodesic.SuccessRate)
	assert.InDelta(t, 20, geodesic.Means["length_mm"], 1e-9)
	assert.Len(t, result.Methods[2].Cases, 2)
}

func TestEvalKeepsTheResultsBesideABadCase(t *testing.T) {
	inWorkshop(t)
	writeText(t, "bad.npz", "no case")
	o := clew(t, "eval", "bad.npz", "rod.npz", "--policy", "run", "--csv", "out/table.csv", "--report", "out/report.html", "--json")
	assert.Equal(t, exitError, o.status)
	assert.Contains(t, o.stderr, "skipped 1 of 2 cases")
	var result evalResult
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &result))
	assert.Len(t, result.Cases, 2)
	require.Len(t, result.Skipped, 1)
	assert.Equal(t, "bad.npz", result.Skipped[0]["case"])

	table, err := os.ReadFile("out/table.csv")
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(table), "\n"))
	page, err := os.ReadFile("out/report.html")
	require.NoError(t, err)
	assert.Contains(t, string(page), "bad.npz")
	assert.Equal(t, 5, strings.Count(string(page), `<img src="data:image/png`), "two charts, the learning curve and two paths")

	writeText(t, "worse.npz", "")
	clew(t, "eval", "bad.npz", "worse.npz", "--method", "geodesic", "--csv", "none.csv").fails(t, exitError, "bad.npz", "worse.npz")
	assert.NoFileExists(t, "none.csv")
}

func TestMethodsAndOutputsAreCheckedBeforeAnyCaseIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "file", "")
	require.NoError(t, os.Mkdir("folder.gif", 0o777))
	eval, track := "eval absent.npz --method geodesic ", "track absent.npz --method geodesic --out new/path.csv "
	for _, bad := range []struct {
		line   string
		status int
		phrase string
	}{
		{eval + "--method astar", exitUsage, `no method "astar"`},
		{eval + "--csv case.npz", exitUsage, ".csv"},
		{eval + "--report=", exitUsage, ".html"},
		{eval + "--report file/deep/report.html", exitError, "cannot write file/deep/report.html"},
		{"eval absent.npz --method=", exitUsage, "--method is empty"},
		{track + "--method random", exitUsage, "one method"},
		{track + "--picture path.jpg", exitUsage, ".png"},
		{track + "--gif folder.gif", exitError, "it is a folder"},
	} {
		clew(t, strings.Fields(bad.line)...).fails(t, bad.status, bad.phrase)
	}
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}

func TestJSONListsTheInputsThatFailedThoughAllDid(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "a.npz", "no case")
	writeText(t, "b.npz", "no case")
	// The failure of the only input is a plain error.
	clew(t, strings.Fields("prepare --ct a.npz --seg b.npz --out cases --json")...).fails(t, exitError, ".npz")
	for _, c := range []struct {
		line, key string
		failed    int
	}{
		{"eval a.npz b.npz --method geodesic", "skipped", 2},
		{"prepare one two --out cases", "failures", 2},
	} {
		clew(t, strings.Fields(c.line)...).fails(t, exitError)
		o := clew(t, strings.Fields(c.line+" --json")...)
		assert.Equal(t, exitError, o.status, c.line)
		assert.NotContains(t, o.stdout, "null", c.line)
		var result map[string]any
		require.NoError(t, json.Unmarshal([]byte(o.stdout), &result), c.line)
		assert.Equal(t, []any{}, result["cases"], c.line)
		require.Len(t, result[c.key], c.failed, c.line)
		for _, failure := range result[c.key].([]any) {
			assert.Equal(t, 1, strings.Count(o.stderr, failure.(map[string]any)["error"].(string)), o.stderr)
		}
	}
}
