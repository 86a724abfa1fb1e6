package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func TestEvalScoresAFolderOfPathsByName(t *testing.T) {
	inWorkshop(t)
	c, err := volume.ReadCase("rod.npz")
	require.NoError(t, err)
	c.Centerline = []volume.Point{c.Start.Point(), c.End.Point()}
	for _, dir := range []string{"set", "secret"} {
		require.NoError(t, os.Mkdir(dir, 0o777))
	}
	for _, name := range strings.Fields("a b.1 broken lost lps twice") {
		require.NoError(t, volume.WriteCase("set/"+name+".npz", c))
	}
	start, end := c.Affine.ToWorld(c.Start.Point()), c.Affine.ToWorld(c.End.Point())
	for name, path := range map[string][]volume.World{
		"a.csv": {start, end}, "b.1.mrk.json": {end, start}, "twice.vtk": {start, end}, "twice.tck": {start, end}, "stray.vtp": {start, end},
		"lps.csv": {{-start[0], -start[1], start[2]}, {-end[0], -end[1], end[2]}}, "a.csv.doubts.mrk.json": {start},
	} {
		require.NoError(t, pathfile.Write("secret/"+name, [][]volume.World{path}))
	}
	writeText(t, "secret/broken.tck", "no path")

	o := clew(t, strings.Fields("eval set --paths secret --method geodesic --json --csv table.csv --report report.html")...)
	assert.Equal(t, exitError, o.status)
	assert.Contains(t, o.stderr, "no case of their name: 1, such as stray.vtp")
	var result evalResult
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &result))
	require.Len(t, result.Methods, 2, o.stderr)
	assert.Equal(t, "given", result.Method)
	assert.Equal(t, 1.0, result.SuccessRate)
	assert.Len(t, result.Cases, 4)
	assert.InDeltaMapValues(t, result.Methods[1].Means, result.Means, 1e-3)
	require.Len(t, result.Skipped, 4)
	for i, want := range []string{"broken.tck", "add lost.csv", "lps.csv: the path fits the mask only with x and y negated", "twice.tck and twice.vtk"} {
		assert.Contains(t, result.Skipped[i]["error"], want)
	}
	for file, want := range map[string]string{"table.csv": "b.1.npz,start,given,goal,2,true,true,", "report.html": "given, success, sure"} {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Contains(t, string(text), want)
		assert.NotContains(t, string(text), "secret")
	}

	clew(t, strings.Fields("eval set/a.npz --paths secret --json")...).decode(t, &result)
	assert.Len(t, result.Methods, 1)
	clew(t, strings.Fields("eval set/a.npz --paths secret --csv secret/a.csv")...).fails(t, exitError, "a.csv", "input")
	clew(t, strings.Fields("eval set/a.npz --paths set")...).fails(t, exitError, "set holds no path files")
	require.NoError(t, volume.WriteCase("a.npz", c))
	clew(t, strings.Fields("eval a.npz set/a.npz --paths secret")...).fails(t, exitError, "have one name")
}
