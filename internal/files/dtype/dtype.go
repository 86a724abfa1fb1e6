package dtype

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// MaxValues is the largest number of values in one array of a file: four times a 512×512×2048 scan.
const MaxValues = min(1<<31, math.MaxInt/8)

// A Type describes how one number is stored.
type Type struct {
	Kind      byte // as in NumPy: 'b' boolean, 'i' signed, 'u' unsigned, 'f' floating point
	Size      int  // bytes
	BigEndian bool
}

// Valid reports whether Decode reads this type.
func (t Type) Valid() bool {
	switch t.Kind {
	case 'b':
		return t.Size == 1
	case 'i', 'u':
		return t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	case 'f':
		return t.Size == 2 || t.Size == 4 || t.Size == 8
	}
	return false
}

// Count returns the number of values in an array of the given shape, or an error if that is not a usable size.
func Count(shape []int) (int, error) {
	n := 1
	for _, size := range shape {
		if size < 0 {
			return 0, fmt.Errorf("shape %v has a negative size", shape)
		}
		if size > 0 && n > MaxValues/size {
			return 0, fmt.Errorf("shape %v holds more than the limit of %d values", shape, MaxValues)
		}
		n *= size
	}
	return n, nil
}

// ReadBytes reads exactly n bytes. Its buffer grows with what arrives, so a header that overstates n costs little.
func ReadBytes(r io.Reader, n int) ([]byte, error) {
	var data []byte
	for len(data) < n {
		grown := make([]byte, min(n, max(4*len(data), 1<<16)))
		have := copy(grown, data)
		got, err := io.ReadFull(r, grown[have:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fmt.Errorf("the data is cut short: %d bytes of %d", have+got, n)
		}
		if err != nil {
			return nil, err
		}
		data = grown
	}
	return data, nil
}

// Each decodes src a block at a time and calls use with each block and the index of its first value.
// The type must be valid.
func (t Type) Each(src []byte, use func(first int, values []float64)) {
	block := make([]float64, min(2048, len(src)/t.Size))
	for first, n := 0, len(src)/t.Size; first < n; first += len(block) {
		block = block[:min(len(block), n-first)]
		t.Decode(block, src[first*t.Size:])
		use(first, block)
	}
}

// Decode fills dst from the front of src. The type must be valid.
func (t Type) Decode(dst []float64, src []byte) {
	if t.BigEndian && t.Size > 1 {
		src = slices.Clone(src[:len(dst)*t.Size])
		for value := range slices.Chunk(src, t.Size) {
			slices.Reverse(value)
		}
	}
	le := binary.LittleEndian
	for i := range dst {
		var bits uint64
		switch t.Size {
		case 1:
			bits = uint64(src[i])
		case 2:
			bits = uint64(le.Uint16(src[2*i:]))
		case 4:
			bits = uint64(le.Uint32(src[4*i:]))
		default:
			bits = le.Uint64(src[8*i:])
		}
		switch {
		case t.Kind == 'i':
			spare := 64 - 8*t.Size
			dst[i] = float64(int64(bits<<spare) >> spare)
		case t.Kind != 'f':
			dst[i] = float64(bits)
		case t.Size == 4:
			dst[i] = float64(math.Float32frombits(uint32(bits)))
		case t.Size == 8:
			dst[i] = math.Float64frombits(bits)
		default:
			dst[i] = half(uint16(bits))
		}
	}
}

// half returns the value of an IEEE 754 binary16 number.
func half(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
