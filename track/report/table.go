package report

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// A metric is a column of numbers. Its value is nil where an episode has none.
type metric struct {
	key, heading string
	format       func(float64) string
	value        func(*Episode) *float64
}

func percent(x float64) string { return fmt.Sprintf("%.1f%%", 100*x) }

func decimals(n int) func(float64) string {
	return func(x float64) string { return strconv.FormatFloat(x, 'f', n, 64) }
}

var metrics = []metric{
	{"length_mm", "length mm", decimals(0), func(e *Episode) *float64 { return &e.LengthMM }},
	{"inside_fraction", "inside", percent, func(e *Episode) *float64 { return &e.InsideFraction }},
	{"dice", "Dice", decimals(2), func(e *Episode) *float64 { return &e.Dice }},
	{"tracked_fraction", "tracked", percent, trackedFraction},
	{"max_length_mm", "max length mm", decimals(0), func(e *Episode) *float64 { return e.MaxLengthMM }},
	{"precision", "precision", percent, func(e *Episode) *float64 { return e.Precision }},
	{"recall", "recall", percent, func(e *Episode) *float64 { return e.Recall }},
	{"curve_distance_mm", "distance mm", decimals(1), func(e *Episode) *float64 { return e.CurveDistanceMM }},
}

func trackedFraction(e *Episode) *float64 { return e.TrackedFraction }

// A table is text for people to read. Its first columns hold words, and the rest numbers.
type table struct {
	Words    int
	Headings []string
	Rows     []row
}

type row struct {
	Failed bool
	Cells  []string
}

// measured returns the metrics that some episode has.
func (e *Evaluation) measured() []metric {
	return slices.DeleteFunc(slices.Clone(metrics), func(m metric) bool {
		_, found := e.Means[m.key]
		return !found
	})
}

// episodes yields the methods' attempts at each episode next to each other.
func (e *Evaluation) episodes() iter.Seq2[*Result, *Episode] {
	return func(yield func(*Result, *Episode) bool) {
		for i := range e.Cases {
			for _, r := range e.Methods {
				if !yield(r, &r.Cases[i]) {
					return
				}
			}
		}
	}
}

func (e *Evaluation) summaryTable() table {
	t, columns := table{Words: 1, Headings: []string{"method", "success", "sure"}}, e.measured()
	for _, m := range columns {
		t.Headings = append(t.Headings, m.heading)
	}
	for _, r := range e.Methods {
		cells := []string{string(r.Method), "-", fmt.Sprintf("%d of %d", r.Sure, r.Episodes)}
		if r.Judgement != nil {
			cells[1] = fmt.Sprintf("%d of %d", r.Successes, r.Judged)
		}
		for _, m := range columns {
			cells = append(cells, m.format(r.Means[m.key]))
		}
		t.Rows = append(t.Rows, row{Cells: cells})
	}
	return t
}

func (e *Evaluation) episodeTable(columns []metric, nameOf func(path string) string) table {
	t := table{Words: 6, Headings: []string{"case", "toward", "method", "success", "verdict", "stop"}}
	for _, m := range columns {
		t.Headings = append(t.Headings, m.heading)
	}
	for r, episode := range e.episodes() {
		success := "-"
		if episode.Success != nil {
			success = map[bool]string{true: "yes", false: "no"}[*episode.Success]
		}
		cells := []string{printable(nameOf(episode.Case)), episode.Toward, string(r.Method), success, string(episode.Verdict), episode.Stop.String()}
		for _, m := range columns {
			text := "-"
			if x := m.value(episode); x != nil {
				text = m.format(*x)
			}
			cells = append(cells, text)
		}
		t.Rows = append(t.Rows, row{episode.failed(), cells})
	}
	return t
}

// printable quotes a name whose tabs, line breaks or escape codes would break a table or act on a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }) {
		return strconv.QuoteToGraphic(name)
	}
	return name
}

// Print writes a table of the episodes, one of the methods' means, and the totals.
func (e *Evaluation) Print(w io.Writer) {
	columns := e.measured()
	const fitOnATerminal = 4
	for _, t := range []table{e.episodeTable(columns[:min(len(columns), fitOnATerminal)], func(path string) string { return path }), e.summaryTable()} {
		aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(aligned, strings.Join(t.Headings, "\t"))
		for _, r := range t.Rows {
			fmt.Fprintln(aligned, strings.Join(r.Cells, "\t"))
		}
		aligned.Flush()
		fmt.Fprintln(w)
	}
	e.PrintTotals(w)
}

// PrintTotals writes a sentence for each method.
func (e *Evaluation) PrintTotals(w io.Writer) {
	for _, r := range e.Methods {
		if len(e.Methods) > 1 {
			fmt.Fprintf(w, "%s: ", r.Method)
		}
		if r.Judgement == nil {
			fmt.Fprintf(w, "Sure of %d of %d episodes; no true centreline judged them\n", r.Sure, r.Episodes)
		} else {
			fmt.Fprintf(w, "Tracked %d of %d episodes without an error (%.0f%%)\n", r.Successes, r.Judged, 100*r.SuccessRate)
		}
	}
}
