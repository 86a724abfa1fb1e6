package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/report"
	"github.com/clew/clew/volume"
)

// addSubject puts a rod of some radius in a folder.
func addSubject(t *testing.T, dir string, radiusMM float64) {
	made, _, _ := rodSubject(t, "any", radiusMM)
	require.NoError(t, os.RemoveAll(dir))
	require.NoError(t, os.CopyFS(dir, os.DirFS(made)))
}

// cohortOf runs a cohort that may have failures, and returns its subjects by name.
func cohortOf(t *testing.T, text string) map[string]report.Subject {
	t.Helper()
	var result report.Cohort
	o := line(t, text+" --json")
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &result), o.stderr)
	require.Equal(t, min(result.Failed, 1), o.status, o.stderr)
	subjects := map[string]report.Subject{}
	for _, s := range result.Subjects {
		subjects[s.Name] = s
	}
	return subjects
}

func TestACohortGoesOnPastABadSubjectAndSkipsWhatIsDone(t *testing.T) {
	t.Chdir(t.TempDir())
	const odd, run = "=1+1&'b'", "track ward-7 --out ward-7/results"
	addSubject(t, "ward-7/a", 7)
	addSubject(t, "ward-7/"+odd, 5)
	addSubject(t, "ward-7/broken", 5)
	writeText(t, "ward-7/broken/ct.nii", "no scan")
	writeText(t, "ward-7/notes.txt", "no subject")
	line(t, "prepare ward-7/a --start -10,-10,20 --end -10,-10,30 --out ward-7/short.npz").ok(t)

	first := cohortOf(t, run)
	require.Len(t, first, 4)
	assert.Contains(t, first["broken"].Error, "broken/ct.nii")
	rows := readRows(t, "ward-7/results/summary.csv")
	var got []string
	for _, row := range rows {
		got = append(got, strings.Join([]string{row["name"], row["method"], row["verdict"]}, "|"))
	}
	assert.Equal(t, []string{"'" + odd + "|geodesic|sure", "a|geodesic|sure", "broken||", "short|geodesic|doubtful"}, got)
	assert.Contains(t, rows[3]["doubts"], "too_short at 5 mm")
	assert.InDelta(t, 6.8, numberIn(t, rows[1]["mean_radius_mm"]), 0.2)
	assert.InDelta(t, 10, numberIn(t, rows[3]["length_mm"]), 0.1)
	assert.Equal(t, first["broken"].Error, rows[2]["error"])

	files := treeOf(t, "ward-7/results")
	for _, name := range []string{"a.mrk.json", "profiles/a.csv", "short.doubts.mrk.json"} {
		assert.Contains(t, files, "ward-7/results/"+name)
	}
	page := files["ward-7/results/report.html"]
	assert.Regexp(t, `(?s)>short<.*>broken<.*>=1&#43;1&amp;&#39;b&#39;<.*>a<.*<h2>short:`, page)
	assert.Equal(t, 3, strings.Count(page, "data:image/jpeg"))
	assert.NotContains(t, page+files["ward-7/results/summary.csv"], "ward-7", "a folder's name may be a patient's")

	changesNothing(t, func() {
		for name, s := range cohortOf(t, run) {
			assert.Equal(t, name != "broken", s.Skipped, name)
		}
	})

	addSubject(t, "ward-7/broken", 5)
	addSubject(t, "ward-7/a", 4)
	require.NoError(t, os.Remove("ward-7/results/short.mrk.json"))
	again := cohortOf(t, run)
	assert.InDelta(t, 4, again["a"].MeanRadiusMM, 0.3, "its mask has been corrected")
	for name, s := range again {
		assert.Equal(t, name == odd, s.Skipped, name)
		assert.Empty(t, s.Error)
	}
	assert.False(t, cohortOf(t, run+" --method search")[odd].Skipped)
}

func TestACohortTakesCorrectionsAndKeepsTheUsersWork(t *testing.T) {
	t.Chdir(t.TempDir())
	const run = "track subjects --out results"
	for _, name := range []string{"a", "b", "c"} {
		addSubject(t, "subjects/"+name, 7)
	}
	cohortOf(t, run)
	saveInSlicer(t, "results/a.start.mrk.json", "Fiducial", volume.World{-10, -10, 10})
	writeText(t, "results/a.end.csv", "-10,-10,40\n")
	saveInSlicer(t, "results/a.via.mrk.json", "Fiducial", volume.World{-7, -10, 25})
	saveInSlicer(t, "results/b.mrk.json", "Curve", volume.World{-10, -10, 5}, volume.World{-10, -10, 42})
	edited := treeOf(t, "results")["results/b.mrk.json"]

	got := cohortOf(t, run)
	assert.InDelta(t, 31, got["a"].LengthMM, 0.5)
	assert.InDelta(t, 37, got["b"].LengthMM, 1e-6)
	assert.EqualValues(t, "given", got["b"].Method)
	assert.True(t, got["c"].Skipped)
	assert.True(t, cohortOf(t, run)["b"].Skipped)
	assert.Equal(t, edited, treeOf(t, "results")["results/b.mrk.json"])

	addSubject(t, "others/c", 5)
	assert.Contains(t, cohortOf(t, "track others --out results")["c"].Error, "another subject of this name")
	changesNothing(t, func() {
		line(t, "track subjects others --out results").fails(t, exitError, "would share the file c.mrk.json")
	})

	writeText(t, "results/summary.csv", "name,my notes\n")
	changesNothing(t, func() { line(t, run).fails(t, exitError, "summary.csv", "your own work") })
	assert.EqualValues(t, "geodesic", cohortOf(t, run+" --force")["b"].Method)

	line(t, run+" --via results/a.via.mrk.json").fails(t, exitUsage, "NAME.via.mrk.json")
	line(t, "track subjects --out one.csv").fails(t, exitUsage, "a folder as --out")
	line(t, "track gone subjects --out results").fails(t, exitError, "gone")
}
