package prepare

import (
	"github.com/clew/clew/volume"
)

// Files are the volumes that a subject is prepared from. [volume.Files] gives the files that make up each.
type Files struct {
	// Scan and Mask are empty where the subject has that volume in memory. Scan may be a DICOM folder.
	Scan, Mask string
	// Neighbours are the masks beside Mask from which the small bowel's ends may be taken.
	Neighbours []string
}

// Files finds the subject's volumes as [Cases] does, and reads no voxels.
func (s Subject) Files(o Options) (Files, error) {
	found, err := s.named().locate(o.Label)
	if err != nil {
		return Files{}, err
	}
	var files Files
	if s.CTVolume == nil {
		files.Scan = found.CT
	}
	if s.SegVolume != nil {
		return files, nil
	}
	files.Mask = found.Seg
	header, err := volume.ReadHeader(found.Seg)
	if err != nil {
		return Files{}, err
	}
	stem, _ := volumeStem(found.Seg)
	_, isBowel := numberNamed(header.Labels, smallBowel)
	if found.label != "" || s.Centerline != nil || !isBowel && plainName(stem) != smallBowel {
		return files, nil
	}
	paths, err := found.neighbourFiles(header.Labels)
	for _, path := range paths {
		if path != "" {
			files.Neighbours = append(files.Neighbours, path)
		}
	}
	return files, err
}
