package pathfile

import (
	"bufio"
	"encoding/binary"
	"math"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume"
)

// A floatType is how a file stores its coordinates.
type floatType struct {
	bytes int // 2, 4 or 8
	order binary.ByteOrder
}

func (t floatType) value(b []byte) float64 {
	switch t.bytes {
	case 2:
		var x [1]float64
		dtype.Type{Kind: 'f', Size: 2, BigEndian: t.order == binary.BigEndian}.Decode(x[:], b[:2])
		return x[0]
	case 4:
		return float64(math.Float32frombits(t.order.Uint32(b)))
	}
	return math.Float64frombits(t.order.Uint64(b))
}

func (t floatType) readPoint(r *bufio.Reader) (volume.World, error) {
	b, err := take(r, 3*t.bytes)
	if err != nil {
		return volume.World{}, err
	}
	return volume.World{t.value(b), t.value(b[t.bytes:]), t.value(b[2*t.bytes:])}, nil
}

// take returns the next few bytes, which are valid until r is read again.
func take(r *bufio.Reader, n int) ([]byte, error) {
	b, err := r.Peek(n)
	if err == nil {
		_, err = r.Discard(n)
	}
	return b, err
}

// appendLittle appends points as little-endian float32.
func appendLittle(b []byte, points ...volume.World) []byte {
	for i := range points {
		for _, x := range &points[i] {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(x)))
		}
	}
	return b
}
