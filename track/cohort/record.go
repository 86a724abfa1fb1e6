package cohort

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/digest"
	"github.com/clew/clew/track/report"
)

const recordFolder, profileFolder = ".clew", "profiles"

// A record says what some of the folder's files were made from, in digests.
type record struct {
	Place  string `json:"place,omitempty"`  // where the subject lay
	Inputs string `json:"inputs,omitempty"` // the contents of its files
	Recipe string `json:"recipe,omitempty"` // the settings and the corrections
	// Files are those written, by their paths within the folder.
	Files map[string]string `json:"files"`

	Row      report.Subject  `json:"row,omitzero"`
	Pictures report.Pictures `json:"pictures,omitzero"`
}

// A folder is where a cohort's results lie.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func recordOf(subject string) string { return recordFolder + "/" + subject + ".json" }

// summaryRecord is no subject's.
const summaryRecord = recordFolder + "/summary"

// read returns an empty record if there is none. One that is damaged vouches for nothing, and is an error.
func (f folder) read(name string) (r record, err error) {
	text, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return record{}, fmt.Errorf("%s cannot be read; delete it, and the files that it is of: %w", f.path(name), err)
	}
	return r, nil
}

// isUsers reports whether a file is there, and is not as a record has it.
func (f folder) isUsers(r record, name string) bool {
	sum, err := digest.Files(f.path(name))
	return exists(f.path(name)) && (err != nil || sum != r.Files[name])
}

// commit writes files, and their record, together. A file with no function is removed.
func (f folder) commit(name string, r record, files map[string]func(path string) error) error {
	var batch atomicfile.Batch
	defer batch.Discard()
	r.Files = map[string]string{}
	for name, write := range files {
		if write == nil {
			batch.Remove(f.path(name))
			continue
		}
		temporary, err := batch.Replace(f.path(name))
		if err == nil {
			err = write(temporary)
		}
		if err == nil {
			r.Files[name], err = digest.Files(temporary)
		}
		if err != nil {
			return atomicfile.Unstaged(err)
		}
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	temporary, err := batch.Replace(f.path(name))
	if err != nil {
		return err
	}
	if err := os.WriteFile(temporary, text, 0o666); err != nil {
		return atomicfile.Unstaged(err)
	}
	return batch.Commit()
}
