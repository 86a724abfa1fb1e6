package inputfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// MaxDeflateRatio is the most bytes that one byte of a gzip or zip stream can expand to.
const MaxDeflateRatio = 1032

// A File reads no further than the length that its file had when opened.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open opens a regular file that is not empty. Its error gives the cause and leaves naming the file to the caller.
func Open(path string) (*File, error) {
	info, err := os.Stat(path) // before opening, which would wait for ever on a pipe
	switch {
	case err != nil:
		return nil, cause(err)
	case info.IsDir():
		return nil, errors.New("it is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a pipe or a device, not a regular file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	return &File{io.NewSectionReader(f, 0, info.Size()), f}, nil
}

func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
