package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// The help of the flags that several commands have.
var (
	scanUsage   = "a " + volume.FormatNames() + " file or a DICOM folder, `FILE|DIR`"
	seriesUsage = "the series to take from a DICOM folder, by `N|DESCRIPTION`"
)

// scanFlags are what track takes one path or seeds in: a case, a subject's folder, or a scan.
type scanFlags struct {
	caseFile string
	subject  prepare.Subject
	options  track.ScanOptions
}

func addScanFlags(cmd *cobra.Command) *scanFlags {
	f, flags := new(scanFlags), cmd.Flags()
	flags.StringVar(&f.subject.CT, "ct", "", "track in this scan: "+scanUsage)
	flags.StringVar(&f.options.Series, "series", "", seriesUsage)
	flags.StringVar(&f.subject.Seg, "seg", "", "the tube's mask or a label map, a "+volume.FormatNames()+" `FILE`")
	flags.StringVar(&f.options.Label, "label", "", "the tube's label in --seg, by `NAME|N`")
	flags.Float64Var(&f.options.SpacingMM, "spacing", 0, "voxel size in `MM` (default: picked from the mask or the scan, or the policy's)")
	flags.Var(windowValue{&f.options.Window}, "window", "with no mask, see only this range of intensities (default: picked around --start, or the policy's)")
	return f
}

// check also takes in the argument, if there is one.
func (f *scanFlags) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	switch s := f.subject; {
	case len(args) > 1:
		return usageErrorf("there are %d inputs: give one or, for a cohort, a folder as --out", len(args))
	case len(args) == 1 && !isFolder(args[0]):
		f.caseFile = args[0]
		return refuseFlags(cmd, fmt.Sprintf("is for a scan, and %s is a case: give one or the other", args[0]), "ct", "series", "seg", "label", "spacing", "window")
	case len(args) == 1 && !prepare.IsSubject(args[0], f.options.Label):
		return usageErrorf("%s is no subject's folder: name a case or a subject or, for a cohort, a folder as --out", args[0])
	case len(args) == 1:
		f.subject.Dir = args[0]
		return cmp.Or(refuseFlags(cmd, "does not go with a subject's folder", "ct", "seg", "window"), f.checkSpacing(cmd))
	case s.CT == "" || s.Seg == "" && !given("start") && !hasSeeds(cmd):
		return usageErrorf("give a CASE or a DIR, or --ct with --seg, --start or --seeds")
	case s.Seg == "" && (given("end") || f.options.Label != ""):
		return usageErrorf("--end and --label need --seg")
	case s.Seg != "" && given("window"):
		return usageErrorf("--window is for a scan with no mask: with --seg it is picked from the tube")
	}
	return f.checkSpacing(cmd)
}

func (f *scanFlags) checkSpacing(cmd *cobra.Command) error {
	if cmd.Flags().Changed("spacing") && (f.options.SpacingMM == 0 || prepare.Options{SpacingMM: f.options.SpacingMM}.Validate() != nil) {
		return usageErrorf("--spacing %v is not a positive number of millimetres", f.options.SpacingMM)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (f *scanFlags) hasMask() bool {
	return f.caseFile != "" || f.subject.Dir != "" || f.subject.Seg != ""
}

// files returns those in the subject's folder that it is prepared from.
func (f *scanFlags) files() prepare.Files {
	files, _ := f.subject.Files(prepare.Options{Label: f.options.Label}) // preparing says what is wrong
	return files
}

// read returns the case, or prepares the scan as one for the tracker.
func (f *scanFlags) read(cmd *cobra.Command, t track.Tracker, method *methodFlags) (*volume.Case, error) {
	if f.caseFile != "" {
		return method.readCase(cmd, f.caseFile)
	}
	c, warnings, err := t.Prepare(cmd.Context(), f.subject, f.options)
	for _, warning := range warnings {
		warnf(cmd, "%s", warning)
	}
	if errors.Is(err, track.ErrNeedsMask) {
		return nil, usageErrorf("%w, so it needs --seg", err)
	}
	return c, err
}

// finest returns the scan as its file holds it or, if there is none at hand, as the case does.
func (f *scanFlags) finest(ctx context.Context, c *volume.Case) (*volume.Volume, error) {
	if f.caseFile != "" {
		return c.Scan(), nil
	}
	return volume.Reader{Series: f.options.Series}.Read(ctx, cmp.Or(f.subject.CT, f.files().Scan))
}
