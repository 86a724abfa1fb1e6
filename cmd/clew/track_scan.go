package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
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
	subject   prepare.Subject
	series    string
	label     string
	spacingMM float64
}

func addScanFlags(cmd *cobra.Command) *scanFlags {
	f, flags := new(scanFlags), cmd.Flags()
	flags.StringVar(&f.subject.CT, "ct", "", "track in this scan: "+scanUsage)
	flags.StringVar(&f.series, "series", "", seriesUsage)
	flags.StringVar(&f.subject.Seg, "seg", "", "the tube's mask or a label map, a "+volume.FormatNames()+" `FILE`")
	flags.StringVar(&f.label, "label", "", "the tube's label in --seg, by `NAME|N`")
	flags.Var(positionValue{&f.subject.Start}, "start", "where the path begins, in RAS mm")
	flags.Var(positionValue{&f.subject.End}, "end", "where it is to end, in RAS mm; needs --seg")
	flags.Float64Var(&f.spacingMM, "spacing", 0, "voxel size in `MM` (default: picked from the mask, or the policy's)")
	return f
}

func (f *scanFlags) check(cmd *cobra.Command, args []string) error {
	if len(args) == 1 {
		reason := fmt.Sprintf("is for a scan, and %s is a case: give one or the other", args[0])
		return refuseFlags(cmd, reason, "ct", "series", "seg", "label", "start", "end", "spacing")
	}
	switch s := f.subject; {
	case s.CT == "" || s.Seg == "" && s.Start == nil && !hasSeeds(cmd):
		return usageErrorf("give a CASE, or --ct with --seg, --start or --seeds")
	case s.Seg == "" && (s.End != nil || f.label != ""):
		return usageErrorf("--end and --label need --seg")
	case cmd.Flags().Changed("spacing") && (f.spacingMM == 0 || prepare.Options{SpacingMM: f.spacingMM}.Validate() != nil):
		return usageErrorf("--spacing %v is not a positive number of millimetres", f.spacingMM)
	}
	return nil
}

// read prepares the scan as a case for the tracker.
func (f *scanFlags) read(cmd *cobra.Command, t track.Tracker) (c *volume.Case, err error) {
	switch {
	case f.subject.Seg != "":
		c, err = f.withMask(cmd, t)
	case t.Policy == nil:
		err = usageErrorf("--method %s needs --seg", t.Method)
	case t.Policy.NeedsMask():
		err = usageErrorf("this policy reads the mask, so it needs --seg")
	default:
		c, err = f.withoutMask(cmd, t.Policy)
	}
	return c, err
}

// explores reports whether the path is to run from the start with no goal.
func (f *scanFlags) explores(method track.Method) bool {
	s := f.subject
	return s.Seg == "" || method == track.ByPolicy && s.Start != nil && s.End == nil
}

func (f *scanFlags) withMask(cmd *cobra.Command, t track.Tracker) (*volume.Case, error) {
	o := t.PrepareOptions(f.spacingMM)
	o.Label, o.Series = f.label, f.series
	cases, report, err := prepare.Cases(cmd.Context(), []prepare.Subject{f.subject}, o)
	if err != nil {
		return nil, err
	}
	for _, warning := range report.Warnings {
		warnf(cmd, "%s", warning)
	}
	return cases[0], nil
}

func (f *scanFlags) withoutMask(cmd *cobra.Command, policy *agent.Policy) (*volume.Case, error) {
	like, file := policy.Preparation, f.subject.CT
	like.SpacingMM = cmp.Or(f.spacingMM, like.SpacingMM)
	if (prepare.Options{Like: &like}).Validate() != nil {
		return nil, usageErrorf("this policy's cases did not record their window and wall map, so it needs --seg to pick them")
	}
	scan, err := volume.Reader{Series: f.series}.Read(cmd.Context(), file)
	if err != nil {
		return nil, err
	}
	warnOfVolume(cmd, file, scan)
	c, err := prepare.Scan(scan, like)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if c.Name = file; f.subject.Start == nil {
		return c, nil
	}
	if c.Start = c.Affine.ToVoxel(*f.subject.Start).Voxel(); !c.Shape.Contains(c.Start) {
		return nil, fmt.Errorf("%s: the start %s is outside the scan; it must be in RAS millimetres", file, formatRAS(*f.subject.Start))
	}
	c.End = c.Start
	return c, nil
}
