package pathfile

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/volume"
)

// Read returns the paths in a file, in the order in which they first appear there. None of them is empty.
func Read(path string, options ...Option) ([][]volume.World, error) {
	var paths [][]volume.World
	err := readFile(path, true, options, func(points []volume.World) bool {
		paths = append(paths, slices.Clone(points))
		return true
	})
	if err != nil {
		return nil, err
	}
	return paths, nil
}

// ReadOne returns the path in a file that must hold exactly one, such as a centreline.
func ReadOne(path string, options ...Option) ([]volume.World, error) {
	paths, err := Read(path, options...)
	if err != nil {
		return nil, err
	}
	if len(paths) != 1 {
		return nil, fmt.Errorf("%s: it holds %d paths, but a centreline is one", path, len(paths))
	}
	return paths[0], nil
}

// ReadSeq yields what [Read] returns, one path at a time. Each slice is valid until the next is yielded.
// An error ends the sequence, and may come after some paths.
func ReadSeq(path string, options ...Option) iter.Seq2[[]volume.World, error] {
	return func(yield func([]volume.World, error) bool) {
		if err := readFile(path, false, options, func(points []volume.World) bool { return yield(points, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func readFile(path string, keepsAll bool, options []Option, yield func([]volume.World) bool) error {
	f, err := formatOf(path)
	if err != nil {
		return err
	}
	file, err := inputfile.Open(path)
	if err != nil {
		return readError(path, err)
	}
	defer file.Close()
	in := input{file: file, size: file.Size(), keepsAll: keepsAll, yield: yield, warn: warnAbout(path, options)}
	return readError(path, in.decode(f))
}

func warnAbout(path string, options []Option) func(message string) {
	warn := newSettings(options).warn
	return func(message string) {
		if warn != nil {
			warn(path + ": " + message)
		}
	}
}

// errStopped unwinds a decoder when its caller wants no more.
var errStopped = errors.New("stopped")

var errTruncated = errors.New("the file ends too soon: it is truncated")

func readError(path string, err error) error {
	if err == nil || errors.Is(err, errStopped) {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("read %s: %w", path, err)
}

// excerpt quotes the start of some text from a file, for a message.
func excerpt(text string) string {
	if len(text) > 60 {
		return fmt.Sprintf("%.60q...", text)
	}
	return fmt.Sprintf("%q", text)
}
