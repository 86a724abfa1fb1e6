package volume

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CaseFiles expands names of cases and folders: a file stands for itself, and a folder for the .npz files
// directly in it. The result is sorted and has no repeats, so the order of the names cannot change a run.
func CaseFiles(names ...string) ([]string, error) {
	var paths []string
	for _, name := range names {
		found, err := casesAt(name)
		if err != nil {
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err
			}
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func casesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{filepath.Clean(path)}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		// Hidden files include the "._NAME.npz" that macOS leaves on shared drives.
		name := entry.Name()
		if !entry.IsDir() && !strings.HasPrefix(name, ".") && strings.EqualFold(filepath.Ext(name), ".npz") {
			paths = append(paths, filepath.Join(path, name))
		}
	}
	if len(paths) == 0 {
		return nil, errors.New("no .npz cases in this folder; make some with 'clew prepare' or 'clew phantom'")
	}
	return paths, nil
}
