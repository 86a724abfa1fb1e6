package report

import (
	"bufio"
	"context"
	"encoding/csv"
	"html/template"
	"io"
	"slices"
	"strconv"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/track"
)

// A Cohort is the result for each of some subjects, as package cohort gives it.
type Cohort struct {
	Subjects []Subject `json:"subjects"`
	Sure     int       `json:"sure"`
	Doubtful int       `json:"doubtful"`
	Failed   int       `json:"failed"`
}

// A Subject is one row of a cohort. One that failed has only its Name and Error.
type Subject struct {
	Name     string        `json:"name"`
	Method   track.Method  `json:"method,omitempty"`
	Why      string        `json:"why,omitempty"`
	Verdict  track.Verdict `json:"verdict,omitempty"`
	Doubts   []track.Doubt `json:"doubts,omitzero"`
	LengthMM float64       `json:"length_mm,omitempty"`
	track.Measures
	Warnings []string `json:"warnings,omitempty"`
	Error    string   `json:"error,omitempty"`
	// Skipped is set if the result is that of an earlier run.
	Skipped bool `json:"skipped,omitempty"`
}

// Add appends a subject, and counts it.
func (c *Cohort) Add(s Subject) {
	c.Subjects = append(c.Subjects, s)
	*[]*int{&c.Doubtful, &c.Failed, &c.Sure}[s.urgency()]++
}

func (s Subject) urgency() int {
	switch {
	case s.Error != "":
		return 1
	case s.Verdict == track.Sure:
		return 2
	}
	return 0
}

// WriteCSV writes a row for each subject, in their order.
func (c *Cohort) WriteCSV(file string) error {
	rows := [][]string{{
		"name", "method", "verdict", "doubts", "length_mm", "tortuosity", "mean_radius_mm", "median_radius_mm",
		"min_radius_mm", "min_radius_at_mm", "max_radius_mm", "max_radius_at_mm", "error",
	}}
	for _, s := range c.Subjects {
		numbers := []float64{s.LengthMM, s.Tortuosity, s.MeanRadiusMM, s.MedianRadiusMM}
		cells := []string{inert(s.Name), string(s.Method), string(s.Verdict), doubtsCell(s.Doubts)}
		for _, x := range numbers {
			if cells = append(cells, ""); x != 0 {
				cells[len(cells)-1] = strconv.FormatFloat(x, 'f', 3, 64)
			}
		}
		for _, place := range []*track.Place{s.Narrowest, s.Widest} {
			if place == nil {
				cells = append(cells, "", "")
			} else {
				cells = append(cells, strconv.FormatFloat(place.RadiusMM, 'f', 3, 64), strconv.FormatFloat(place.AtMM, 'f', 1, 64))
			}
		}
		rows = append(rows, append(cells, inert(s.Error)))
	}
	return atomicfile.Write(file, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

// Pictures are what a report shows of one path.
type Pictures struct {
	Path        []byte `json:"path"`         // a PNG
	LongSection []byte `json:"long_section"` // a JPEG, or nil for a path of no length
}

// Draw returns the pictures of a figure.
func Draw(ctx context.Context, f track.Figure) Pictures {
	section, _ := f.LongSection(ctx)
	return Pictures{f.PNG(), section}
}

// WriteHTML writes the table and each subject's pictures as one file, with the doubtful first and the sure last. It asks for the
// pictures of one subject at a time.
func (c *Cohort) WriteHTML(ctx context.Context, file string, picturesOf func(name string) (Pictures, error)) error {
	layout, err := template.New("cohort.html").Funcs(template.FuncMap{"pictures": func(name string) ([]template.URL, error) {
		p, err := picturesOf(name)
		if err == nil {
			err = ctx.Err()
		}
		return []template.URL{inline(p.Path), inline(p.LongSection)}, err
	}}).ParseFS(pages, "cohort.html", "parts.html")
	if err != nil {
		return err
	}
	sorted := *c
	sorted.Subjects = slices.SortedStableFunc(slices.Values(c.Subjects), func(a, b Subject) int { return a.urgency() - b.urgency() })
	return atomicfile.Write(file, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		if err := layout.Execute(buffered, sorted); err != nil {
			return err
		}
		return buffered.Flush()
	})
}
