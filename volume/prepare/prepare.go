package prepare

import (
	"cmp"
	"context"
	"errors"

	"github.com/clew/clew/volume"
)

// Cases prepares the subjects and returns a case for each, which is nil for one in Report.Failures.
func Cases(ctx context.Context, subjects []Subject, o Options) ([]*volume.Case, *Report, error) {
	cases := make([]*volume.Case, len(subjects))
	report, err := Each(ctx, subjects, o, func(i int, c *volume.Case) error {
		cases[i] = c
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return cases, report, nil
}

// Each is like Cases for a cohort too large for memory: it holds one scan at a time, and hands over each case as
// it is made. An error from use is that subject's failure.
func Each(ctx context.Context, subjects []Subject, o Options, use func(subject int, c *volume.Case) error) (*Report, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if len(subjects) == 0 {
		return nil, errors.New("no subjects to prepare")
	}
	j := &job{ctx: ctx, options: o, failures: make([]error, len(subjects))}
	for _, s := range subjects {
		j.subjects = append(j.subjects, s.named())
	}
	r := &Report{WallScores: map[volume.WallFilter]float64{}, Cases: []CaseReport{}, Failures: []Failure{}, Warnings: []string{}}
	group := 1
	if o.Together {
		group = len(subjects)
	}
	for first := 0; first < len(subjects); first += group {
		if err := j.run(first, first+group, use); err != nil {
			return nil, err
		}
		for _, m := range j.members {
			r.Cases, r.Warnings = append(r.Cases, m.CaseReport), append(r.Warnings, m.warnings...)
		}
	}
	if len(r.Cases) > 0 {
		r.Preparation, r.WallScores = r.Cases[0].Preparation, r.Cases[0].WallScores
	}
	for i, err := range j.failures {
		if err != nil {
			r.Failures = append(r.Failures, Failure{cmp.Or(j.subjects[i].Dir, j.subjects[i].CT), err.Error()})
		}
	}
	return r, nil
}
