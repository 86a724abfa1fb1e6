package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Batch changes several files together: none is touched until all the new ones are whole. The zero value is empty.
// Call Discard when done with it, committed or not.
type Batch struct {
	stages  map[string]*stage // by the folder that they lie in
	changes []change
}

type change struct {
	path      string
	temporary string // empty for a removal
	previous  string // where the file at path moves to, if anywhere
	isNew     bool   // no file may be at path
}

// Replace returns where to write the file that Commit will put at path. It has the same name, in a temporary folder.
func (b *Batch) Replace(path string) (temporary string, err error) {
	return b.stage(change{path: path})
}

// Create is Replace, but Commit fails with [fs.ErrExist] if a file is at path by then.
func (b *Batch) Create(path string) (temporary string, err error) {
	return b.stage(change{path: path, isNew: true})
}

// Remove has Commit remove the file at path, if there is one.
func (b *Batch) Remove(path string) { b.changes = append(b.changes, change{path: path}) }

func (b *Batch) stage(c change) (temporary string, err error) {
	if err := checkReplaceable(c.path); err != nil {
		return "", failure(c.path, err)
	}
	s, err := b.stageIn(filepath.Dir(c.path))
	if err != nil {
		return "", failure(c.path, err)
	}
	c.temporary = filepath.Join(s.path, filepath.Base(c.path))
	b.changes = append(b.changes, c)
	return c.temporary, nil
}

// Scratch makes a private folder inside dir for temporary work, which Discard removes.
func (b *Batch) Scratch(dir string) (string, error) {
	s, err := b.stageIn(filepath.Clean(dir))
	if err != nil {
		return "", failure(dir, err)
	}
	path := filepath.Join(s.path, scratchName)
	return path, os.Mkdir(path, 0o777)
}

func (b *Batch) stageIn(dir string) (*stage, error) {
	if b.stages[dir] == nil {
		s, err := newStage(dir)
		if err != nil {
			return nil, err
		}
		if b.stages == nil {
			b.stages = map[string]*stage{}
		}
		b.stages[dir] = s
	}
	return b.stages[dir], nil
}

// Commit puts the files in place.
func (b *Batch) Commit() error {
	live.Lock() // Abandon waits, and so never splits a batch
	err := b.apply()
	live.Unlock()
	for dir := range b.stages {
		syncFolder(dir)
	}
	return err
}

func (b *Batch) apply() error {
	// The new files go first: another process can make them fail, and they can be taken back.
	var created []string
	for _, c := range b.changes {
		if !c.isNew {
			continue
		}
		if err := c.create(); err != nil {
			for _, path := range created {
				os.Remove(path)
			}
			return failure(c.path, err)
		}
		created = append(created, c.path)
	}
	for _, c := range slices.DeleteFunc(b.changes, func(c change) bool { return c.isNew }) {
		if err := c.replace(); err != nil {
			return failure(c.path, err)
		}
	}
	return nil
}

func (c change) create() error {
	if os.Link(c.temporary, c.path) == nil {
		return nil
	}
	if _, err := os.Lstat(c.path); err == nil {
		return fs.ErrExist
	}
	return os.Rename(c.temporary, c.path) // FAT and some network file systems have no links
}

func (c change) replace() error {
	if c.temporary == "" {
		return unlessMissing(os.Remove(c.path))
	}
	if info, err := os.Stat(c.path); err == nil {
		_ = os.Chmod(c.temporary, info.Mode().Perm()|0o600) // a private file stays private, where files have modes
	}
	if c.previous != "" {
		if err := unlessMissing(os.Rename(c.path, c.previous)); err != nil {
			return err
		}
	}
	return os.Rename(c.temporary, c.path)
}

// Discard removes whatever has not been committed, and empties the batch.
func (b *Batch) Discard() {
	for _, s := range b.stages {
		s.remove()
	}
	*b = Batch{}
}

// CheckWritable returns an error if a file could not be written at path. It leaves nothing behind.
func CheckWritable(path string) error {
	if err := checkReplaceable(path); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	// Missing folders are made when the file is written, in the nearest one that exists.
	dir := filepath.Dir(path)
	info, err := os.Stat(dir)
	for ; err != nil && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	if err == nil && !info.IsDir() {
		return fmt.Errorf("cannot write %s: %s is not a folder", path, dir)
	}
	s, err := newStage(dir)
	if err != nil {
		return fmt.Errorf("cannot write %s: %s: %w", path, dir, cause(err))
	}
	s.remove()
	return nil
}

func checkReplaceable(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
	case info.IsDir():
		return errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return errors.New("it is a pipe or a device, not a regular file")
	}
	return nil
}

// syncFolder makes a rename outlast a power cut. Windows and some network file systems cannot, and the file is
// in place all the same.
func syncFolder(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		f.Close()
	}
}

func failure(path string, err error) error { return fmt.Errorf("write %s: %w", path, cause(err)) }

// cause drops the temporary name, which means nothing to the user.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
