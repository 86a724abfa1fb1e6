package run

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/clew/clew/agent"
)

// The files of a run, beside agent.PolicyFile.
const (
	Config     = "config.toml"
	Checkpoint = "checkpoint.clew"
	Previous   = "checkpoint.previous.clew"
	Best       = "best.safetensors"
	Metrics    = "metrics.csv"
	Events     = "events.out.tfevents.0.clew"
	Curve      = "learning-curve.png"
	Identity   = ".identity.json" // what the run is of, which outlasts its checkpoints
	Lock       = ".lock"
)

// A Folder is the path of a run folder.
type Folder string

func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

func (f Folder) Has(name string) bool {
	_, err := os.Stat(f.Path(name))
	return err == nil
}

// Lock makes the folder, and keeps other runs out of it until the lock is closed or the process dies. The lock's
// file stays: removing it would let two runs lock two files of one name.
func (f Folder) Lock(warn func(string)) (*flock.Flock, error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, fmt.Errorf("make the run folder: %w", err)
	}
	lock := flock.New(f.Path(Lock), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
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

// Files returns the names of the files that a run may write in its folder.
func Files() []string {
	return []string{agent.PolicyFile, Best, Previous, Checkpoint, Metrics, Events, Curve, Identity, Config}
}

// HoldsRun reports whether a run has been begun in the folder.
func (f Folder) HoldsRun() bool {
	return f.Has(Checkpoint) || f.Has(Previous) || f.Has(agent.PolicyFile) || f.Has(Config) && f.Has(Lock)
}

// Elsewhere is the mend for a folder that is in use.
const Elsewhere = "use another folder, or give --force to replace it"

// CheckLogs returns an error if the folder has a table or a curve that is not this run's. A run that has not been begun
// Has no rows, though it may have been killed after writing the header.
func (f Folder) CheckLogs(begun bool) error {
	table, _ := os.ReadFile(f.Path(Metrics))
	header, rows, _ := bytes.Cut(table, []byte("\n"))
	logged := begun && f.Has(Events)
	switch {
	case len(table) > 0 && !(bytes.HasPrefix(header, []byte("steps,")) && (logged || len(rows) == 0 && f.Has(Lock))):
		return fmt.Errorf("%s is not of this run: %s", f.Path(Metrics), Elsewhere)
	case f.Has(Curve) && !logged:
		return fmt.Errorf("%s is not of this run: %s", f.Path(Curve), Elsewhere)
	}
	return nil
}

// Clear removes what an earlier run has made.
func (f Folder) Clear() error {
	for _, name := range Files() {
		if name == Config {
			continue
		}
		if err := f.Remove(name); err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) Remove(name string) error {
	if err := os.Remove(f.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
