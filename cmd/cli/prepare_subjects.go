package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/volume/prepare"
)

func subjectsToPrepare(single prepare.Subject, dirs []string) ([]prepare.Subject, error) {
	switch {
	case len(dirs) == 0 && single.CT != "" && single.Seg != "":
		return []prepare.Subject{single}, nil
	case len(dirs) == 0 || single.CT != "" || single.Seg != "":
		return nil, usageErrorf("give either subject folders, or both --ct and --seg")
	case len(dirs) > 1 && (single.Start != nil || single.End != nil || single.CenterlineFile != ""):
		return nil, usageErrorf("--start, --end and --centerline apply to one subject, not to %d", len(dirs))
	}
	var subjects []prepare.Subject
	for _, dir := range dirs {
		single.Dir = dir
		subjects = append(subjects, single)
	}
	return subjects, nil
}

// preparedFiles returns the case file of each subject. In a folder, it is named after the subject's folder or scan.
func preparedFiles(subjects []prepare.Subject, out string) ([]string, error) {
	if out == "" {
		return nil, usageErrorf("--out is required: name a .npz file or a folder")
	}
	if strings.EqualFold(filepath.Ext(out), ".npz") {
		if len(subjects) > 1 {
			return nil, usageErrorf("--out %s is one file, but there are %d subjects; name a folder", out, len(subjects))
		}
		return []string{out}, nil
	}
	var files []string
	for _, s := range subjects {
		file := filepath.Join(out, s.Name()+".npz")
		// On macOS and Windows, names that differ only in case are one file.
		if other := slices.IndexFunc(files, func(f string) bool { return strings.EqualFold(f, file) }); other >= 0 {
			return nil, usageErrorf("subjects %s and %s would both be written to %s", subjects[other].Dir, s.Dir, file)
		}
		files = append(files, file)
	}
	return files, nil
}
