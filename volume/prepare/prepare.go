package prepare

import (
	"cmp"
	"context"
	"errors"

	"github.com/clew/clew/volume"
)

// Cases prepares the subjects together and returns a case for each, which is nil for one in Report.Failures.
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
// it is made. Every subject is read and checked before the first call of use, whose error is that subject's failure.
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
	if err := j.run(use); err != nil {
		return nil, err
	}

	r := j.report
	r.Cases, r.Failures, r.Warnings = []CaseReport{}, []Failure{}, []string{}
	for _, m := range j.members {
		r.Cases, r.Warnings = append(r.Cases, m.CaseReport), append(r.Warnings, m.warnings...)
	}
	for i, err := range j.failures {
		if err != nil {
			r.Failures = append(r.Failures, Failure{cmp.Or(j.subjects[i].Dir, j.subjects[i].CT), err.Error()})
		}
	}
	return r, nil
}
