package prepare

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/dicom"
)

var labelMapStems = []string{"segmentations", "segmentation", "labels", "seg"}

// A source is a subject whose files have been found.
type source struct {
	Subject
	label string // still to be picked from Seg
	// assumed says that nobody asked for the label, so a file that names none may be a mask of the tube alone.
	assumed bool
	// passedOver is a label map that may hold the tube too, or "".
	passedOver string
}

func (s Subject) locate(label string) (source, error) {
	switch {
	case s.Dir == "" && s.CT != "" && s.Seg != "":
		return source{Subject: s, label: label}, nil
	case s.Dir == "" || s.CT != "" || s.Seg != "":
		return source{}, errors.New("a subject needs either a folder, or both a scan and a mask")
	}
	found, err := s.searchFolder(label)
	if err != nil {
		return found, fmt.Errorf("subject %s: %w", s.Dir, err)
	}
	return found, nil
}

func (s Subject) searchFolder(label string) (source, error) {
	if info, err := os.Stat(s.Dir); err == nil && !info.IsDir() {
		return source{}, errors.New("it is not a folder; a scan file must come with its mask")
	}
	if _, err := os.ReadDir(s.Dir); err != nil {
		return source{}, errors.Unwrap(err)
	}
	name, masks := cmp.Or(label, smallBowel), filepath.Join(s.Dir, "segmentations")
	files, maps := append(volumesNamed(masks, name), volumesNamed(s.Dir, name)...), volumesNamed(s.Dir, labelMapStems...)
	if len(volumesNamed(s.Dir, "wall_map", "gdt_start")) == 2 { // a case was exported here, with a seg of its own
		maps = slices.DeleteFunc(maps, func(path string) bool { return filepath.Base(path) == "seg.nii.gz" })
	}
	var err error
	if s.CT, err = findScan(s.Dir, len(files)+len(maps) > 0); err != nil {
		return source{}, err
	}
	if len(files)+len(maps) > 0 {
		return s.chooseMask(label, files, maps)
	}

	const noMap = "no label map such as segmentations.nii.gz or labels.nii.gz"
	if _, err := strconv.Atoi(label); err == nil {
		return source{}, fmt.Errorf("label %s is a number, but it holds %s; separate masks go by name, such as small_bowel", label, noMap)
	}
	var names []string
	entries, _ := os.ReadDir(masks)
	for _, entry := range entries {
		if stem, ok := volumeStem(entry.Name()); ok {
			names = append(names, stem)
		}
	}
	return source{}, fmt.Errorf("it holds no segmentations/%s.nii[.gz], and %s; %sits masks are %s", name, noMap, suggest(name, names), list(names))
}

// IsSubject reports whether a folder holds a scan or a mask under the name that a subject's would have. The label may be empty.
func IsSubject(dir, label string) bool {
	name := cmp.Or(label, smallBowel)
	return len(namedScans(dir))+len(volumesNamed(dir, append(labelMapStems, name)...))+len(volumesNamed(filepath.Join(dir, "segmentations"), name)) > 0
}

// chooseMask takes the one mask file of the tube's own, or else the one label map that may hold the tube.
func (s Subject) chooseMask(label string, files, maps []string) (found source, err error) {
	likely := slices.DeleteFunc(slices.Clone(maps), func(path string) bool { return !mayHold(path, label) })
	if len(files) == 0 {
		if len(likely) == 0 {
			likely = maps[:1] // reading it will say what it holds instead
		}
		s.Seg, err = onlyOne("label maps", likely)
		return source{Subject: s, label: cmp.Or(label, smallBowel), assumed: label == ""}, err
	}
	if s.Seg, err = onlyOne("masks of the tube", files); err != nil {
		return source{}, err
	}
	found = source{Subject: s}
	for _, path := range likely {
		if isNewer(path, s.Seg) {
			return source{}, fmt.Errorf("it holds a mask of the tube, %s, and a newer label map, %s; keep one, or pick from the map by its label's number", s.Seg, path)
		}
		if !sameFile(path, s.Seg) {
			found.passedOver = path
		}
	}
	return found, nil
}

// mayHold reports whether a label map may hold the label, as far as its header tells.
func mayHold(path, label string) bool {
	header, err := volume.ReadHeader(path)
	if _, notNumber := strconv.Atoi(label); err != nil || notNumber == nil {
		return true
	}
	_, named := numberNamed(header.Labels, cmp.Or(label, smallBowel))
	return named || label == "" && len(header.Labels) == 0
}

// findScan returns the volume named ct, or else the folder that holds the subject's DICOM files.
func findScan(dir string, hasMask bool) (string, error) {
	if scans := namedScans(dir); len(scans) > 0 {
		return onlyOne("scans", scans)
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !hasMask && len(namedScans(filepath.Join(dir, entry.Name()))) > 0 {
			return "", fmt.Errorf("it holds no scan of its own but subject folders, such as %s; name each of them, or all with %s",
				entry.Name(), filepath.Join(dir, "*"))
		}
	}
	if _, err := volume.Files(dir); errors.Is(err, dicom.ErrNone) {
		return "", fmt.Errorf("it holds no scan: neither a %s file named ct, such as ct.nii.gz, nor DICOM files", volume.FormatNames())
	}
	return dir, nil
}

// namedScans returns the volumes named ct, or else the folders named ct or dicom. A volume beside DICOM is its conversion.
func namedScans(dir string) []string {
	if scans := volumesNamed(dir, "ct"); len(scans) > 0 {
		return scans
	}
	return entriesOf(dir, func(path string) bool {
		name := plainName(filepath.Base(path))
		return (name == "ct" || name == "dicom") && isFolder(path)
	})
}

// neighbourFiles returns the mask files of the duodenum and the colon beside the small bowel's. One is "" if it is
// absent, or is not needed because its end is given or the bowel's own file names it among its labels.
func (s source) neighbourFiles(labels map[int]string) (paths [2]string, err error) {
	for i, name := range []string{duodenum, colon} {
		_, named := numberNamed(labels, name)
		if named || s.SegVolume != nil || s.label != "" || []*volume.World{s.Start, s.End}[i] != nil {
			continue
		}
		if paths[i], err = onlyOne("masks of the "+name, volumesNamed(filepath.Dir(s.Seg), name)); err != nil {
			return paths, fmt.Errorf("%s: %w", filepath.Dir(s.Seg), err)
		}
	}
	return paths, nil
}
