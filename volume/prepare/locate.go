package prepare

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	// volumeExtensions are in order of preference, and a longer one comes before its own ending.
	volumeExtensions = []string{".nii.gz", ".nii", ".seg.nrrd", ".nrrd", ".nhdr", ".hdr"}
	labelMapStems    = []string{"segmentations", "segmentation", "labels", "seg"}
)

// volumeStem returns a file's name without its folder and extension, and whether that is a volume's extension.
func volumeStem(path string) (string, bool) {
	name := filepath.Base(path)
	for _, extension := range volumeExtensions {
		if at := len(name) - len(extension); at > 0 && strings.EqualFold(name[at:], extension) {
			return name[:at], true
		}
	}
	return name, false
}

// findVolume returns the file in dir that has the first of the stems to be there, or "".
func findVolume(dir string, stems ...string) string {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed offers nothing
	for _, stem := range stems {
		for _, extension := range volumeExtensions {
			for _, entry := range entries {
				if !entry.IsDir() && plainName(entry.Name()) == plainName(stem+extension) {
					return filepath.Join(dir, entry.Name())
				}
			}
		}
	}
	return ""
}

// A source is a subject whose files have been found.
type source struct {
	Subject
	label string // still to be picked from Seg
	// assumed says that nobody asked for the label, so a file that names none may be a mask of the tube alone.
	assumed bool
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
	if s.CT = findVolume(s.Dir, "ct"); s.CT == "" {
		return source{}, noScanError(s.Dir)
	}
	name, masks := cmp.Or(label, smallBowel), filepath.Join(s.Dir, "segmentations")
	if s.Seg = cmp.Or(findVolume(masks, name), findVolume(s.Dir, name)); s.Seg != "" {
		return source{Subject: s}, nil
	}
	if s.Seg = findVolume(s.Dir, labelMapStems...); s.Seg != "" {
		return source{s, name, label == ""}, nil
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

// noScanError tells the folder above the subjects from a subject whose scan is missing.
func noScanError(dir string) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if findVolume(filepath.Join(dir, entry.Name()), "ct") != "" {
			return fmt.Errorf("it holds no scan of its own but subject folders, such as %s; name each of them, or all with %s",
				entry.Name(), filepath.Join(dir, "*"))
		}
	}
	return errors.New("it holds no ct.nii.gz, ct.nii or ct.nrrd; if the scan is DICOM, convert it with dcm2niix")
}
