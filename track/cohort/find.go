package cohort

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A Subject is a case file, or a folder as prepare.Subject has it.
type Subject struct {
	Name string // of its row and its files
	Path string
	// IsCase says that Path is a case file.
	IsCase bool
}

// Find returns the subjects that some paths stand for, in order of name. A path is a case, a subject's folder, or a folder of
// either. The label is that of the tube, or empty, and the folder out is passed over.
func Find(paths []string, label, out string) (subjects []Subject, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, err
		case !info.IsDir():
			subjects = append(subjects, caseAt(path))
		case len(paths) == 1 || !isSame(path, out):
			subjects = append(subjects, inFolder(path, label, out)...)
		}
	}
	slices.SortStableFunc(subjects, func(a, b Subject) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(subjects, func(a, b Subject) bool { return a.Name == b.Name && isSame(a.Path, b.Path) }), nil
}

func caseAt(path string) Subject {
	name := filepath.Base(path)
	if strings.EqualFold(filepath.Ext(name), ".npz") {
		name = name[:len(name)-len(".npz")]
	}
	return Subject{name, filepath.Clean(path), true}
}

func folderAt(dir string) Subject {
	return Subject{Name: prepare.Subject{Dir: dir}.Name(), Path: filepath.Clean(dir)}
}

// inFolder takes every folder in one of subjects for a subject, so that an incomplete one is reported and not passed over.
func inFolder(dir, label, out string) (subjects []Subject) {
	cases, _ := volume.CaseFiles(dir)
	if prepare.IsSubject(dir, label) {
		if _, err := (prepare.Subject{Dir: dir}).Files(prepare.Options{Label: label}); err == nil || len(cases) == 0 {
			return []Subject{folderAt(dir)}
		}
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path) // through a link
		isOurs := isSame(path, out) || exists(filepath.Join(path, recordFolder)) || entry.Name() == profileFolder && exists(filepath.Join(dir, recordFolder))
		if (err != nil || info.IsDir()) && !strings.HasPrefix(entry.Name(), ".") && !isOurs {
			subjects = append(subjects, folderAt(path))
		}
	}
	if !slices.ContainsFunc(subjects, func(s Subject) bool { return prepare.IsSubject(s.Path, label) }) {
		subjects = nil
	}
	for _, file := range cases {
		subjects = append(subjects, caseAt(file))
	}
	if len(subjects) == 0 {
		return []Subject{folderAt(dir)} // preparing it will say what it lacks
	}
	return subjects
}

func isSame(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// checkNames returns an error if two subjects would share a file. On macOS and Windows, names that differ only in case do.
func checkNames(subjects []Subject) error {
	owners := map[string]Subject{}
	for _, s := range subjects {
		if s.Name == "" || s.Name != filepath.Base(s.Name) || !filepath.IsLocal(s.Name) {
			return fmt.Errorf("%s: %q cannot name a file", s.Path, s.Name)
		}
		for _, ending := range []string{"", ".doubts", ".via", ".start", ".end"} {
			stem := strings.ToLower(s.Name + ending)
			if other, taken := owners[stem]; taken {
				return fmt.Errorf("%s and %s would share the file %s.mrk.json; rename one, or track them into separate folders", other.Path, s.Path, s.Name+ending)
			}
			owners[stem] = s
		}
	}
	return nil
}
