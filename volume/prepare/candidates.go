package prepare

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clew/clew/volume"
)

// volumeStem returns a file's name without its folder and extension, and whether that is a volume's extension.
func volumeStem(path string) (string, bool) {
	name := filepath.Base(path)
	for _, extension := range volume.Extensions() {
		if at := len(name) - len(extension) - 1; at > 0 && strings.EqualFold(name[at:], "."+extension) {
			return name[:at], true
		}
	}
	return name, false
}

// entriesOf returns the paths in dir that keep accepts. A folder that cannot be listed offers nothing.
func entriesOf(dir string, keep func(path string) bool) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); keep(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// volumesNamed returns the files in dir that have one of the stems and a volume's extension.
func volumesNamed(dir string, stems ...string) []string {
	return entriesOf(dir, func(path string) bool {
		stem, isVolume := volumeStem(path)
		return isVolume && slices.ContainsFunc(stems, func(s string) bool { return plainName(s) == plainName(stem) }) && !isFolder(path)
	})
}

// onlyOne returns the one volume among the paths, or "" if there is none. A link to another is no second volume, and
// nor is the file in which a header finds its voxels.
func onlyOne(what string, paths []string) (string, error) {
	switch len(paths) {
	case 0:
		return "", nil
	case 1:
		return paths[0], nil
	}
	var distinct, parts []string
	for _, path := range paths {
		if files, err := volume.Files(path); err == nil && !isFolder(path) {
			parts = append(parts, slices.DeleteFunc(files, func(file string) bool { return sameFile(file, path) })...)
		}
	}
	for _, path := range paths {
		if !slices.ContainsFunc(slices.Concat(parts, distinct), func(other string) bool { return sameFile(path, other) }) {
			distinct = append(distinct, path)
		}
	}
	if len(distinct) == 1 {
		return distinct[0], nil
	}
	return "", fmt.Errorf("it holds several %s, %s; keep one", what, strings.Join(paths, " and "))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool { return compareFiles(a, b, os.SameFile) }

// isNewer reports whether a was written after b, by more than copying their folder explains.
func isNewer(a, b string) bool {
	return compareFiles(a, b, func(a, b os.FileInfo) bool { return a.ModTime().Sub(b.ModTime()) > time.Minute })
}

func compareFiles(a, b string, holds func(a, b os.FileInfo) bool) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && holds(infoA, infoB)
}
