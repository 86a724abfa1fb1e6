package voxels

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/memory"
)

// An Image is the content of a file.
type Image struct {
	Shape    []int         // of every axis, in the file's order
	Grid     [3]int        // the sizes of the spatial axes i, j and k
	Affine   [4][4]float64 // voxel (i, j, k) to RAS millimetres
	Data     []float32     // scaled; i runs fastest, then j, k and any other axes
	Labels   map[int]string
	Segments map[int]Segment // where each label is stored, if there are several layers of labels
	Warnings []string
	Writer   string            // as volume.Volume.Writer
	Header   map[string]string // as volume.Volume.Header

	// DataFiles are the names by which Load will ask for other files.
	DataFiles []string

	// Load fills Data, and may add to Warnings. Call it once, while the image's files are open.
	Load func() error
}

// A Segment is the voxels of one value in one of an image's 3D arrays.
type Segment struct{ Layer, Value int }

const (
	blockValues = 1 << 14
	// trustedShare is the part of compressed voxels, as one over this, that must arrive before all are given
	// memory, so that a header that overstates its size costs little.
	trustedShare = 32
)

// Read returns n values, each times slope plus intercept. It decodes a block at a time, so that the file's bytes
// are never held whole.
func Read(s *Stream, t dtype.Type, n int, slope, intercept float64) ([]float32, error) {
	size := int64(n * t.Size)
	if err := s.Holds(size); err != nil {
		return nil, fmt.Errorf("voxels: %w", err)
	}
	var r io.Reader = s
	if s.compressed {
		lead := new(bytes.Buffer)
		if got, err := io.CopyN(lead, s, size/trustedShare); err != nil {
			return nil, fmt.Errorf("voxels: %w", cutShort(err, got, size))
		}
		r = io.MultiReader(lead, s)
	}

	data, raw := memory.Large[float32](n), make([]byte, min(n, blockValues)*t.Size)
	zeros := make([]byte, len(raw))
	for first := 0; first < n; first += blockValues {
		block := data[first:min(first+blockValues, n)]
		if got, err := io.ReadFull(r, raw[:len(block)*t.Size]); err != nil {
			return nil, fmt.Errorf("voxels: %w", cutShort(err, int64(first*t.Size+got), size))
		}
		// Pages that are never written cost no memory, and most of a mask is zero.
		if intercept != 0 || !bytes.Equal(raw, zeros) {
			decode(block, raw, t, slope, intercept)
		}
	}
	return data, nil
}

// SurplusWarning is for a file in which more follows the voxels.
const SurplusWarning = "it holds more data than its header describes, so the header's sizes or type may be wrong"

// ReadRest returns the n values that should end a stream, and whether more follows them.
func ReadRest(s *Stream, t dtype.Type, n int) (values []float32, surplus bool, err error) {
	const maxPadding = 2 // some writers end the file with a line break
	if values, err = Read(s, t, n, 1, 0); err != nil {
		return nil, false, err
	}
	left, err := s.Finish()
	return values, left > maxPadding, err
}

// decode fills dst with scaled values from the front of raw. The types of nearly all scans and masks have loops
// of their own.
func decode(dst []float32, raw []byte, t dtype.Type, slope, intercept float64) {
	scaled := func(v float64) float32 { return float32(slope*v + intercept) }
	switch t {
	case dtype.Type{Kind: 'u', Size: 1}:
		var table [256]float32
		for v := range table {
			table[v] = scaled(float64(v))
		}
		for i, v := range raw[:len(dst)] {
			dst[i] = table[v]
		}
	case dtype.Type{Kind: 'i', Size: 2}:
		for i := range dst {
			dst[i] = scaled(float64(int16(binary.LittleEndian.Uint16(raw[2*i:]))))
		}
	case dtype.Type{Kind: 'f', Size: 4}:
		for i := range dst {
			dst[i] = scaled(float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))))
		}
	default:
		t.Each(raw[:len(dst)*t.Size], func(first int, values []float64) {
			for i, v := range values {
				dst[first+i] = scaled(v)
			}
		})
	}
}
