package dicom

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

// A tag is an element's group, then its number.
type tag uint32

const (
	transferSyntax   tag = 0x0002_0010
	imageType        tag = 0x0008_0008
	instanceUID      tag = 0x0008_0018
	modality         tag = 0x0008_0060
	description      tag = 0x0008_103e
	seriesUID        tag = 0x0020_000e
	seriesNumber     tag = 0x0020_0011
	imagePosition    tag = 0x0020_0032
	imageOrientation tag = 0x0020_0037
	samplesPerPixel  tag = 0x0028_0002
	frameCount       tag = 0x0028_0008
	rowCount         tag = 0x0028_0010
	columnCount      tag = 0x0028_0011
	pixelSpacing     tag = 0x0028_0030 // the last that is needed
	itemEnd          tag = 0xfffe_e00d
	sequenceEnd      tag = 0xfffe_e0dd
)

const (
	markAt          = 128
	undefinedLength = math.MaxUint32
	maxValueBytes   = 1024
	maxHeaderBytes  = 1 << 26
)

// Begins knows a file by its mark, or by the first tag of the older kind that has none.
func Begins(lead string) bool {
	return hasMark(lead) || strings.HasPrefix(lead, "\x08\x00\x05\x00") || strings.HasPrefix(lead, "\x08\x00\x00\x00\x04\x00")
}

func hasMark(lead string) bool { return strings.HasPrefix(lead[min(markAt, len(lead)):], "DICM") }

// A header holds the values of those of the tags above that a file has outside any sequence, as text.
type header map[tag]string

// readHeader returns nil if the file is not DICOM, or is of the deflated kind that holds reports.
func readHeader(file io.Reader) (header, error) {
	s := scanner{Reader: bufio.NewReader(io.LimitReader(file, maxHeaderBytes))}
	lead, _ := s.Peek(markAt + 4)
	if !Begins(string(lead)) {
		return nil, nil
	}
	if hasMark(string(lead)) {
		s.Discard(len(lead))
	}
	h := header{}
	for depth := 0; ; {
		next, err := s.Peek(2)
		if len(next) == 0 && err == io.EOF && depth == 0 {
			return h, nil
		}
		// The elements that name the encoding come first, and have one of their own.
		s.order, s.explicit = binary.LittleEndian, true
		if string(next) != "\x02\x00" {
			switch h[transferSyntax] {
			case "", "1.2.840.10008.1.2":
				s.explicit = false
			case "1.2.840.10008.1.2.2":
				s.order = binary.BigEndian
			case "1.2.840.10008.1.2.1.99":
				return nil, nil
			}
		}
		t, length, err := s.element(depth)
		switch {
		case err != nil:
		case depth == 0 && t > pixelSpacing:
			return h, nil
		case length == undefinedLength:
			depth++
		case t == itemEnd || t == sequenceEnd:
			depth--
		case depth == 0 && wanted(t) && length <= maxValueBytes:
			h[t], err = s.value(t, int(length))
		default:
			_, err = s.Discard(int(min(length, maxHeaderBytes)))
		}
		if err != nil {
			return nil, fmt.Errorf("its header is damaged or cut short: %w", err)
		}
	}
}

func wanted(t tag) bool {
	switch t {
	case transferSyntax, imageType, instanceUID, modality, description, seriesUID, seriesNumber:
		return true
	}
	return t == imagePosition || t == imageOrientation || t >= samplesPerPixel
}

type scanner struct {
	*bufio.Reader
	order    binary.ByteOrder
	explicit bool // elements name their type
	// unknownAt is the depth inside an open element of unknown type, or 0. What that holds never names its types.
	unknownAt int
}

// element reads what precedes a value.
func (s *scanner) element(depth int) (t tag, length uint32, err error) {
	var b [8]byte
	if _, err := io.ReadFull(s, b[:]); err != nil {
		return 0, 0, err
	}
	if depth < s.unknownAt {
		s.unknownAt = 0
	}
	t = tag(s.order.Uint16(b[:]))<<16 | tag(s.order.Uint16(b[2:]))
	if !s.explicit || s.unknownAt > 0 || t>>16 == itemEnd>>16 {
		return t, s.order.Uint32(b[4:]), nil
	}
	kind := string(b[4:6])
	if !strings.Contains("OB OD OF OL OV OW SQ SV UC UN UR UT UV", kind) {
		return t, uint32(s.order.Uint16(b[6:])), nil
	}
	_, err = io.ReadFull(s, b[:4])
	if length = s.order.Uint32(b[:]); kind == "UN" && length == undefinedLength {
		s.unknownAt = depth + 1
	}
	return t, length, err
}

func (s *scanner) value(t tag, length int) (string, error) {
	b := make([]byte, length)
	_, err := io.ReadFull(s, b)
	if length == 2 && (t == samplesPerPixel || t == rowCount || t == columnCount) {
		return strconv.Itoa(int(s.order.Uint16(b))), err
	}
	return strings.Trim(string(b), " \x00"), err
}

// integer returns 0 for a value that is absent or is no number.
func (h header) integer(t tag) int {
	n, _ := strconv.ParseInt(h[t], 10, 32)
	return int(n)
}

// numbers returns nil unless the value is n numbers of a sensible size.
func (h header) numbers(t tag, n int) (numbers []float64) {
	for word := range strings.SplitSeq(h[t], `\`) {
		v, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || !(math.Abs(v) < 1e9) {
			return nil
		}
		numbers = append(numbers, v)
	}
	if len(numbers) != n {
		return nil
	}
	return numbers
}

func vector(v []float64) r3.Vec { return r3.Vec{X: v[0], Y: v[1], Z: v[2]} }
