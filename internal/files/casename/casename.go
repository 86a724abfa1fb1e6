// Package casename keeps folders out of the files that Clew writes, since a folder's name may be a patient's.
package casename

import "path/filepath"

// Of returns a name, which may be a path, without its folders.
func Of(name string) string {
	if name == "" {
		return ""
	}
	return filepath.Base(name)
}
