package prepare

import (
	"cmp"
	"path/filepath"

	"github.com/clew/clew/volume"
)

// A Subject names one scan and its mask: either Dir, or both of them, each as a file or a volume.
type Subject struct {
	// Dir is a folder that holds the scan, named ct or as DICOM files, and either a mask for each structure, as in
	// segmentations/small_bowel.nii.gz, or a label map named segmentations or labels.
	Dir string
	// CT and Seg are what [volume.Read] takes. They may be on different grids.
	CT, Seg string
	// CTVolume and SegVolume, if not nil, stand in for those files. They are not changed. CT and Seg then only
	// name them in the report, and may be empty.
	CTVolume, SegVolume *volume.Volume
	// Start and End are the tube's ends, in the mask or within two voxels of it. One that is nil comes from Centerline, or
	// else from the small bowel's neighbours, or else from the mask's shape.
	Start, End *volume.World
	// Centerline is the tube's true centreline, or nil. It runs from the start to the end unless Start or End
	// says otherwise.
	Centerline []volume.World
	// CenterlineFile names Centerline in messages and in the report. It is not read.
	CenterlineFile string
}

// Name returns the name of the subject's folder, or that of its scan without the extension.
func (s Subject) Name() string {
	if s.Dir == "" && !isFolder(s.CT) {
		name, _ := volumeStem(s.named().CT)
		return name
	}
	dir := cmp.Or(s.Dir, s.CT)
	if absolute, err := filepath.Abs(dir); err == nil { // so that "." has a name
		dir = absolute
	}
	return filepath.Base(dir)
}

// named returns the subject with a name for each volume that it has in memory.
func (s Subject) named() Subject {
	if s.Dir == "" && s.CTVolume != nil {
		s.CT = cmp.Or(s.CT, "scan")
	}
	if s.Dir == "" && s.SegVolume != nil {
		s.Seg = cmp.Or(s.Seg, "mask")
	}
	return s
}
