package track

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume/prepare"
)

// ReadCenterline fills in a subject's true centreline from its CenterlineFile, or else from centerline.* or centreline.* in
// its folder, if there is one. Two such files are an error, and so is one in no path format. Pictures, notes, backups,
// Slicer's scenes and .doubts.mrk.json files of that name do not count.
func ReadCenterline(s *prepare.Subject, options ...pathfile.Option) error {
	if s.CenterlineFile == "" && s.Dir != "" {
		var err error
		if s.CenterlineFile, err = findCenterline(s.Dir); err != nil {
			return fmt.Errorf("subject %s: %w", s.Dir, err)
		}
	}
	if s.CenterlineFile == "" {
		return nil
	}
	var err error
	s.Centerline, err = pathfile.ReadOne(s.CenterlineFile, options...)
	return err
}

// centerlineSidecars end the names of files that go with a centreline and are none: Clew's doubts, Slicer's scene and
// its description of a table, pictures, notes and an editor's backups.
var centerlineSidecars = []string{
	".doubts.mrk.json", ".mrml", ".schema.csv", ".schema.tsv",
	".png", ".gif", ".jpg", ".jpeg", ".svg", ".pdf", ".html", ".md", ".log", ".bak", "~",
}

// findCenterline returns the centreline file in a subject's folder, or "" if it has none.
func findCenterline(dir string) (string, error) {
	var found []string
	entries, _ := os.ReadDir(dir) // preparing says what is wrong with the folder
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		stem, _, hasExtension := strings.Cut(name, ".")
		isSidecar := slices.ContainsFunc(centerlineSidecars, func(ending string) bool { return strings.HasSuffix(name, ending) })
		if (stem == "centerline" || stem == "centreline") && !isSidecar && (hasExtension || !entry.IsDir()) {
			found = append(found, entry.Name())
		}
	}
	switch {
	case len(found) == 0:
		return "", nil
	case len(found) > 1:
		return "", fmt.Errorf("it holds several centrelines, %s; keep one, or name the one to use", strings.Join(found, " and "))
	case !pathfile.CanRead(found[0]):
		return "", fmt.Errorf("%s is in no path format; save it as one of %s, or rename it if it is not the true centreline",
			found[0], strings.Join(pathfile.ReadExtensions(), ", "))
	}
	return filepath.Join(dir, found[0]), nil
}
