package nifti

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/clew/clew/internal/files/dtype"
)

// ErrFormat says that a file is of some other format.
var ErrFormat = errors.New("it is not a NIfTI file")

// A field is a run of numbers in the header.
type field struct {
	offset int
	kind   byte
	size   int
}

// A layout places the fields that matter. The two versions hold the same ones, at different widths.
type layout struct {
	size, magicAt, descriptionAt int
	magic, pairMagic             string
	dim, datatype                field // datatype is followed by bitpix
	pixdim, voxOffset            field
	scaling                      field // slope, intercept
	units                        field
	formCodes                    field // qform, sform
	quaternion                   field // b, c, d, then the x, y and z offsets
	sform                        field // three rows of four
}

var layouts = []layout{
	{
		size: 348, magicAt: 344, descriptionAt: 148, magic: "n+1\x00", pairMagic: "ni1\x00",
		dim: field{40, 'i', 2}, datatype: field{70, 'i', 2}, pixdim: field{76, 'f', 4}, voxOffset: field{108, 'f', 4},
		scaling: field{112, 'f', 4}, units: field{123, 'u', 1}, formCodes: field{252, 'i', 2},
		quaternion: field{256, 'f', 4}, sform: field{280, 'f', 4},
	},
	{
		size: 540, magicAt: 4, descriptionAt: 240, magic: "n+2\x00", pairMagic: "ni2\x00",
		dim: field{16, 'i', 8}, datatype: field{12, 'i', 2}, pixdim: field{104, 'f', 8}, voxOffset: field{168, 'i', 8},
		scaling: field{176, 'f', 8}, units: field{500, 'i', 4}, formCodes: field{344, 'i', 4},
		quaternion: field{352, 'f', 8}, sform: field{400, 'f', 8},
	},
}

var datatypes = map[int]dtype.Type{
	2: {Kind: 'u', Size: 1}, 512: {Kind: 'u', Size: 2}, 768: {Kind: 'u', Size: 4}, 1280: {Kind: 'u', Size: 8},
	256: {Kind: 'i', Size: 1}, 4: {Kind: 'i', Size: 2}, 8: {Kind: 'i', Size: 4}, 1024: {Kind: 'i', Size: 8},
	16: {Kind: 'f', Size: 4}, 64: {Kind: 'f', Size: 8},
}

var otherDatatypes = map[int]string{
	1: " (single bits)", 32: " (complex)", 1792: " (complex)", 2048: " (complex)", 128: " (RGB)", 2304: " (RGBA)",
	1536: " (long double, whose layout depends on the machine that wrote it)",
}

type header struct {
	layout
	bigEndian bool
	paired    bool // the voxels are in a file of their own
	bytes     []byte
}

func readHeader(r io.Reader) (*header, error) {
	var lead [4]byte
	if _, err := io.ReadFull(r, lead[:]); err == io.EOF {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, fmt.Errorf("the file is damaged or cut short: %w", err)
	}
	for _, l := range layouts {
		// The header opens with its own size, which also tells the byte order.
		bigEndian := binary.BigEndian.Uint32(lead[:]) == uint32(l.size)
		if !bigEndian && binary.LittleEndian.Uint32(lead[:]) != uint32(l.size) {
			continue
		}
		rest, err := dtype.ReadBytes(r, l.size-len(lead))
		if err != nil {
			return nil, fmt.Errorf("header: %w", err)
		}
		h := &header{layout: l, bigEndian: bigEndian, bytes: append(lead[:], rest...)}
		magic := string(h.bytes[l.magicAt:][:4])
		if h.paired = magic == l.pairMagic; h.paired || magic == l.magic {
			return h, nil
		}
		if l.size == layouts[0].size {
			return nil, errors.New("it has no NIfTI mark: it is damaged, or is Analyze 7.5, which does not tell left from right; convert the original scan to NIfTI")
		}
	}
	return nil, ErrFormat
}

func (h *header) numbers(f field, n int) []float64 {
	values := make([]float64, n)
	dtype.Type{Kind: f.kind, Size: f.size, BigEndian: h.bigEndian}.Decode(values, h.bytes[f.offset:])
	return values
}

func (h *header) number(f field) float64 { return h.numbers(f, 1)[0] }

func (h *header) shape() ([]int, error) {
	dim := h.numbers(h.dim, 8)
	if dim[0] < 1 || dim[0] > 7 {
		return nil, fmt.Errorf("the header claims %v axes", dim[0])
	}
	var shape []int
	for axis, size := range dim[1:][:int(dim[0])] {
		if size < 1 || size > dtype.MaxValues {
			return nil, fmt.Errorf("the header claims a size of %v for axis %d", size, axis+1)
		}
		shape = append(shape, int(size))
	}
	return shape, nil
}

func (h *header) valueType() (dtype.Type, error) {
	code := int(h.number(h.datatype))
	t, ok := datatypes[code]
	if !ok {
		return t, fmt.Errorf("datatype %d%s is not supported: voxels must be integers or 32- or 64-bit floats", code, otherDatatypes[code])
	}
	t.BigEndian = h.bigEndian
	return t, nil
}

// scale returns the line that maps stored values to real ones. Writers say "none" with a slope of 0 or NaN.
func (h *header) scale() (slope, intercept float64) {
	s := h.numbers(h.scaling, 2)
	if s[0] == 0 || math.IsNaN(s[0]) || math.IsInf(s[0], 0) {
		return 1, 0
	}
	if math.IsNaN(s[1]) {
		return s[0], 0
	}
	return s[0], s[1]
}
