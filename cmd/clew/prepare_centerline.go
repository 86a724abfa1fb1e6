package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume/prepare"
)

// readSubjectCenterline fills in the subject's centreline from the file it names, or else from one in its folder.
func readSubjectCenterline(s *prepare.Subject, options ...pathfile.Option) error {
	if s.CenterlineFile == "" && s.Dir != "" {
		var found []string
		entries, _ := os.ReadDir(s.Dir) // preparing says what is wrong with the folder
		for _, entry := range entries {
			stem, _, _ := strings.Cut(strings.ToLower(entry.Name()), ".")
			if (stem == "centerline" || stem == "centreline") && pathfile.CheckExtension(entry.Name()) == nil {
				found, s.CenterlineFile = append(found, entry.Name()), filepath.Join(s.Dir, entry.Name())
			}
		}
		if len(found) > 1 {
			return fmt.Errorf("subject %s: it holds several centrelines, %s; keep one", s.Dir, strings.Join(found, " and "))
		}
	}
	if s.CenterlineFile == "" {
		return nil
	}
	paths, err := pathfile.Read(s.CenterlineFile, options...)
	if err != nil {
		return err
	}
	if len(paths) != 1 {
		return fmt.Errorf("%s: it holds %d paths, but a centreline is one", s.CenterlineFile, len(paths))
	}
	s.Centerline = paths[0]
	return nil
}
