package train

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pelletier/go-toml/v2"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/internal/runfile"
)

// ConfigFile is the name of the settings in a run folder.
const ConfigFile = "config.toml"

// A folder is the path of a run folder.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// lock makes the folder, and keeps other runs out of it until the lock is closed or the process dies. The lock's
// file stays: removing it would let two runs lock two files of one name.
func (f folder) lock(warn func(string)) (*flock.Flock, error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, fmt.Errorf("make the run folder: %w", err)
	}
	lock := flock.New(f.path(runfile.Lock), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	switch held, err := lock.TryLock(); {
	case errors.Is(err, errors.ErrUnsupported):
		warn(fmt.Sprintf("the file system of %s has no locks, so nothing keeps a second run out of it", f))
	case err != nil:
		return nil, fmt.Errorf("lock the run folder %s: %w", f, err)
	case !held:
		return nil, fmt.Errorf("another run is writing %s: wait for it, or use another folder", f)
	}
	return lock, nil
}

// RunFiles returns the names of the files that a run may write in its folder.
func RunFiles() []string {
	return []string{agent.PolicyFile, runfile.Best, runfile.Previous, runfile.Checkpoint, runfile.Metrics, runfile.Events, runfile.Curve, ConfigFile}
}

// holdsRun reports whether a run has been begun in the folder.
func (f folder) holdsRun() bool {
	return f.has(runfile.Checkpoint) || f.has(runfile.Previous) || f.has(agent.PolicyFile) || f.has(ConfigFile) && f.has(runfile.Lock)
}

const elsewhere = "use another folder, or give --force to replace it"

// checkUnused returns an error if a new run would replace another's work, or the user's. Settings that are the run's own
// may be there already.
func (f folder) checkUnused(run identity) error {
	switch {
	case f.has(agent.PolicyFile):
		return fmt.Errorf("%s already holds a trained policy: %s", f, elsewhere)
	case f.has(runfile.Checkpoint) || f.has(runfile.Previous) || f.has(runfile.Best):
		return fmt.Errorf("%s holds an unfinished run: go on with --resume, %s", f, elsewhere)
	case f.has(ConfigFile):
		text, readErr := os.ReadFile(f.path(ConfigFile))
		if found, err := settingDifferences(string(text), run.Config); readErr != nil || err != nil || len(found) > 0 {
			return fmt.Errorf("%s holds other settings than this run's: %s", f.path(ConfigFile), elsewhere)
		}
	}
	return f.checkLogs(false)
}

// checkLogs returns an error if the folder has a table or a curve that is not this run's. A run that has not been begun
// has no rows, though it may have been killed after writing the header.
func (f folder) checkLogs(begun bool) error {
	table, _ := os.ReadFile(f.path(runfile.Metrics))
	header, rows, _ := bytes.Cut(table, []byte("\n"))
	logged := begun && f.has(runfile.Events)
	switch {
	case len(table) > 0 && !(bytes.HasPrefix(header, []byte("steps,")) && (logged || len(rows) == 0 && f.has(runfile.Lock))):
		return fmt.Errorf("%s is not of this run: %s", f.path(runfile.Metrics), elsewhere)
	case f.has(runfile.Curve) && !logged:
		return fmt.Errorf("%s is not of this run: %s", f.path(runfile.Curve), elsewhere)
	}
	return nil
}

// hasOwnConfig reports whether the folder's settings were typed or edited by the user, and so are to stay as they are.
func (f folder) hasOwnConfig() bool {
	text, err := os.ReadFile(f.path(ConfigFile))
	if err != nil {
		return false
	}
	c, err := decodeConfig(bytes.NewReader(text))
	written, _ := toml.Marshal(c)
	return err != nil || !bytes.Equal(text, written)
}

// clear removes what an earlier run has made.
func (f folder) clear() error {
	for _, name := range RunFiles() {
		if name == ConfigFile {
			continue
		}
		if err := f.remove(name); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) remove(name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
