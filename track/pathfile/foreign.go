package pathfile

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"github.com/clew/clew/internal/files/inputfile"
)

// IsForeign reports whether a file holds points in a format that people edit, markups or CSV, and was last saved by another
// program. Such a program lays the file out otherwise than this package does.
func IsForeign(path string) bool {
	file, err := inputfile.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<16))
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		return bytes.Contains(start, []byte(`"markups"`)) && !bytes.HasPrefix(start, []byte(`{"@schema": "`+markupsSchema+"\",\n\"markups\": ["))
	case ".csv":
		for _, err := range ReadPointsSeq(path) {
			return err == nil && !bytes.HasPrefix(start, []byte(csvHeader))
		}
	}
	return false
}
