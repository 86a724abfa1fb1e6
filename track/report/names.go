package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/clew/clew/internal/files/casename"
)

// names returns what a file calls each case. It is never a path, since a folder's name may be a patient's. Cases of one
// name are numbered in the order in which they came, the skipped ones last.
func (e *Evaluation) names() map[string]string {
	names, taken := map[string]string{}, map[string]bool{}
	add := func(path string) {
		if _, known := names[path]; known {
			return
		}
		name := casename.Of(path)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s (%d)", casename.Of(path), n)
		}
		names[path], taken[name] = name, true
	}
	for _, episode := range e.Cases {
		add(episode.Case)
	}
	for _, s := range e.Skipped {
		add(s.Case)
	}
	return names
}

// withoutFolder takes the folder of a case's path out of a message about it.
func withoutFolder(message, path string) string {
	if _, name := filepath.Split(path); name != path {
		return strings.ReplaceAll(message, path, name)
	}
	return message
}
