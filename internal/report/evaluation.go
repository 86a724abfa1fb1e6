package report

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// An Evaluation holds what one or more methods did on the same cases.
type Evaluation struct {
	// Result is the first method's, whose keys are at the top level of the JSON.
	*Result
	Methods []*Result `json:"methods"`
	Skipped []Skipped `json:"skipped"`
}

// A Result is one method's episodes.
type Result struct {
	Method      track.Method `json:"method"`
	SuccessRate float64      `json:"success_rate"`
	Successes   int          `json:"successes"`
	Episodes    int          `json:"episodes"`
	// Means are by the metrics' keys, each over the episodes that have it.
	Means map[string]float64 `json:"means"`
	Cases []Episode          `json:"cases"`

	tracker track.Tracker
}

// Skipped is a case that no method was scored on.
type Skipped struct {
	Case  string `json:"case"`
	Error string `json:"error"`
}

// An Episode is one path's row in a table.
type Episode struct {
	Case   string    `json:"case"`
	Toward string    `json:"toward"`
	Stop   env.Cause `json:"stop"`
	Points int       `json:"points"`
	score.Metrics

	path     track.Path
	progress []score.Milestone
}

// NewEpisode describes a path through a case.
func NewEpisode(c *volume.Case, p track.Path) Episode {
	e := Episode{Case: c.Name, Toward: "end", Stop: p.Stop, Points: len(p.Points), Metrics: p.Metrics, path: p}
	if p.Reversed {
		e.Toward = "start"
	}
	e.progress = score.Progress(c, score.Episode{Path: p.Points, Reversed: p.Reversed})
	return e
}

// New returns an evaluation of no cases yet.
func New(first track.Tracker, others ...track.Tracker) *Evaluation {
	e := &Evaluation{Skipped: []Skipped{}}
	for _, t := range slices.Insert(slices.Clip(others), 0, first) {
		e.Methods = append(e.Methods, &Result{Method: t.Method, Means: map[string]float64{}, Cases: []Episode{}, tracker: t})
	}
	e.Result = e.Methods[0]
	return e
}

// Add tracks a case from both ends by every method. If one of them fails none is scored, so that they stay comparable.
func (e *Evaluation) Add(ctx context.Context, c *volume.Case) error {
	paths := make([][]track.Path, len(e.Methods))
	for i, r := range e.Methods {
		var err error
		if paths[i], err = r.tracker.Evaluate(ctx, c); err != nil {
			return err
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
		if p.Metrics.Success {
			r.Successes++
		}
	}
	r.Episodes = len(r.Cases)
	r.SuccessRate = float64(r.Successes) / float64(r.Episodes)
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
