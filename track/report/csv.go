package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/track"
)

// WriteCSV writes a row for each episode of each method, under the keys of the JSON. A missing metric is an empty cell.
func (e *Evaluation) WriteCSV(file string) error {
	rows := [][]string{{"case", "toward", "method", "stop", "points", "reached_goal", "success"}}
	for _, m := range metrics {
		rows[0] = append(rows[0], m.key)
	}
	rows[0] = append(rows[0], "used", "verdict", "doubts")
	names := e.names()
	for r, episode := range e.episodes() {
		success := ""
		if episode.Success != nil {
			success = strconv.FormatBool(*episode.Success)
		}
		cells := []string{
			inert(names[episode.Case]), episode.Toward, string(r.Method), episode.Stop.String(),
			strconv.Itoa(episode.Points), strconv.FormatBool(episode.ReachedGoal), success,
		}
		for _, m := range metrics {
			text := ""
			if x := m.value(episode); x != nil {
				text = strconv.FormatFloat(*x, 'f', -1, 64)
			}
			cells = append(cells, text)
		}
		rows = append(rows, append(cells, string(episode.Used), string(episode.Verdict), doubtsCell(episode.Doubts)))
	}
	return atomicfile.Write(file, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

func doubtsCell(doubts []track.Doubt) string {
	var each []string
	for _, d := range doubts {
		each = append(each, fmt.Sprintf("%s at %.0f mm", d.Reason, d.AtMM))
	}
	return strings.Join(each, ", ")
}

// formula matches where a spreadsheet could take text for a formula. In many locales it begins a new cell after
// a semicolon, so the start of the name is not the only such place.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\pZ\s"]*[-=+@＝＋－＠])`)

// inert puts an apostrophe before what would be a formula.
func inert(name string) string { return formula.ReplaceAllString(name, "$1'$2") }
