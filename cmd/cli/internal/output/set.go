package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
)

// A Set is the files of one job. Check each before the work, write them, and Commit. Defer Discard.
type Set struct {
	Force  bool
	Inputs []string

	checked []target
	batch   atomicfile.Batch
}

type target struct {
	path string
	// isFree marks a name that Clew chose because nothing had it, so that whatever appears there is another's.
	isFree bool
}

// ErrKept is wrapped by the error for a file that only Force would replace.
var ErrKept = errors.New("use another name, or give --force to replace it")

// Kept returns the error for a file that is not replaced, for a reason such as "is an input".
func Kept(path, reason string) error { return fmt.Errorf("%s %s: %w", path, reason, ErrKept) }

// CheckNamed returns an error if a file that the user has named may not be written.
func (s *Set) CheckNamed(path string) error {
	if err := s.check(path); err != nil {
		return err
	}
	if !s.Force && pathfile.IsForeign(path) && !track.IsProfile(path) {
		return Kept(path, "holds points that were saved by another program, and may be your own work")
	}
	s.checked = append(s.checked, target{path: path})
	return nil
}

// CheckChosen returns an error if a file whose name Clew has chosen may not be written or removed. If one is there, why
// gives the reason to keep it, or "" if there is none.
func (s *Set) CheckChosen(path string, why func(path string) string) error {
	if err := s.check(path); err != nil {
		return err
	}
	isFree := !Exists(path)
	if !isFree && !s.Force {
		if reason := why(path); reason != "" {
			return Kept(path, reason)
		}
	}
	s.checked = append(s.checked, target{path, isFree && !s.Force})
	return nil
}

func (s *Set) check(path string) error {
	for _, other := range s.checked {
		if sameFile(path, other.path) {
			return fmt.Errorf("%s would be written twice: give each output its own name", path)
		}
	}
	if info, err := os.Stat(path); err == nil && !s.Force && info.Mode().Perm()&0o222 == 0 {
		return Kept(path, "is read-only")
	}
	for _, input := range s.Inputs {
		if !s.Force && Exists(path) && sameFile(path, input) {
			return Kept(path, "is an input")
		}
	}
	return atomicfile.CheckWritable(path)
}

// Exists reports whether anything has the name, a broken link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// sameFile sees through links, and through other spellings of a path whose file is yet to be made.
func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(first, second)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// Write has write make a checked file at a temporary path with the same base name. If stamp is not nil, the file is
// then given it.
func (s *Set) Write(path string, stamp *Stamp, write func(temporary string) error) error {
	stage := func(string) (string, error) { return "", fmt.Errorf("write %s: it has not been checked", path) }
	for _, t := range s.checked {
		if t.path == path && t.isFree {
			stage = s.batch.Create
		} else if t.path == path {
			stage = s.batch.Replace
		}
	}
	temporary, err := stage(path)
	if err == nil {
		err = write(temporary)
	}
	if err == nil && stamp != nil {
		err = stamp.apply(temporary)
	}
	return atomicfile.Unstaged(err)
}

// Scratch makes a folder that lies inside dir and goes with Commit or Discard.
func (s *Set) Scratch(dir string) (string, error) { return s.batch.Scratch(dir) }

// Remove has Commit remove a checked file, which would be stale beside the others.
func (s *Set) Remove(path string) {
	if !slices.Contains(s.checked, target{path, true}) {
		s.batch.Remove(path)
	}
}

// ErrTaken is wrapped by the error of Commit if another process has written a file under a name that Clew chose.
var ErrTaken = errors.New("another run has just written it")

// Commit puts the files in place.
func (s *Set) Commit() error {
	defer s.Discard()
	err := s.batch.Commit()
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: %w", err, ErrTaken)
	}
	return err
}

// Discard drops what has not been committed, and forgets what was checked.
func (s *Set) Discard() {
	s.batch.Discard()
	s.checked = nil
}
