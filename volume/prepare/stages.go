package prepare

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clew/clew/volume"
)

// survey reads a subject and measures its tube on the mask's own grid.
func (j *job) survey(m *member) error {
	s, err := j.subjects[m.subject].locate(j.options.Label)
	if err != nil {
		return err
	}
	m.CT, m.Seg = s.CT, s.Seg
	if j.scan == nil || j.scanOf != m.subject {
		j.forgetScan()
		if err := j.checkRoomToRead(s); err != nil {
			return err
		}
	}
	// One gzip stream can use only one processor, so the two files are read side by side. The mask is the quicker,
	// and a fault in it, or in how it fits the scan, is told without waiting for the scan's voxels.
	awaitScan := j.readScan(m)
	whole, neighbours, err := m.readMask(j.ctx, s)
	if err != nil {
		return err
	}
	header, err := j.scanHeader(m)
	if err != nil {
		return err
	}
	m.warnOf(s.CT, header)
	doubts := m.warnings // a file's doubtful position may be why the two do not fit
	ofMask := func(err error) error {
		if len(doubts) > 0 {
			return fmt.Errorf("%s: %w (%s)", s.Seg, err, strings.Join(doubts, "; "))
		}
		return fmt.Errorf("%s: %w", s.Seg, err)
	}
	if err := m.clip(s.Subject, whole, header); err != nil {
		return ofMask(err)
	}
	scan, err := awaitScan()
	if err != nil {
		return err
	}
	m.warnOf(s.CT, scan)
	if err := checkRoomToMeasure(whole, neighbours != nil); err != nil {
		return fmt.Errorf("%s: %w", s.Seg, err)
	}
	mended := newMender(whole, scan)
	if err := mended.mend(j.ctx); err != nil {
		return err
	}
	piece, err := m.pickPiece(&s.Subject, mended)
	if err != nil {
		return ofMask(err)
	}

	depthMM := piece.Depth(piece.affine.SpacingMM())
	ends, err := m.findEnds(s.Subject, piece, depthMM, neighbours)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Seg, err)
	}
	if m.tube, err = traceTube(j.ctx, piece, depthMM, ends[0], ends[1]); err != nil {
		return err
	}
	m.RadiusMM, m.tipToTipMM = m.tube.radiusMM, m.tube.lengthMM
	m.ownSpacingMM, m.window = m.tube.spacingMM(scan.Affine.SpacingMM()), chooseWindow(scan, m.tube, depthMM)
	m.maskVoxelMM = piece.voxelMM()
	return nil
}

// resample moves a subject's tube to its case's grid and tries the wall filters around it.
func (j *job) resample(m *member) error {
	spacingMM := j.preparation.SpacingMM
	scan, err := j.readScan(m)()
	if err != nil {
		return err
	}
	var cropped bool
	if m.grid, cropped, err = caseGrid(scan, m.tube, spacingMM); err != nil {
		return fmt.Errorf("%s: %w", m.CT, err)
	}
	if err := checkRoomToBuild(m.grid, m.tube); err != nil {
		return fmt.Errorf("%s: %w", m.CT, err)
	}
	if cropped {
		m.warnf("%s: the whole scan would be very large at %g mm, so the case holds only the part around the tube", m.CT, spacingMM)
	}
	m.lumen, m.tube = m.tube.onto(m.grid), nil
	if m.lumen.start == m.lumen.end {
		return fmt.Errorf("%s: at a spacing of %g mm the start and the end fall in one voxel; "+
			"the mask must be a tube, with ends that lie apart", m.Seg, spacingMM)
	}
	if radiusVox := m.RadiusMM / spacingMM; spacingMM != m.ownSpacingMM && (radiusVox < 2 || radiusVox > 6) {
		m.warnf("%s: at %g mm the tube is %.1f voxels in radius; the default training settings suit 3 to 4", m.Seg, spacingMM, radiusVox)
	}
	m.fits = fitWalls(j.options.filters(), scan, j.preparation.Window, m.grid, m.lumen.Mask)
	return nil
}

func (j *job) build(m *member) (*volume.Case, error) {
	scan, err := j.readScan(m)()
	if err != nil {
		return nil, err
	}
	c := m.grid.channels(scan, j.preparation)
	c.Name, c.Start, c.End = m.CT, m.lumen.start, m.lumen.end
	c.EndOffsets, c.MaskVoxelMM, c.Repairs = m.lumen.offsets, m.maskVoxelMM, append([]volume.Repair(nil), m.Repairs...)
	m.lumen.Fill(c)
	c.Detail = m.grid.detail(scan, m.lumen, m.RadiusMM)
	drawCenterline(c, m.centerline)

	m.Preparation, m.Shape, m.Peaks = c.Preparation, c.Shape, len(c.Peaks)
	start, end := c.Ends()
	m.Start, m.End = c.Affine.ToWorld(start), c.Affine.ToWorld(end)
	m.LengthMM = float64(c.GeodesicStart[c.Shape.Index(c.End)])
	if m.LengthMM < 4*m.RadiusMM {
		m.warnf("%s: the ends are only %.0f mm apart, in a tube of radius %.1f mm", m.Seg, m.LengthMM, m.RadiusMM)
	}
	// Centring the ends and rounding to voxels shorten the tube too, but not by this much.
	if m.LengthMM < 0.75*(m.tipToTipMM-4*(m.RadiusMM+j.preparation.SpacingMM)) {
		m.warnf("%s: at %g mm neighbouring loops merge, and the way between the ends shrinks from %.0f to %.0f mm; use a smaller spacing",
			m.Seg, j.preparation.SpacingMM, m.tipToTipMM, m.LengthMM)
	}
	if err := errors.Join(j.ctx.Err(), c.Validate()); err != nil {
		return nil, err
	}
	if m.LooksFused = c.LooksFused(); m.LooksFused {
		m.warnf("%s: the mask looks fused, so the geodesic between its ends is a shortcut; "+
			"to train on it, use --progress coverage, or --progress centerline if the case has one", m.Seg)
	}
	return c, nil
}
