package cohort

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/report"
)

// The files of the whole cohort.
const (
	SummaryFile = "summary.csv"
	ReportFile  = "report.html"
)

// Options are the settings of [Run]. The zero value is valid.
type Options struct {
	Tracker track.Tracker
	Scan    track.ScanOptions // for subject folders
	// Force tracks every subject again, and replaces what users have changed, their edited paths included.
	Force bool
	// Progress, if not nil, is given each subject's row once it is done.
	Progress func(done int, row report.Subject)
}

// Run tracks and measures the subjects into the folder out, with one scan in memory at a time. A subject's failure is in its row,
// and is no error.
func Run(ctx context.Context, subjects []Subject, out string, o Options) (*report.Cohort, error) {
	f := folder(out)
	if len(subjects) == 0 || out == "" {
		return nil, errors.New("a cohort needs subjects, and a folder for their results")
	}
	if err := cmp.Or(o.Tracker.Validate(), checkNames(subjects), f.checkSummary(o.Force)); err != nil {
		return nil, err
	}
	settings, err := o.digest(out)
	if err != nil {
		return nil, err
	}
	result := new(report.Cohort)
	for i, s := range subjects {
		j := job{Subject: s, Options: o, out: f, settings: settings}
		row, err := j.run(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			row = report.Subject{Name: s.Name, Error: j.withoutFolders(err.Error())}
		}
		if result.Add(row); o.Progress != nil {
			o.Progress(i+1, row)
		}
		if !row.Skipped {
			debug.FreeOSMemory() // so that the next scan does not lie beside this one
		}
	}
	if err := f.checkSummary(o.Force); err != nil { // hours may have passed
		return result, err
	}
	return result, f.commit(summaryRecord, record{}, map[string]func(string) error{
		SummaryFile: result.WriteCSV,
		ReportFile: func(file string) error {
			return result.WriteHTML(ctx, file, func(name string) (report.Pictures, error) {
				r, err := f.read(recordOf(name))
				return r.Pictures, err
			})
		},
	})
}

func (f folder) checkSummary(force bool) error {
	r, err := f.read(summaryRecord)
	for _, name := range []string{SummaryFile, ReportFile} {
		if err := atomicfile.CheckWritable(f.path(name)); err != nil {
			return err
		}
		if !force && f.isUsers(r, name) {
			return cmp.Or(err, errChanged(f.path(name)))
		}
	}
	return nil
}

func errChanged(path string) error {
	return fmt.Errorf("%s is not as Clew wrote it, and may be your own work: rename it, and run again", path)
}

// digest stands for the settings that change a result. A policy is told by its file, which is written under dir for a moment.
func (o Options) digest(dir string) (string, error) {
	t, policy := o.Tracker, ""
	if t.Policy != nil && t.Name().UsesPolicy() {
		var batch atomicfile.Batch
		defer batch.Discard()
		scratch, err := batch.Scratch(dir)
		if err != nil {
			return "", err
		}
		file := filepath.Join(scratch, "policy.safetensors")
		if err := t.Policy.Write(file); err != nil {
			return "", err
		}
		if policy, err = digest.Files(file); err != nil {
			return "", err
		}
	}
	return digest.Of(policy, fmt.Sprint(t.Name(), cmp.Or(t.Rollouts, track.DefaultRollouts), t.Seed), fmt.Sprintf("%#v", o.Scan)), nil
}

// withoutFolders takes those above the subject and the results out of a message, since a report is passed around.
func (j *job) withoutFolders(message string) string {
	for _, dir := range []string{filepath.Clean(string(j.out)), filepath.Dir(j.Path)} {
		if filepath.Base(dir) != "." && filepath.Dir(dir) != dir {
			message = strings.ReplaceAll(message, dir+string(filepath.Separator), "")
		}
	}
	return message
}
