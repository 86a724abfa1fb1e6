package pathfile

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

var vtpTypes = map[string]vtkType{
	"Float32": {bytes: 4, float: true}, "Float64": {bytes: 8, float: true},
	"Int8": {bytes: 1}, "Int16": {bytes: 2}, "Int32": {bytes: 4}, "Int64": {bytes: 8},
	"UInt8": {bytes: 1, unsigned: true}, "UInt16": {bytes: 2, unsigned: true},
	"UInt32": {bytes: 4, unsigned: true}, "UInt64": {bytes: 8, unsigned: true},
	"String": {bytes: 1, unsigned: true},
}

var errShortArray = errors.New("an array holds fewer values than the file says: it is damaged")

// A vtpStorage opens the arrays of one file.
type vtpStorage struct {
	in         *input
	document   *vtpDocument
	order      binary.ByteOrder
	headerType vtkType
	unpack     unpacker // nil if the arrays are not compressed
	budget     int64    // bytes that binary arrays may yet hold. They can overlap, so it is one for the whole file.
}

func newVTPStorage(in *input, d *vtpDocument) (s vtpStorage, err error) {
	s = vtpStorage{in: in, document: d, budget: max(anyExpansionBytes, maxExpansion*in.size)}
	orders := map[string]binary.ByteOrder{"": binary.LittleEndian, "LittleEndian": binary.LittleEndian, "BigEndian": binary.BigEndian}
	if s.order, err = choose("byte_order", d.attributes["byte_order"], orders); err != nil {
		return s, err
	}
	headerTypes := map[string]vtkType{"": vtpTypes["UInt32"], "UInt32": vtpTypes["UInt32"], "UInt64": vtpTypes["UInt64"]}
	if s.headerType, err = choose("header_type", d.attributes["header_type"], headerTypes); err != nil {
		return s, err
	}
	s.unpack, err = choose("compressor", d.attributes["compressor"], unpackers)
	return s, err
}

// choose returns what the value of an attribute stands for.
func choose[T any](attribute, value string, known map[string]T) (T, error) {
	meaning, ok := known[value]
	if !ok {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(name string) bool { return name == "" })
		return meaning, fmt.Errorf("%s is %s; want one of %s", attribute, excerpt(value), strings.Join(names, ", "))
	}
	return meaning, nil
}

// vtpValues are the numbers of one array.
type vtpValues struct {
	vtkScanner
	vtkType
}

// open refuses an array that is too small for count values.
func (s *vtpStorage) open(a vtpArray, count int64) (*vtpValues, error) {
	t, err := choose("type", a.Type, vtpTypes)
	if err != nil {
		return nil, err
	}
	var r io.Reader
	var holds int64
	if a.Format == "ascii" {
		r, holds = bytes.NewReader(a.Text), int64(len(a.Text))
	} else if r, holds, err = s.openBinary(a); err != nil {
		return nil, err
	} else {
		holds /= int64(t.bytes)
	}
	if count > holds {
		return nil, errShortArray
	}
	return &vtpValues{vtkScanner{r: bufio.NewReader(r), binary: a.Format != "ascii", order: s.order}, t}, nil
}

// openBinary returns an array's bytes and their number, which stands before them.
func (s *vtpStorage) openBinary(a vtpArray) (io.Reader, int64, error) {
	stored, err := s.stored(a)
	if err != nil {
		return nil, 0, err
	}
	header := &vtkScanner{r: bufio.NewReader(stored), binary: true, order: s.order}
	if s.unpack != nil {
		return s.openBlocks(header)
	}
	size, err := header.index(s.headerType)
	if err != nil {
		return nil, 0, err
	} else if size > s.in.size {
		return nil, 0, errShortArray
	}
	return io.LimitReader(header.r, size), size, s.spend(size)
}

func (s *vtpStorage) spend(bytes int64) error {
	if s.budget -= bytes; s.budget < 0 {
		return fmt.Errorf("the arrays are over the limit of %d times the file's size; if it is sound, save it without compression", maxExpansion)
	}
	return nil
}

// stored returns the bytes from the start of a binary array onwards.
func (s *vtpStorage) stored(a vtpArray) (io.Reader, error) {
	d := s.document
	switch {
	case a.Format == "binary":
		return &base64Groups{text: bytes.NewReader(slices.DeleteFunc(a.Text, isSpace))}, nil
	case a.Format != "appended":
		return nil, fmt.Errorf("format is %s; want ascii, binary or appended", excerpt(a.Format))
	case d.appendedAt == 0 || a.Offset < 0 || a.Offset > s.in.size-d.appendedAt:
		return nil, fmt.Errorf("there is no appended data at offset %d", a.Offset)
	}
	rest := io.NewSectionReader(s.in.file, d.appendedAt+a.Offset, s.in.size-d.appendedAt-a.Offset)
	switch d.appendedEncoding {
	case "raw":
		return rest, nil
	case "base64":
		return &base64Groups{text: bufio.NewReader(rest)}, nil
	}
	return nil, fmt.Errorf("the appended data's encoding is %s; want raw or base64", excerpt(d.appendedEncoding))
}

// base64Groups decodes four characters at a time. An array's header and its data may be padded separately, which
// the library's stream decoder refuses.
type base64Groups struct {
	text    io.Reader
	group   [4]byte
	decoded [3]byte
	left    []byte // of decoded
}

func (g *base64Groups) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(g.left) == 0 {
			if _, err := io.ReadFull(g.text, g.group[:]); err != nil {
				return n, err
			}
			size, err := base64.StdEncoding.Decode(g.decoded[:], g.group[:])
			if err != nil || size == 0 {
				return n, fmt.Errorf("found %s where base64 should be", excerpt(string(g.group[:])))
			}
			g.left = g.decoded[:size]
		}
		copied := copy(p[n:], g.left)
		n, g.left = n+copied, g.left[copied:]
	}
	return n, nil
}
