package npz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/memory"
)

const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 1 << 16
	maxTextLength  = 1 << 20
)

var (
	descrField = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([A-Za-z])(\d*)[^'"]*['"]`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// An array is a decoded .npy header and the bytes that follow it.
type array struct {
	shape   []int
	dtype   dtype.Type // Kind may also be 'U' or 'S', for text
	fortran bool
	data    []byte
}

// describe reads the header of an array that takes size bytes in all, and returns how many of those its data takes.
func describe(r io.Reader, size int64) (a *array, dataBytes int, err error) {
	rest := &io.LimitedReader{R: r, N: size}
	if a, err = readHeader(rest); err != nil {
		return nil, 0, err
	}
	n, err := dtype.Count(a.shape)
	if err != nil {
		return nil, 0, err
	}
	if a.isText() && n != 1 {
		return nil, 0, errors.New("it holds several strings")
	}
	switch dataBytes = n * a.dtype.Size; {
	case int64(dataBytes) > rest.N:
		return nil, 0, fmt.Errorf("the data is cut short: %d bytes of %d", rest.N, dataBytes)
	case int64(dataBytes) < rest.N:
		return nil, 0, fmt.Errorf("it holds %d bytes, but its header describes only %d", rest.N, dataBytes)
	}
	return a, dataBytes, nil
}

// readArray reads an array that takes size bytes in all.
func readArray(r io.Reader, size int64) (*array, error) {
	a, dataBytes, err := describe(r, size)
	if err != nil {
		return nil, err
	}
	if a.data, err = dtype.ReadBytes(r, dataBytes); err != nil {
		return nil, err
	}
	return a, readEnd(r)
}

// readEnd has a zip entry's checksum verified, which happens only once its end is read.
func readEnd(r io.Reader) error {
	if _, err := io.CopyN(io.Discard, r, 1); err != io.EOF {
		return err
	}
	return nil
}

func readHeader(r io.Reader) (*array, error) {
	var lead [8]byte
	if _, err := io.ReadFull(r, lead[:]); err != nil || string(lead[:6]) != magic {
		return nil, errors.New("it is not in the .npy format")
	}
	var length [4]byte
	width := 4
	switch lead[6] {
	case 1:
		width = 2
	case 2, 3:
	default:
		return nil, fmt.Errorf(".npy version %d is not supported", lead[6])
	}
	_, err := io.ReadFull(r, length[:width])
	n := binary.LittleEndian.Uint32(length[:])
	if err != nil || n > maxHeaderBytes {
		return nil, errors.New("its header is damaged")
	}
	text, err := dtype.ReadBytes(r, int(n))
	if err != nil {
		return nil, err
	}
	return parseHeader(string(text))
}

func parseHeader(text string) (*array, error) {
	descr, order, shape := descrField.FindStringSubmatch(text), orderField.FindStringSubmatch(text), shapeField.FindStringSubmatch(text)
	if order == nil || shape == nil {
		return nil, errors.New("its header is damaged")
	}
	if descr == nil {
		return nil, errors.New("it has a structured dtype; save it as plain numbers")
	}
	size, _ := strconv.Atoi(descr[3]) // a missing or huge size fails the checks below
	a := &array{
		dtype:   dtype.Type{Kind: descr[2][0], Size: size, BigEndian: descr[1] == ">"},
		fortran: order[1] == "True",
	}
	if !a.dtype.Valid() && !(a.isText() && size <= maxTextLength) {
		return nil, fmt.Errorf("its dtype %q is not supported; save it as booleans, integers or floats", descr[2]+descr[3])
	}
	if a.dtype.Kind == 'U' {
		a.dtype.Size *= 4
	}
	for _, field := range strings.FieldsFunc(shape[1], func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, fmt.Errorf("its shape (%s) is not a list of sizes", shape[1])
		}
		a.shape = append(a.shape, n)
	}
	return a, nil
}

func (a *array) isText() bool { return a.dtype.Kind == 'U' || a.dtype.Kind == 'S' }

func (a *array) text() string {
	if a.dtype.Kind == 'S' {
		return strings.TrimRight(string(a.data), "\x00")
	}
	var text strings.Builder
	dtype.Type{Kind: 'i', Size: 4, BigEndian: a.dtype.BigEndian}.Each(a.data, func(_ int, codes []float64) {
		for _, code := range codes {
			text.WriteRune(rune(code))
		}
	})
	return strings.TrimRight(text.String(), "\x00")
}

// values reads the numbers that follow a header, and returns them in C order. It decodes a block at a time, so that
// the file's bytes are never held whole.
func values[T any](a *array, r io.Reader, dataBytes int, convert func(float64) T) ([]T, error) {
	const blockValues = 1 << 14
	var zero T
	if err := memory.CheckFits(dataBytes / a.dtype.Size * int(unsafe.Sizeof(zero))); err != nil {
		return nil, fmt.Errorf("shape %v: %w", a.shape, err)
	}
	// A part must arrive before all are given memory, so that a header that overstates their number costs little.
	lead, err := dtype.ReadBytes(r, dataBytes/32)
	if err != nil {
		return nil, err
	}
	r = io.MultiReader(bytes.NewReader(lead), r)
	out := memory.Large[T](dataBytes / a.dtype.Size)
	raw, store := make([]byte, min(len(out), blockValues)*a.dtype.Size), storer(a, out, convert)
	for left := dataBytes; left > 0; left -= len(raw) {
		raw = raw[:min(len(raw), left)]
		if got, err := io.ReadFull(r, raw); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("the data is cut short: %d bytes of %d", dataBytes-left+got, dataBytes)
		} else if err != nil {
			return nil, err
		}
		a.dtype.Each(raw, func(_ int, block []float64) { store(block) })
	}
	return out, readEnd(r)
}

// storer returns a function that puts each next block of an array's values in its place.
func storer[T any](a *array, out []T, convert func(float64) T) func(block []float64) {
	at := 0
	if !a.fortran || len(a.shape) < 2 {
		return func(block []float64) {
			for i, v := range block {
				out[at+i] = convert(v)
			}
			at += len(block)
		}
	}
	strides, index := make([]int, len(a.shape)), make([]int, len(a.shape))
	stride := 1
	for axis, size := range slices.Backward(a.shape) {
		strides[axis] = stride
		stride *= size
	}
	return func(block []float64) {
		for _, v := range block {
			out[at] = convert(v)
			for axis, size := range a.shape {
				at += strides[axis]
				if index[axis]++; index[axis] < size {
					break
				}
				at -= size * strides[axis]
				index[axis] = 0
			}
		}
	}
}

// header returns the bytes that precede a C-ordered array's data, padded to a multiple of 64.
func header(descr string, shape []int) []byte {
	sizes := ""
	for _, size := range shape {
		sizes += strconv.Itoa(size) + ", "
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, strings.TrimSuffix(sizes, " "))
	text += strings.Repeat(" ", 63-(len(magic)+4+len(text))%64) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}
