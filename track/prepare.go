package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/clew/clew/track/internal/tracer"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// PrepareOptions returns how to prepare a scan and its mask for this tracker. That is with everything picked from the data,
// unless its policy was trained on one preparation. A spacing other than 0 overrides either.
func (t Tracker) PrepareOptions(spacingMM float64) prepare.Options {
	if t.Policy == nil || t.Policy.Scope.AnyPreparation {
		return prepare.Options{SpacingMM: spacingMM}
	}
	like := t.Policy.Preparation
	like.SpacingMM = cmp.Or(spacingMM, like.SpacingMM)
	if o := (prepare.Options{Like: &like}); o.Validate() == nil {
		return o
	}
	return prepare.Options{SpacingMM: like.SpacingMM} // its cases recorded no more
}

// ScanOptions are the settings of [Tracker.Prepare], as in prepare.Options. The zero value is valid.
type ScanOptions struct {
	Label, Series string
	SpacingMM     float64
	// Window is the range of intensities that is seen of a scan with no mask, or zero to have it chosen.
	Window [2]float64
}

// ErrNeedsMask is in the error of a tracker that cannot take a scan with no mask.
var ErrNeedsMask = errors.New("cannot track without a mask")

// Prepare makes a subject's case for this tracker, and returns what the user should be told of it.
//
// A subject with no mask is prepared as the policy's training cases were. If its path will be [Traced], it keeps its own
// spacing and gets the window that suits its start. Its case is for [Tracker.Explore], from the case's Start if the subject
// has one, or for [NewPolicyGetter].
func (t Tracker) Prepare(ctx context.Context, s prepare.Subject, o ScanOptions) (c *volume.Case, warnings []string, err error) {
	if !hasMask(s) {
		return t.prepareScan(ctx, s, o)
	}
	if o.Window != [2]float64{} {
		return nil, nil, errors.New("a window is for a scan with no mask")
	}
	options := t.PrepareOptions(o.SpacingMM)
	options.Label, options.Series = o.Label, o.Series
	cases, report, err := prepare.Cases(ctx, []prepare.Subject{s}, options)
	if err != nil {
		return nil, nil, err
	}
	return cases[0], report.Warnings, nil
}

// Explores reports whether a subject's path has no goal, and so is for [Tracker.Explore] and not [Tracker.Follow]: it has
// no mask, or the method is ByPolicy and it has a start but no end.
func (t Tracker) Explores(s prepare.Subject) bool {
	return !hasMask(s) || t.Name() == ByPolicy && s.Start != nil && s.End == nil
}

func hasMask(s prepare.Subject) bool { return s.Dir != "" || s.Seg != "" || s.SegVolume != nil }

func (t Tracker) prepareScan(ctx context.Context, s prepare.Subject, o ScanOptions) (c *volume.Case, warnings []string, err error) {
	like, err := t.preparationWithNoMask(o.SpacingMM)
	if err != nil {
		return nil, nil, err
	}
	scan, name := s.CTVolume, cmp.Or(s.CT, "the scan")
	if scan == nil {
		if scan, err = (volume.Reader{Series: o.Series}).Read(ctx, s.CT); err != nil {
			return nil, nil, err
		}
	}
	for _, warning := range scan.Warnings {
		warnings = append(warnings, name+": "+warning)
	}
	if t.traces() && s.Start != nil && scan.Validate() == nil {
		like.SpacingMM = cmp.Or(o.SpacingMM, tracer.Spacing(scan))
		if at := scan.Affine.ToVoxel(*s.Start).Voxel(); scan.Shape.Contains(at) && o.Window == [2]float64{} {
			if like.Window = tracer.Window(scan, at); like.Window[0] == like.Window[1] {
				return nil, warnings, fmt.Errorf("%s: the scan is blank around the start", name)
			}
		}
	}
	like.Window = cmp.Or(o.Window, like.Window)
	if c, err = prepare.Scan(scan, like); err != nil {
		return nil, warnings, fmt.Errorf("%s: %w", name, err)
	}
	if c.Name = name; s.Start != nil {
		at := c.Affine.ToVoxel(*s.Start)
		c.Start = at.Voxel()
		for axis := range at {
			c.EndOffsets[0][axis] = at[axis] - float64(c.Start[axis])
		}
		if c.End = c.Start; !c.Shape.Contains(c.Start) {
			return nil, warnings, fmt.Errorf("%s: the start %.1f,%.1f,%.1f is outside the scan; it must be in RAS millimetres",
				name, s.Start[0], s.Start[1], s.Start[2])
		}
	}
	return c, warnings, nil
}

func (t Tracker) preparationWithNoMask(spacingMM float64) (like volume.Preparation, err error) {
	if err := errors.Join(t.Validate(), prepare.Options{SpacingMM: spacingMM}.Validate()); err != nil {
		return like, err
	}
	if !t.Name().UsesPolicy() {
		return like, fmt.Errorf("the %s method %w", t.Name(), ErrNeedsMask)
	}
	policy, err := t.policy()
	if err := cmp.Or(err, policy.Validate()); err != nil {
		return like, err
	}
	like = policy.Preparation
	like.SpacingMM = cmp.Or(spacingMM, like.SpacingMM)
	switch {
	case policy.NeedsMask():
		return like, fmt.Errorf("this policy reads the mask, and %w", ErrNeedsMask)
	case prepare.Options{Like: &like}.Validate() != nil:
		return like, fmt.Errorf("this policy's cases did not record their window and wall map, and it %w to pick them by", ErrNeedsMask)
	}
	return like, nil
}
