package prepare

import (
	"context"
	"fmt"
	"sync"

	"github.com/clew/clew/volume"
)

// readMask returns the tube's mask, and its neighbours if they are to give it an end.
func (m *member) readMask(ctx context.Context, s source) (structure, *[2]neighbour, error) {
	file, err := readUnlessGiven(ctx, s.Seg, s.SegVolume)
	if err != nil {
		return structure{}, nil, err
	}
	seg := file
	if file.Layered() {
		if seg, err = pickSegment(file, s.label); err != nil {
			return structure{}, nil, fmt.Errorf("%s: %w", s.Seg, err)
		}
	}
	if seg, err = scalars(s.Seg, seg, seg != s.SegVolume); err != nil {
		return structure{}, nil, err
	}
	m.warnOf(s.Seg, seg)
	if s.passedOver != "" {
		m.warnf("%s is the tube's own mask, so it is used, and the label map %s is not", s.Seg, s.passedOver)
	}
	if s.assumed && len(seg.Labels) == 0 {
		s.label = ""
	}
	voxels, name, err := selectLabel(seg, s.label)
	if err != nil {
		return structure{}, nil, fmt.Errorf("%s: %w", s.Seg, err)
	}
	whole := structure{voxels, seg.Affine}
	stem, _ := volumeStem(s.Seg)
	isBowel := plainName(name) == smallBowel || s.label == "" && plainName(stem) == smallBowel
	if !isBowel || s.Centerline != nil || s.Start != nil && s.End != nil {
		return whole, nil, nil
	}
	if file.Layered() {
		seg = file
	}
	paths, err := s.neighbourFiles(seg.Labels)
	return whole, findNeighbours(paths, seg), err
}

// readScan starts to read a member's scan, and returns a function that waits for it.
func (j *job) readScan(m *member) func() (*volume.Volume, error) {
	if j.scan != nil && j.scanOf == m.subject {
		return j.scan
	}
	j.forgetScan()
	path, given := m.CT, j.subjects[m.subject].CTVolume
	ctx, stop := context.WithCancel(j.ctx)
	scan := sync.OnceValues(func() (scan *volume.Volume, err error) {
		if scan = given; given == nil {
			if scan, err = j.scanReader().Read(ctx, path); err != nil {
				return nil, err
			}
		}
		if scan, err = scalars(path, scan, given == nil); err != nil {
			return nil, err
		}
		if scan, err = unshear(scan); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return scan, nil
	})
	j.scan, j.scanOf = scan, m.subject
	j.dropScan = func() {
		stop()
		_, _ = scan()
	}
	// After the job has returned, the caller's memory must not be read, and no conversion may be under way.
	if given == nil && !isFolder(path) {
		go scan()
	}
	return scan
}

// forgetScan frees the last scan, which for a failed subject may still be on its way. Only one is to be in memory.
func (j *job) forgetScan() {
	if j.scan != nil {
		j.dropScan()
		j.scan, j.dropScan = nil, nil
	}
}

func (j *job) scanReader() volume.Reader { return volume.Reader{Series: j.options.Series} }

// scanHeader returns a member's scan on its own grid, sheared or not, and without its voxels.
func (j *job) scanHeader(m *member) (*volume.Volume, error) {
	if given := j.subjects[m.subject].CTVolume; given != nil {
		if _, err := j.readScan(m)(); err != nil {
			return nil, err
		}
		return reorient(&volume.Volume{Shape: given.Shape, Affine: given.Affine, Warnings: given.Warnings}, false), nil
	}
	header, err := j.scanReader().ReadHeader(j.ctx, m.CT)
	if err != nil {
		return nil, err
	}
	return reorient(header, false), nil
}

// readScalars returns a file's volume as scalars does.
func readScalars(path string) (*volume.Volume, error) {
	v, err := volume.Read(path)
	if err != nil {
		return nil, err
	}
	return scalars(path, v, true)
}

func readUnlessGiven(ctx context.Context, path string, given *volume.Volume) (*volume.Volume, error) {
	if given != nil {
		return given, nil
	}
	return volume.Reader{}.Read(ctx, path)
}

// scalars checks that a volume has one finite value in each voxel, and reorders its axes, so that nothing after
// depends on how it was saved. See reorient for consume.
func scalars(path string, v *volume.Volume, consume bool) (*volume.Volume, error) {
	if len(v.FileShape) > 3 && len(v.Data) != v.Shape.Len() {
		return nil, fmt.Errorf("%s: its shape is %v, but one 3D volume is needed", path, v.FileShape)
	}
	if err := v.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return reorient(v, consume), nil
}
