package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The names of temporary files.
const prefix, suffix = ".clew-", ".tmp"

// Write fills a temporary file beside path and renames it into place, making missing folders on the way.
// On an error, a file already at path is left as it was.
func Write(path string, fill func(io.Writer) error) error { return Rotate(path, "", fill) }

// Rotate is Write, but a file already at path moves to previous, once the new one is whole. A crash between the
// two renames leaves only previous.
func Rotate(path, previous string, fill func(io.Writer) error) error {
	return replace(path, previous, func(f *os.File) error {
		w := bufio.NewWriterSize(f, 1<<16)
		if err := fill(w); err != nil {
			return err
		}
		return w.Flush()
	})
}

// WriteFile is Write without a buffer, for formats that go back to finish their header.
func WriteFile(path string, fill func(*os.File) error) error { return replace(path, "", fill) }

func replace(path, previous string, fill func(*os.File) error) error {
	if err := write(path, previous, fill); err != nil {
		// The temporary name means nothing to the user.
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
			err = linkErr.Err
		}
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func write(path, previous string, fill func(*os.File) error) error {
	mode := fs.FileMode(0o666)
	switch info, err := os.Stat(path); {
	case err != nil:
	case info.IsDir():
		return errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return errors.New("it is a pipe or a device, not a regular file")
	default:
		mode = info.Mode().Perm() | 0o600 // a private file stays private
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(dir, prefix+rand.Text()+suffix)
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	defer f.Close()

	if err := fill(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if previous != "" {
		if err := os.Rename(path, previous); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	syncFolder(dir)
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

// Sweep removes the temporary files that killed processes left in a folder. No write may be under way there.
func Sweep(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}
