package train

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/train/internal/run"
)

// IsRun reports whether a folder holds a run's settings, and something that it has made.
func IsRun(dir string) bool {
	f := run.Folder(dir)
	return f.Has(ConfigFile) && slices.ContainsFunc([]string{agent.PolicyFile, run.Metrics, run.Checkpoint, run.Previous}, f.Has)
}

// A Status says how far the run in a folder has come.
type Status struct {
	Config Config
	// Checkpoint names the latest that is sound, and Steps is where it was saved. Both are zero if there is none.
	Checkpoint string
	Steps      int
	// Unreadable holds, by name, what is wrong with any later one.
	Unreadable map[string]error
	Policy     *agent.Policy // nil until the run has ended
}

// ReadStatus reads a run folder, which may be in use.
func ReadStatus(dir string) (s Status, err error) {
	f := run.Folder(dir)
	if s.Config, err = ReadConfig(f.Path(ConfigFile)); err != nil {
		return s, err
	}
	s.Unreadable = map[string]error{}
	for _, name := range []string{run.Checkpoint, run.Previous} {
		if r, err := readRecord(f.Path(name)); err != nil {
			s.Unreadable[name] = err
		} else if r != nil {
			s.Checkpoint, s.Steps = name, r.Steps
			break
		}
	}
	if f.Has(agent.PolicyFile) {
		s.Policy, err = agent.ReadPolicy(dir)
	}
	return s, err
}

// CheckpointSteps returns the environment steps that a run had taken when it saved a checkpoint.
func CheckpointSteps(path string) (int, error) {
	r, err := readRecord(path)
	switch {
	case err != nil:
		return 0, err
	case r == nil:
		return 0, fmt.Errorf("checkpoint %s: %w", path, fs.ErrNotExist)
	}
	return r.Steps, nil
}
