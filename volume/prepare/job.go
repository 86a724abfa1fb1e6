package prepare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/clew/clew/volume"
)

// stagesPerSubject counts survey, resample and build.
const stagesPerSubject = 3

// A job prepares subjects in groups that share a preparation. It passes over a group once for each stage, since each
// choice needs all its members.
type job struct {
	ctx      context.Context
	options  Options
	subjects []Subject
	failures []error // of each subject, or nil
	done     int

	members     []*member          // the subjects of the group that have not failed
	preparation volume.Preparation // the group's

	scan     func() (*volume.Volume, error) // waits for the scan last asked for, so that a lone subject is read once
	scanOf   int                            // its subject
	dropScan func()                         // stops reading it, and waits
}

// A member is what is remembered of a subject between stages.
type member struct {
	CaseReport
	subject    int
	stagesDone int
	warnings   []string

	ownSpacingMM float64 // what would suit it alone
	maskVoxelMM  float64
	window       [2]float64
	tipToTipMM   float64
	tube         *tube          // on the mask's own grid, until it is resampled
	centerline   []volume.World // from the start to the end

	grid  grid
	lumen *lumen // on that grid
	fits  map[volume.WallFilter]wallFit
}

func (m *member) warnf(format string, args ...any) {
	m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
}

// warnOf passes on what is doubtful about a file, unless it has been said.
func (m *member) warnOf(path string, v *volume.Volume) {
	for _, warning := range v.Warnings {
		if warning = path + ": " + warning; !slices.Contains(m.warnings, warning) {
			m.warnings = append(m.warnings, warning)
		}
	}
}

// run prepares the group of subjects from first up to end.
func (j *job) run(first, end int, use func(subject int, c *volume.Case) error) error {
	j.members, j.done = nil, stagesPerSubject*first
	for i := first; i < end; i++ {
		if j.failures[i] == nil {
			j.members = append(j.members, &member{subject: i, CaseReport: CaseReport{Repairs: []volume.Repair{}}})
		} else {
			j.done += stagesPerSubject
		}
	}
	if err := j.forEach(j.survey); err != nil || len(j.members) == 0 {
		return err
	}
	j.preparation = j.shared()
	if err := j.forEach(j.resample); err != nil || len(j.members) == 0 {
		return err
	}
	if j.shared() != j.preparation {
		return j.run(first, end, use) // a subject that has just failed had a say in the spacing or the window
	}
	j.chooseWall()
	return j.forEach(func(m *member) error {
		c, err := j.build(m)
		if err != nil {
			return err
		}
		return use(m.subject, c)
	})
}

// shared returns as much of the preparation as the survey decides.
func (j *job) shared() volume.Preparation {
	if j.options.Like != nil {
		return *j.options.Like
	}
	return volume.Preparation{SpacingMM: cmp.Or(j.options.SpacingMM, sharedSpacing(j.members)), Window: sharedWindow(j.members)}
}

// forEach takes each member through a stage, and drops those that fail if it may.
func (j *job) forEach(stage func(*member) error) error {
	for _, m := range j.members {
		if err := j.ctx.Err(); err != nil {
			return err
		}
		if err := stage(m); err != nil {
			if !j.options.KeepGoing || j.ctx.Err() != nil {
				return cmp.Or(j.ctx.Err(), err)
			}
			j.failures[m.subject] = err
			j.done += stagesPerSubject - 1 - m.stagesDone // it skips the rest
		}
		m.stagesDone++
		if j.done++; j.options.Progress != nil {
			j.options.Progress(j.done, stagesPerSubject*len(j.subjects))
		}
	}
	j.members = slices.DeleteFunc(j.members, func(m *member) bool { return j.failures[m.subject] != nil })
	return nil
}
