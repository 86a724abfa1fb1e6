package prepare_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func TestFailedSubjectsLeaveNoTraceOnTheOthers(t *testing.T) {
	good := hookOn(cube, cube)
	want, wantReport := one(t, good, prepare.Options{})

	blank := prepare.Subject{CT: "blank", Seg: "zeros", CTVolume: good.CTVolume, SegVolume: cube.sample(nothing)}
	// This one passes the survey, with a wider tube and window, and fails when it is resampled.
	wide := pipe(9, hook...)
	late := prepare.Subject{CT: "late", Seg: "wide", CTVolume: cube.sample(scanOf(wide, 900, 0)), SegVolume: cube.sample(wide), Start: &hook[1], End: &hook[1]}
	left := -1
	cases, r, err := prepare.Cases(t.Context(), []prepare.Subject{late, blank, good, {Dir: "absent"}},
		prepare.Options{Together: true, KeepGoing: true, Progress: func(done, total int) { left = total - done }})
	require.NoError(t, err)
	assert.Zero(t, left)
	assert.Equal(t, []*volume.Case{nil, nil, want, nil}, cases)
	require.Len(t, r.Failures, 3)
	for i, f := range []prepare.Failure{{Subject: "late", Error: "fall in one voxel"}, {Subject: "blank", Error: "zeros: the mask is empty"}, {Subject: "absent", Error: "subject absent"}} {
		assert.Equal(t, f.Subject, r.Failures[i].Subject)
		assert.Contains(t, r.Failures[i].Error, f.Error)
	}
	r.Failures = wantReport.Failures
	assert.Equal(t, wantReport, r)
}

func TestKeepGoingPassesAFailedUseButNotAnInterrupt(t *testing.T) {
	subjects, o := []prepare.Subject{inMemory(t), inMemory(t)}, prepare.Options{KeepGoing: true}
	r, err := prepare.Each(t.Context(), subjects, o, func(i int, _ *volume.Case) error { return []error{errors.New("disk full"), nil}[i] })
	require.NoError(t, err)
	assert.Len(t, r.Cases, 1)
	assert.Equal(t, []prepare.Failure{{Subject: subjects[0].CT, Error: "disk full"}}, r.Failures)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = prepare.Each(ctx, subjects, o, func(int, *volume.Case) error { cancel(); return ctx.Err() })
	assert.ErrorIs(t, err, context.Canceled)
}
