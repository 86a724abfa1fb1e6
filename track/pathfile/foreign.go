package pathfile

import (
	"bytes"
	"io"
	"strings"

	"github.com/clew/clew/internal/files/inputfile"
)

// IsForeignMarkups reports whether a file holds Slicer markups that another program has saved, as it does after an edit.
// Such a program lays the file out otherwise than this package does.
func IsForeignMarkups(path string) bool {
	if !strings.HasSuffix(strings.ToLower(path), ".json") {
		return false
	}
	file, err := inputfile.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<16))
	return bytes.Contains(start, []byte(`"markups"`)) && !bytes.HasPrefix(start, []byte(`{"@schema": "`+markupsSchema+"\",\n\"markups\": ["))
}
