package nrrd

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

const (
	// maxSkipBytes bounds what a line skip, or a byte skip in unpacked data, passes over.
	maxSkipBytes = 1 << 24
	// atEnd is the byte skip which says that the voxels are the last bytes of the data.
	atEnd = -1
)

// readData returns the n values in data, and whether more follows them.
func (h *header) readData(data *io.SectionReader, n int) (values []float32, surplus bool, err error) {
	encoding := strings.ToLower(h.field("encoding"))
	isText := encoding == "ascii" || encoding == "text" || encoding == "txt"
	t, err := h.valueType(isText)
	if err != nil {
		return nil, false, err
	}
	lines, err := h.integer("line skip", 0, maxSkipBytes)
	if err != nil {
		return nil, false, err
	}
	if data, err = skipLines(data, lines); err != nil {
		return nil, false, err
	}
	least, greatest := atEnd, maxSkipBytes
	if encoding == "raw" {
		greatest = int(min(data.Size(), dtype.MaxValues))
	} else if isText || encoding == "hex" {
		least = 0
	}
	skip, err := h.integer("byte skip", least, greatest)
	if err != nil {
		return nil, false, err
	}

	var s *voxels.Stream
	switch {
	case isText:
		return voxels.ReadText(voxels.From(data, int64(skip)), n)
	case encoding == "raw":
		if skip == atEnd {
			skip = int(max(data.Size()-int64(n*t.Size), 0))
		}
		data, skip = voxels.From(data, int64(skip)), 0
		s = voxels.Plain(data, data.Size())
	case encoding == "hex":
		s, err = unhex(voxels.From(data, int64(skip)), n*t.Size)
		skip = 0
	case encoding == "gzip" || encoding == "gz":
		s, err = voxels.Gzip(data, data.Size())
	case encoding == "bzip2" || encoding == "bz2":
		s = voxels.Bzip2(data, data.Size())
	default:
		err = fmt.Errorf("encoding %.40q is not supported; use raw, gzip, bzip2, ascii or hex", encoding)
	}
	if err != nil {
		return nil, false, err
	}
	if skip == atEnd {
		s, err = lastBytes(s, n*t.Size)
	} else {
		err = s.Skip(int64(skip))
	}
	if err != nil {
		return nil, false, fmt.Errorf("byte skip: %w", err)
	}
	return voxels.ReadRest(s, t, n)
}

func skipLines(data *io.SectionReader, lines int) (*io.SectionReader, error) {
	r, offset := bufio.NewReader(io.NewSectionReader(data, 0, maxSkipBytes)), int64(0)
	for left := lines; left > 0; offset++ {
		c, err := r.ReadByte()
		if err != nil {
			return nil, fmt.Errorf(`"line skip" is %d, but the first %d bytes hold only %d lines`, lines, offset, lines-left)
		}
		if c == '\n' {
			left--
		}
	}
	return voxels.From(data, offset), nil
}

// lastBytes returns the last size bytes of a compressed stream, whose length only unpacking it can tell.
func lastBytes(s *voxels.Stream, size int) (*voxels.Stream, error) {
	if err := s.Holds(int64(size)); err != nil {
		return nil, err
	}
	all, err := io.ReadAll(io.LimitReader(s, int64(size)+maxSkipBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
	}
	if len(all)-size > maxSkipBytes {
		return nil, fmt.Errorf("more than the limit of %d bytes precedes the voxels", maxSkipBytes)
	}
	all = all[max(len(all)-size, 0):]
	return voxels.Plain(bytes.NewReader(all), int64(len(all))), nil
}

// unhex decodes hexadecimal digits, between which white space may stand anywhere.
func unhex(data *io.SectionReader, size int) (*voxels.Stream, error) {
	if data.Size() < 2*int64(size) {
		return nil, fmt.Errorf("voxels: the data is cut short: %d bytes cannot hold %d digits", data.Size(), 2*size)
	}
	r, digits := bufio.NewReader(data), make([]byte, 0, 2*size)
	for len(digits) < 2*size {
		c, err := r.ReadByte()
		if err != nil {
			return nil, fmt.Errorf("voxels: the data is cut short: %d digits of %d", len(digits), 2*size)
		}
		if c != ' ' && (c < '\t' || c > '\r') {
			digits = append(digits, c)
		}
	}
	raw, err := hex.AppendDecode(nil, digits)
	if err != nil {
		return nil, fmt.Errorf("voxels: %w", err)
	}
	return voxels.Plain(bytes.NewReader(raw), int64(len(raw))), nil
}
