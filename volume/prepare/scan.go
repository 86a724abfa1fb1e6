package prepare

import (
	"errors"
	"fmt"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
)

// Scan resamples, windows and filters a scan that has no mask, as p records. The case has only its Shape, Affine,
// Image, Wall and Preparation, which equal those that [Cases] gives for p unless it crops. The scan is not changed.
func Scan(scan *volume.Volume, p volume.Preparation) (*volume.Case, error) {
	if err := checkComplete(p); err != nil {
		return nil, err
	}
	if scan == nil {
		return nil, errors.New("the scan is nil")
	}
	if err := scan.Validate(); err != nil {
		return nil, fmt.Errorf("the scan cannot be prepared: %w", err)
	}
	if err := memory.CheckFits(floatBytes * len(scan.Data)); err != nil { // for turning it
		return nil, fmt.Errorf("there is no room to prepare the scan: %w", err)
	}
	scan, err := unshear(reorient(scan, false))
	if err != nil {
		return nil, fmt.Errorf("the scan cannot be prepared: %w", err)
	}
	g, err := wholeGrid(scan, p.SpacingMM)
	if err != nil {
		return nil, err
	}
	if g.voxels() > maxCaseVoxels {
		return nil, fmt.Errorf("at a spacing of %g mm the scan would exceed the limit of %d voxels; crop it, or give a mask", p.SpacingMM, maxCaseVoxels)
	}
	if err := checkRoomToBuild(g, nil); err != nil {
		return nil, err
	}
	return g.channels(scan, p), nil
}

// channels returns a case that holds what an agent sees of the scan, and nothing of its tube.
func (g grid) channels(scan *volume.Volume, p volume.Preparation) *volume.Case {
	image := g.image(scan, p.Window)
	return &volume.Case{Shape: g.shape, Affine: g.affine, Image: image, Wall: wallmap.Make(image, g.shape, p), Preparation: p}
}
