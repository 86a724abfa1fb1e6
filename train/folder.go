package train

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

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

// checkUnused returns an error if a new run would replace another's work.
func (f folder) checkUnused() error {
	switch {
	case f.has(agent.PolicyFile):
		return fmt.Errorf("%s already holds a trained policy: use another folder, or delete that one", f)
	case f.has(runfile.Checkpoint) || f.has(runfile.Previous) || f.has(runfile.Best):
		return fmt.Errorf("%s holds an unfinished run: go on with --resume, use another folder, or delete that one", f)
	}
	return nil
}

// clear removes the files of an earlier run.
func (f folder) clear() error {
	for _, name := range []string{agent.PolicyFile, runfile.Best, runfile.Previous, runfile.Checkpoint, runfile.Metrics, runfile.Events, runfile.Curve} {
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
