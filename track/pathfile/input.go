package pathfile

import (
	"bufio"
	"errors"
	"io"

	"github.com/clew/clew/volume"
)

// An input is a file being decoded, and where its paths go.
type input struct {
	file     io.ReaderAt
	size     int64
	keepsAll bool // the caller holds every path in memory
	yield    func([]volume.World) bool
	warn     func(message string)

	path          []volume.World // the one being gathered
	paths, points int            // yielded so far
}

func (in *input) decode(f format) error {
	err := f.decode(in)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}

func (in *input) from(offset int64) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(in.file, offset, in.size-offset), 1<<16)
}

// expect refuses a file of that many points if the caller would hold them all.
func (in *input) expect(points int64) error {
	if in.keepsAll {
		return checkHeld(points)
	}
	return nil
}

// add appends a point to the current path.
func (in *input) add(p volume.World) error {
	if len(in.path) == maxPathPoints {
		return errLongPath
	}
	in.path = append(in.path, p)
	return nil
}

// endPath yields the current path, unless it is empty.
func (in *input) endPath() error {
	points := in.path
	in.path = in.path[:0]
	return in.emit(points)
}

func (in *input) emit(points []volume.World) error {
	if len(points) == 0 {
		return nil
	}
	if err := checkPath(in.paths, points); err != nil {
		return err
	}
	in.paths++
	in.points += len(points)
	if in.keepsAll {
		if err := checkCounted(int64(in.points), int64(len(points))); err != nil {
			return err
		}
	}
	if !in.yield(points) {
		return errStopped
	}
	return nil
}
