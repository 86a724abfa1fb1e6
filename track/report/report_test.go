package report

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// scored returns an evaluation of one episode for each name. The policy tracks i/10 of case i, and succeeds from
// half on. The geodesic always succeeds.
func scored(names ...string) *Evaluation {
	e := New(track.Tracker{Method: track.ByPolicy}, track.Tracker{Method: track.ByGeodesic})
	for i, name := range names {
		for k, tracked := range []float64{float64(i) / 10, 1} {
			m := score.Metrics{Success: tracked >= 0.5, LengthMM: float64(10 * i), TrackedFraction: &tracked}
			e.Methods[k].add(&volume.Case{Name: name}, track.Path{Stop: env.Goal, Metrics: m, Method: e.Methods[k].Method, Verdict: track.Doubtful,
				Doubts: []track.Doubt{{Reason: track.Ring, AtMM: 7, Message: "it is a ring"}}})
		}
	}
	return e
}

func TestMeansAreOverTheEpisodesThatHaveTheMetric(t *testing.T) {
	e := scored("a", "b", "c")
	e.add(&volume.Case{}, track.Path{Metrics: score.Metrics{LengthMM: 50, Dice: 0.8}, Verdict: track.Sure})
	assert.InDeltaMapValues(t, map[string]float64{"length_mm": 20, "dice": 0.2, "inside_fraction": 0, "tracked_fraction": 0.1}, e.Means, 1e-12)
	assert.Equal(t, &Judgement{Judged: 3}, e.Judgement, "an episode with no truth is neither a success nor a failure")
	assert.Equal(t, 1, e.Sure)
}

func TestNamesStayTextInCSVAndOnATerminal(t *testing.T) {
	file := filepath.Join(t.TempDir(), "table.csv")
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "-a": "'-a", "@a": "'@a", " =a": "' =a", "a;=1": "a;'=1", "a\n=1": "a\n'=1",
		`a,"b"`: `a,"b"`, "case-1=2.npz": "case-1=2.npz",
	} {
		require.NoError(t, scored(name).WriteCSV(file))
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 3)
		assert.Equal(t, []string{want, "end", "geodesic", "goal", "0", "false", "true", "0", "0", "0", "1", "", "", "", "", "geodesic", "doubtful", "ring at 7 mm"}, rows[2])
	}
	var out strings.Builder
	scored("a\tb\x1b[2J").Print(&out)
	assert.Contains(t, out.String(), `"a\tb\x1b[2J"`)
}

func TestPicturesAreBoundedWithFailuresFirst(t *testing.T) {
	var got []string
	for _, f := range scored(strings.Split("abcdefghij", "")...).choosePictures() {
		got = append(got, fmt.Sprint(f.Method[:1], f.Episode.Case))
	}
	assert.Equal(t, strings.Fields("pa pb pc pd pe pf ga pg gb ph gc pi"), got)
}

func TestRankingIsAStaircaseFromBestToWorst(t *testing.T) {
	groups := scored("a", "b").rankingChart().Groups
	assert.Equal(t, [][][2]float64{{{0, 10}, {50, 10}, {50, 0}, {100, 0}}}, groups[0].Lines)
	assert.Equal(t, []int{0, 3, 6}, spread([]int{0, 1, 2, 3, 4, 5, 6}, 3))
}

func TestHTMLHoldsNamesAsTextAndNeedsNothingElse(t *testing.T) {
	const hostile = `"><script>x<img src=y>'{{.}}`
	e, file, reads := scored(hostile, "b", "c", "d", "e", "f", "g"), filepath.Join(t.TempDir(), "report.html"), 0
	e.Skip(hostile, errors.New(hostile))
	require.NoError(t, e.WriteHTML(t.Context(), file, Sources{Policy: hostile, ReadCase: func(name string) (*volume.Case, error) {
		reads++
		return nil, errors.New(name + " is gone")
	}}))
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	text := string(data)
	assert.Equal(t, 7, reads)
	assert.NotContains(t, text, "<script")
	assert.Contains(t, text, "&#34;&gt;&lt;script&gt;x&lt;img src=y&gt;")
	assert.Contains(t, text, "Left out: 2 of the 14 episodes")
	assert.Contains(t, text, "No picture: b is gone")
	assert.Equal(t, 12+14, strings.Count(text, "<li>At 7 mm, [0.0 0.0 0.0]: it is a ring</li>"), "under each picture, and in the list of all")
	assert.Equal(t, 2, strings.Count(text, "<img"))
	for _, link := range regexp.MustCompile(`(?:src|href)="(.{5})`).FindAllStringSubmatch(text, -1) {
		assert.Equal(t, "data:", link[1])
	}
}
