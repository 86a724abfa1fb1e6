package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/track/cohort"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/track/report"
)

// isCohort reports whether --out stands for a folder. For one case it must plainly do so, or a mistyped format would make one.
func isCohort(args []string, out string) bool {
	switch {
	case len(args) == 0 || out == "" || pathfile.CanRead(out):
		return false
	case len(args) > 1 || isFolder(args[0]):
		return true
	}
	return isFolder(out) || os.IsPathSeparator(out[len(out)-1]) || filepath.Ext(out) == ""
}

// A cohortResult is what track prints of a cohort.
type cohortResult struct {
	Summary string `json:"summary"`
	Report  string `json:"report"`
	*report.Cohort
}

func trackCohort(cmd *cobra.Command, args []string, out string, flags *methodFlags, scan *scanFlags, device graph.Device) error {
	err := cmp.Or(
		refuseFlags(cmd, "is for one path; in a cohort, put NAME.via.mrk.json, NAME.start.mrk.json or NAME.end.mrk.json in the folder of --out", "via", "start", "end"),
		refuseFlags(cmd, "is for one path; a cohort's profiles and pictures are written in the folder of --out", "profile", "picture"),
		refuseFlags(cmd, "is for one path, and --out names the folder of a cohort", "curve", "straightened", "gif", "raw-steps", "ct", "seg", "window"),
		scan.checkSpacing(cmd))
	if err != nil {
		return err
	}
	trackers, err := flags.trackers(cmd, device)
	if err != nil {
		return err
	}
	subjects, err := cohort.Find(args, scan.options.Label, out)
	if err != nil {
		return err
	}
	bar := newProgress(cmd, "tracking")
	defer bar.finish()
	bar.update(0, len(subjects), "")
	found, err := cohort.Run(cmd.Context(), subjects, out, cohort.Options{
		Tracker: trackers[0], Scan: scan.options, Force: isForced(cmd),
		Progress: func(done int, row report.Subject) {
			if row.Error != "" {
				warnf(cmd, "%s failed: %s", printable(row.Name), printable(row.Error))
			}
			for _, warning := range row.Warnings {
				if !row.Skipped {
					warnf(cmd, "%s: %s", printable(row.Name), printable(warning))
				}
			}
			bar.update(done, len(subjects), "")
		},
	})
	if bar.finish(); err != nil {
		return err
	}
	result := cohortResult{filepath.Join(out, cohort.SummaryFile), filepath.Join(out, cohort.ReportFile), found}
	if err = printResult(cmd, result, result.print); found.Failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d subjects failed; %s has the causes", found.Failed, len(subjects), result.Summary))
	}
	return err
}

func (r cohortResult) print(w io.Writer) {
	skipped := 0
	for _, s := range r.Subjects {
		if s.Skipped {
			skipped++
		}
	}
	fmt.Fprintf(w, "Wrote %s and %s: %d sure, %d doubtful, %d failed\n", r.Summary, r.Report, r.Sure, r.Doubtful, r.Failed)
	if skipped > 0 {
		fmt.Fprintf(w, "Skipped %d of %d, which were done already\n", skipped, len(r.Subjects))
	}
}

// printable keeps a name from a folder's listing from commanding the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Sprintf("%q", text)
	}
	return text
}
