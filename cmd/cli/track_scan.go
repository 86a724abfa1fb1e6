package cli

import (
	"errors"
	"fmt"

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

// scanFlags are how track takes a scan in place of a case.
type scanFlags struct {
	subject prepare.Subject
	options track.ScanOptions
}

func addScanFlags(cmd *cobra.Command) *scanFlags {
	f, flags := new(scanFlags), cmd.Flags()
	flags.StringVar(&f.subject.CT, "ct", "", "track in this scan: "+scanUsage)
	flags.StringVar(&f.options.Series, "series", "", seriesUsage)
	flags.StringVar(&f.subject.Seg, "seg", "", "the tube's mask or a label map, a "+volume.FormatNames()+" `FILE`")
	flags.StringVar(&f.options.Label, "label", "", "the tube's label in --seg, by `NAME|N`")
	flags.Var(positionValue{&f.subject.Start}, "start", "where the path begins, in RAS mm")
	flags.Var(positionValue{&f.subject.End}, "end", "where it is to end, in RAS mm; needs --seg")
	flags.Float64Var(&f.options.SpacingMM, "spacing", 0, "voxel size in `MM` (default: picked from the mask or the scan, or the policy's)")
	flags.Var(windowValue{&f.options.Window}, "window", "with no mask, see only this range of intensities (default: picked around --start, or the policy's)")
	return f
}

func (f *scanFlags) check(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		reason := fmt.Sprintf("is for a scan, and %s is a case: give one or the other", args[0])
		return refuseFlags(cmd, reason, "ct", "series", "seg", "label", "start", "end", "spacing", "window")
	}
	switch s := f.subject; {
	case s.CT == "" || s.Seg == "" && s.Start == nil && !hasSeeds(cmd):
		return usageErrorf("give a CASE, or --ct with --seg, --start or --seeds")
	case s.Seg == "" && (s.End != nil || f.options.Label != ""):
		return usageErrorf("--end and --label need --seg")
	case s.Seg != "" && cmd.Flags().Changed("window"):
		return usageErrorf("--window is for a scan with no mask: with --seg it is picked from the tube")
	case cmd.Flags().Changed("spacing") && (f.options.SpacingMM == 0 || prepare.Options{SpacingMM: f.options.SpacingMM}.Validate() != nil):
		return usageErrorf("--spacing %v is not a positive number of millimetres", f.options.SpacingMM)
	}
	return nil
}

// read prepares the scan as a case for the tracker.
func (f *scanFlags) read(cmd *cobra.Command, t track.Tracker) (*volume.Case, error) {
	c, warnings, err := t.Prepare(cmd.Context(), f.subject, f.options)
	for _, warning := range warnings {
		warnf(cmd, "%s", warning)
	}
	if errors.Is(err, track.ErrNeedsMask) {
		return nil, usageErrorf("%w, so it needs --seg", err)
	}
	return c, err
}
