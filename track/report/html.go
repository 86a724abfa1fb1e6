package report

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/casename"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// maxPictures keeps a report to a few megabytes.
const maxPictures = 12

//go:embed *.html
var pages embed.FS

// Sources says where a report finds what an Evaluation does not keep.
type Sources struct {
	// Policy is the run folder or file that the policy came from, or empty.
	Policy string
	// ReadCase returns a case by its name, to draw it.
	ReadCase func(name string) (*volume.Case, error)
}

type page struct {
	*Evaluation
	Policy            string
	CaseCount         int
	Summary, Table    table
	Ranking, Progress template.URL
	ProgressLines     int
	Learning          template.URL
	Doubtful          []figure // with no images
	Pictures          []figure
	LeftOut           int
}

type figure struct {
	Method             track.Method
	Episode            *Episode
	Image, LongSection template.URL
	Error              error // why there is no image
}

// Failed reports whether the figure shows a path that is wrong or, with no truth, doubtful.
func (f figure) Failed() bool { return f.Episode.failed() }

// Outcome says what the truth, if any, and the verdict make of the path.
func (f figure) Outcome() string {
	switch {
	case f.Episode.Success == nil:
		return string(f.Episode.Verdict)
	case f.Failed():
		return "failure, " + string(f.Episode.Verdict)
	}
	return "success, " + string(f.Episode.Verdict)
}

// WriteHTML writes the tables, curves and pictures as one file that needs no script and makes no request.
func (e *Evaluation) WriteHTML(ctx context.Context, file string, from Sources) error {
	names := e.names()
	nameOf := func(path string) string { return names[path] }
	layout, err := template.New("report.html").Funcs(template.FuncMap{"percent": percent, "name": nameOf, "withoutFolder": withoutFolder}).ParseFS(pages, "report.html", "parts.html")
	if err != nil {
		return err
	}
	p := page{
		Evaluation: e, Policy: casename.Of(from.Policy), CaseCount: e.Episodes / 2,
		Summary: e.summaryTable(), Table: e.episodeTable(e.measured(), nameOf),
		Ranking: inline(e.rankingChart().PNG()), Progress: inline(e.progressChart().PNG()), ProgressLines: min(e.Episodes, maxProgressLines),
		Learning: learningCurve(from.Policy), Pictures: e.choosePictures(),
	}
	for r, episode := range e.episodes() {
		if len(episode.Doubts) > 0 {
			p.Doubtful = append(p.Doubtful, figure{Method: r.Method, Episode: episode})
		}
	}
	p.LeftOut = len(p.Table.Rows) - len(p.Pictures)
	if err := drawPictures(ctx, p.Pictures, from.ReadCase); err != nil {
		return err
	}
	return atomicfile.Write(file, func(w io.Writer) error { return layout.Execute(w, p) })
}

// choosePictures returns failures before successes. Within each the methods take turns, each with its worst first, so
// that a weak baseline does not crowd out the others. The random method's failures teach nothing, and come last.
func (e *Evaluation) choosePictures() []figure {
	type candidate struct {
		figure
		tier, turn int
	}
	quality := func(e *Episode) float64 { return *cmp.Or(e.TrackedFraction, &e.Dice) }
	var candidates []candidate
	for _, r := range e.Methods {
		var episodes []*Episode
		for i := range r.Cases {
			if i == 0 || !r.Cases[i].retraces(&r.Cases[i-1]) {
				episodes = append(episodes, &r.Cases[i])
			}
		}
		slices.SortStableFunc(episodes, func(a, b *Episode) int { return cmp.Compare(quality(a), quality(b)) })
		var turns [3]int
		for _, episode := range episodes {
			tier := 0
			if r.Method == track.ByRandom {
				tier = 2
			} else if !episode.failed() {
				tier = 1
			}
			candidates = append(candidates, candidate{figure{Method: r.Method, Episode: episode}, tier, turns[tier]})
			turns[tier]++
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.tier-b.tier, a.turn-b.turn) })
	figures := make([]figure, min(len(candidates), maxPictures))
	for i := range figures {
		figures[i] = candidates[i].figure
	}
	return figures
}

// retraces reports whether an episode is the other's curve from its far end, which needs no second picture.
func (e *Episode) retraces(other *Episode) bool {
	back := slices.Clone(other.path.Points)
	slices.Reverse(back)
	return e.path.Reversed && slices.Equal(e.path.Points, back)
}

// drawPictures reads each case once, and holds one at a time. A case that has gone costs only its pictures.
func drawPictures(ctx context.Context, figures []figure, read func(string) (*volume.Case, error)) error {
	for i, first := range figures {
		if first.Image != "" || first.Error != nil {
			continue
		}
		c, failure := read(first.Episode.Case)
		for k := i; k < len(figures); k++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if f := &figures[k]; f.Episode.Case == first.Episode.Case {
				if f.Error = failure; failure == nil {
					profile, _ := track.Measure(ctx, c, f.Episode.path) // a path with none is drawn without
					drawn := Draw(ctx, track.Figure{Case: c, Path: f.Episode.path, Profile: profile})
					f.Image, f.LongSection = inline(drawn.Path), inline(drawn.LongSection)
				}
			}
		}
	}
	return nil
}

// learningCurve returns a run folder's learning curve, or nothing if it has none that is a PNG of sensible size.
func learningCurve(run string) template.URL {
	const maxBytes = 8 << 20
	file := filepath.Join(run, "learning-curve.png")
	if info, err := os.Stat(file); run == "" || err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	data, err := os.ReadFile(file)
	if err == nil {
		_, err = png.DecodeConfig(bytes.NewReader(data))
	}
	if err != nil {
		return ""
	}
	return inline(data)
}

// inline takes a PNG or a JPEG, or nothing.
func inline(encoded []byte) template.URL {
	if len(encoded) == 0 {
		return ""
	}
	kind := "png"
	if encoded[0] == 0xff {
		kind = "jpeg"
	}
	return template.URL(fmt.Sprintf("data:image/%s;base64,%s", kind, base64.StdEncoding.EncodeToString(encoded)))
}
