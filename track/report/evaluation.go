package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// A Source gives the paths that are scored. It is a track.Tracker, a [Folder] of another program's paths, or your own.
type Source interface {
	// Name returns what the tables call it.
	Name() track.Method
	// Evaluate returns two paths: the one from the case's Start, and the one from its End.
	Evaluate(context.Context, *volume.Case) ([]track.Path, error)
}

// An Evaluation holds what one or more methods did on the same cases.
type Evaluation struct {
	// Result is the first method's, whose keys are at the top level of the JSON.
	*Result
	Methods []*Result `json:"methods"`
	Skipped []Skipped `json:"skipped"`
}

// A Result is one method's episodes.
type Result struct {
	Method track.Method `json:"method"`
	// Judgement is nil unless some episode had a true centreline.
	*Judgement
	Episodes int `json:"episodes"`
	Sure     int `json:"sure"` // episodes with that verdict
	// Means are by the metrics' keys, each over the episodes that have it.
	Means map[string]float64 `json:"means"`
	Cases []Episode          `json:"cases"`

	source Source
}

// A Judgement is what true centrelines say of a method.
type Judgement struct {
	SuccessRate float64 `json:"success_rate"`
	Successes   int     `json:"successes"`
	Judged      int     `json:"judged"` // the episodes that had one
}

// Skipped is a case that no method was scored on.
type Skipped struct {
	Case  string `json:"case"`
	Error string `json:"error"`
}

// An Episode is one path's row in a table.
type Episode struct {
	Case    string        `json:"case"`
	Toward  string        `json:"toward"`
	Stop    env.Cause     `json:"stop"`
	Points  int           `json:"points"`
	Used    track.Method  `json:"used"` // the method, or what auto chose
	Verdict track.Verdict `json:"verdict"`
	Doubts  []track.Doubt `json:"doubts"`
	Success *bool         `json:"success,omitempty"` // nil unless a true centreline judged it
	measures

	path     track.Path
	progress []score.Milestone
}

// measures has the fields of the metrics, and not their MarshalJSON, which would stand for the whole episode's.
type measures score.Metrics

// failed reports whether the truth, or else the verdict, speaks against the episode.
func (e *Episode) failed() bool {
	if e.Success != nil {
		return !*e.Success
	}
	return e.Verdict != track.Sure
}

// NewEpisode describes a path through a case.
func NewEpisode(c *volume.Case, p track.Path) Episode {
	e := Episode{Case: c.Name, Toward: "end", Stop: p.Stop, Points: len(p.Points), measures: measures(p.Metrics), path: p}
	e.Used, e.Verdict, e.Doubts = p.Method, p.Verdict, append([]track.Doubt{}, p.Doubts...)
	if p.Metrics.Judged() {
		e.Success = &p.Metrics.Success
	}
	if p.Reversed {
		e.Toward = "start"
	}
	e.progress = score.Progress(c, score.Episode{Path: p.Points, Reversed: p.Reversed})
	return e
}

// New returns an evaluation of no cases yet.
func New(first Source, others ...Source) *Evaluation {
	e := &Evaluation{Skipped: []Skipped{}}
	for _, t := range slices.Insert(slices.Clip(others), 0, first) {
		e.Methods = append(e.Methods, &Result{Method: t.Name(), Means: map[string]float64{}, Cases: []Episode{}, source: t})
	}
	e.Result = e.Methods[0]
	return e
}

// Add tracks a case from both ends by every method. If one of them fails none is scored, so that they stay comparable.
func (e *Evaluation) Add(ctx context.Context, c *volume.Case) error {
	paths := make([][]track.Path, len(e.Methods))
	for i, r := range e.Methods {
		var err error
		if paths[i], err = r.source.Evaluate(ctx, c); err != nil {
			return err
		}
		if len(paths[i]) != 2 {
			return fmt.Errorf("the source %s gave %d paths: it must give one from each end", r.Method, len(paths[i]))
		}
	}
	for i, r := range e.Methods {
		r.add(c, paths[i]...)
	}
	return nil
}

// Skip records why a case was left out.
func (e *Evaluation) Skip(name string, cause error) {
	e.Skipped = append(e.Skipped, Skipped{name, cause.Error()})
}

// Path returns the path that the episode describes.
func (e Episode) Path() track.Path { return e.path }

func (r *Result) add(c *volume.Case, paths ...track.Path) {
	for _, p := range paths {
		r.Cases = append(r.Cases, NewEpisode(c, p))
		if p.Verdict == track.Sure {
			r.Sure++
		}
		if !p.Metrics.Judged() {
			continue
		}
		r.Judgement = cmp.Or(r.Judgement, new(Judgement))
		if r.Judged++; p.Metrics.Success {
			r.Successes++
		}
		r.SuccessRate = float64(r.Successes) / float64(r.Judged)
	}
	r.Episodes = len(r.Cases)
	for _, m := range metrics {
		if values := r.values(m.value); len(values) > 0 {
			r.Means[m.key] = stat.Mean(values, nil)
		}
	}
}

// values returns a metric of each episode that has it.
func (r *Result) values(metric func(*Episode) *float64) (values []float64) {
	for i := range r.Cases {
		if x := metric(&r.Cases[i]); x != nil {
			values = append(values, *x)
		}
	}
	return values
}
