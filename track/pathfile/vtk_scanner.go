package pathfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/clew/clew/volume"
)

// A vtkScanner reads a legacy VTK file: lines of keywords, each followed by numbers as text or big-endian.
// It also reads the numbers in an array of a .vtp file.
type vtkScanner struct {
	r      *bufio.Reader
	size   int64 // of the whole file
	binary bool
	order  binary.ByteOrder
	word   []byte
}

type vtkType struct {
	bytes           int
	float, unsigned bool
}

// The legacy format stores vtkIdType in 32 bits on every machine.
var vtkTypes = map[string]vtkType{
	"float": {bytes: 4, float: true}, "double": {bytes: 8, float: true},
	"char": {bytes: 1}, "signed_char": {bytes: 1}, "unsigned_char": {bytes: 1, unsigned: true},
	"short": {bytes: 2}, "unsigned_short": {bytes: 2, unsigned: true},
	"int": {bytes: 4}, "vtktypeint32": {bytes: 4}, "vtkidtype": {bytes: 4}, "unsigned_int": {bytes: 4, unsigned: true},
	"long": {bytes: 8}, "vtktypeint64": {bytes: 8},
	"unsigned_long": {bytes: 8, unsigned: true}, "vtktypeuint64": {bytes: 8, unsigned: true},
}

// vtkTypeOf returns the type that ends a line of keywords.
func vtkTypeOf(words []string) (vtkType, error) {
	t, ok := vtkTypes[strings.ToLower(words[len(words)-1])]
	if !ok {
		return t, fmt.Errorf("%s does not end in a type such as float or int", excerpt(strings.Join(words, " ")))
	}
	return t, nil
}

func (s *vtkScanner) line() (string, error) {
	b, err := s.r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return "", fmt.Errorf("a line of keywords is over the limit of %d bytes", s.r.Size())
	} else if err == io.EOF && len(b) > 0 {
		err = io.ErrUnexpectedEOF
	}
	return strings.TrimSpace(string(b)), err
}

// section returns the words of the next line that has any, passing over METADATA, which a blank line ends.
func (s *vtkScanner) section() ([]string, error) {
	for inMetadata := false; ; {
		line, err := s.line()
		if err != nil {
			return nil, err
		}
		if inMetadata = line == "METADATA" || inMetadata && line != ""; !inMetadata && line != "" {
			return strings.Fields(line), nil
		}
	}
}

// array reads the line "keyword type".
func (s *vtkScanner) array(keyword string) (vtkType, error) {
	words, err := s.section()
	if err != nil {
		return vtkType{}, err
	}
	if !strings.EqualFold(words[0], keyword) {
		return vtkType{}, fmt.Errorf("found %s where version 5 has %s", excerpt(words[0]), keyword)
	}
	return vtkTypeOf(words)
}

// count parses words[i] as a number of things that the file holds.
func (s *vtkScanner) count(words []string, i int) (int64, error) {
	if i < len(words) {
		if n, err := strconv.ParseInt(words[i], 10, 64); err == nil && n >= 0 {
			return n, s.fits(words, n, vtkTypes["char"])
		}
	}
	return 0, fmt.Errorf("%s lacks a valid count", excerpt(strings.Join(words, " ")))
}

// fits returns an error if the file is too small for n numbers.
func (s *vtkScanner) fits(words []string, n int64, t vtkType) error {
	bytes := int64(1)
	if s.binary {
		bytes = int64(t.bytes)
	}
	if n > s.size/bytes {
		return fmt.Errorf("%s needs more than the file's %d bytes: it is truncated or damaged", excerpt(strings.Join(words, " ")), s.size)
	}
	return nil
}

func (s *vtkScanner) number(t vtkType) (float64, error) {
	if !s.binary {
		return s.parseNumber()
	}
	b, err := take(s.r, t.bytes)
	if err != nil {
		return 0, err
	}
	if t.float {
		return floatType{t.bytes, s.order}.value(b), nil
	}
	var bits uint64
	for i, c := range b {
		if s.order == binary.BigEndian {
			i = len(b) - 1 - i
		}
		bits |= uint64(c) << (8 * i)
	}
	if t.unsigned {
		return float64(bits), nil
	}
	unused := 64 - 8*t.bytes
	return float64(int64(bits<<unused) >> unused), nil
}

// readWorld allocates as the points come, since n may be a lie. It never returns nil with no error.
func (s *vtkScanner) readWorld(n int64, t vtkType) (points []volume.World, err error) {
	points = []volume.World{}
	for range n {
		var p volume.World
		for i := range p {
			if p[i], err = s.number(t); err != nil {
				return nil, err
			}
		}
		points = append(points, p)
	}
	return points, nil
}

func (s *vtkScanner) parseNumber() (float64, error) {
	const maxDigits = 400
	for s.word = s.word[:0]; len(s.word) < maxDigits; {
		c, err := s.r.ReadByte()
		if len(s.word) > 0 && (err == io.EOF || isSpace(c)) {
			break
		} else if err != nil {
			return 0, err
		} else if !isSpace(c) {
			s.word = append(s.word, c)
		}
	}
	x, err := strconv.ParseFloat(string(s.word), 64)
	if err != nil || len(s.word) == maxDigits {
		return 0, fmt.Errorf("found %s where a number should be", excerpt(string(s.word)))
	}
	return x, nil
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }

func (s *vtkScanner) index(t vtkType) (int64, error) {
	x, err := s.number(t)
	if err == nil && (x < 0 || x > 1<<53 || x != math.Trunc(x)) {
		err = fmt.Errorf("found %v where a count or a point's index should be", x)
	}
	return int64(x), err
}

// text reads one value of a string array, and returns no more than its start.
func (s *vtkScanner) text() (string, error) {
	if !s.binary {
		return s.line()
	}
	// The top two bits say whether the length takes 8, 4, 2 or 1 bytes.
	first, err := s.r.ReadByte()
	if err != nil {
		return "", err
	}
	rest, err := take(s.r, 8>>(first>>6)-1)
	if err != nil {
		return "", err
	}
	length := int64(first & 63)
	for _, c := range rest {
		length = length<<8 | int64(c)
	}
	start, _ := s.r.Peek(int(min(length, 16)))
	text := string(start)
	_, err = s.r.Discard(int(min(length, s.size)))
	return text, err
}
