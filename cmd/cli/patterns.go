package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
)

// expandPatterns does for * and ? what the shells of Windows leave undone. An argument that names a file, or that
// matches none, stands for itself.
func expandPatterns(args []string) (paths []string) {
	isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	for _, arg := range args {
		var matches []string
		if _, err := os.Lstat(arg); err != nil && strings.ContainsAny(arg, "*?") {
			matches, _ = filepath.Glob(strings.ReplaceAll(arg, "[", "[[]")) // a malformed pattern matches none
			matches = slices.DeleteFunc(matches, isHidden)
		}
		if len(matches) == 0 {
			matches = []string{arg}
		}
		paths = append(paths, matches...)
	}
	return paths
}

// casePaths expands (CASE|DIR)... arguments.
func casePaths(args []string) ([]string, error) { return volume.CaseFiles(expandPatterns(args)...) }
