package atomicfile

import (
	"bufio"
	"errors"
	"io"
	"os"
)

// Write fills a temporary file near path and renames it into place, making missing folders on the way.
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
	var b Batch
	defer b.Discard()
	temporary, err := b.stage(change{path: path, previous: previous})
	if err != nil {
		return err
	}
	f, err := os.Create(temporary)
	if err != nil {
		return failure(path, err)
	}
	defer f.Close()
	if err := fill(f); err != nil {
		return failure(path, err)
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return failure(path, err)
	}
	return b.Commit()
}
