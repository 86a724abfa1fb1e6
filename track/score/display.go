package score

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
)

// A Report holds the metrics of many episodes by name. A notebook shows it as a table.
type Report map[string]Metrics

// A displayColumn is one metric in a table. Its value is nil where an episode has none.
type displayColumn struct {
	heading  string
	decimals int // or yesOrNo
	value    func(m Metrics) *float64
}

// yesOrNo marks a column of yes and no, which are held as 1 and 0.
const yesOrNo = -1

var displayColumns = []displayColumn{
	{"reached goal", yesOrNo, func(m Metrics) *float64 { return new(indicator(m.ReachedGoal)) }},
	{"success", yesOrNo, func(m Metrics) *float64 {
		if !m.Judged() {
			return nil
		}
		return new(indicator(m.Success))
	}},
	{"length, mm", 1, func(m Metrics) *float64 { return &m.LengthMM }},
	{"Dice", 3, func(m Metrics) *float64 { return &m.Dice }},
	{"inside", 3, func(m Metrics) *float64 { return &m.InsideFraction }},
	{"tracked", 3, func(m Metrics) *float64 { return m.TrackedFraction }},
	{"max length, mm", 1, func(m Metrics) *float64 { return m.MaxLengthMM }},
	{"precision", 3, func(m Metrics) *float64 { return m.Precision }},
	{"recall", 3, func(m Metrics) *float64 { return m.Recall }},
	{"curve distance, mm", 1, func(m Metrics) *float64 { return m.CurveDistanceMM }},
}

// HTML returns the metrics as a table of one row.
func (m Metrics) HTML() string { return Report{"": m}.HTML() }

// HTML returns a table with a row for each episode, in order of name, and for several a last row of means.
// A metric that no episode has is left out, and a mean is over the episodes that have it.
func (r Report) HTML() string {
	names := slices.Sorted(maps.Keys(r))
	rows := make([]string, len(names))
	for i, name := range names {
		rows[i] = "<th>" + html.EscapeString(name) + "</th>"
	}
	headings, means := "<th></th>", "<th>mean</th>"
	for _, column := range displayColumns {
		sum, count := 0.0, 0
		for _, name := range names {
			if x := column.value(r[name]); x != nil {
				sum, count = sum+*x, count+1
			}
		}
		if count == 0 {
			continue
		}
		headings += "<th>" + column.heading + "</th>"
		means += "<td>" + column.formatMean(sum, count) + "</td>"
		for i, name := range names {
			rows[i] += "<td>" + column.format(column.value(r[name])) + "</td>"
		}
	}

	// The classes keep Jupyter from typesetting a name with dollar signs as mathematics.
	var table strings.Builder
	fmt.Fprintf(&table, "<table class=\"tex2jax_ignore mathjax_ignore\">\n<thead><tr>%s</tr></thead>\n<tbody>\n", headings)
	for _, row := range rows {
		fmt.Fprintf(&table, "<tr>%s</tr>\n", row)
	}
	table.WriteString("</tbody>\n")
	if len(rows) > 1 {
		fmt.Fprintf(&table, "<tfoot><tr>%s</tr></tfoot>\n", means)
	}
	return table.String() + "</table>\n"
}

func (c displayColumn) format(x *float64) string {
	switch {
	case x == nil:
		return "–"
	case c.decimals != yesOrNo:
		return fmt.Sprintf("%.*f", c.decimals, *x)
	case *x == 0:
		return "no"
	}
	return "yes"
}

func (c displayColumn) formatMean(sum float64, count int) string {
	if c.decimals == yesOrNo {
		return fmt.Sprintf("%.0f of %d", sum, count)
	}
	return c.format(new(sum / float64(count)))
}
