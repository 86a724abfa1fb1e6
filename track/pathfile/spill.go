package pathfile

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
)

// A spill holds the lengths of the paths on disk, for the formats that list them after all the points.
type spill struct {
	file          *os.File
	w             *bufio.Writer
	paths, points int64
}

// newSpill makes its file beside the output, since the system's temporary folder may be in memory.
func (out *output) newSpill() (*spill, error) {
	file, err := os.CreateTemp(filepath.Dir(out.file.Name()), ".clew-*.tmp")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name()) // where an open file can be unlinked, not even a kill leaves it behind
	return &spill{file: file, w: bufio.NewWriter(file)}, nil
}

func (s *spill) add(length int) error {
	s.paths++
	s.points += int64(length)
	_, err := s.w.Write(binary.AppendUvarint(s.w.AvailableBuffer(), uint64(length)))
	return err
}

func (s *spill) replay(each func(length int) error) error {
	if err := s.w.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	r := bufio.NewReader(s.file)
	for range s.paths {
		length, err := binary.ReadUvarint(r)
		if err != nil {
			return err
		}
		if err := each(int(length)); err != nil {
			return err
		}
	}
	return nil
}

func (s *spill) close() {
	s.file.Close()
	os.Remove(s.file.Name())
}
