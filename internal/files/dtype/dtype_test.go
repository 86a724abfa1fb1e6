package dtype

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecodeInEitherByteOrder(t *testing.T) {
	for _, c := range []struct {
		kind   byte
		stored any
		want   float64
	}{
		{'b', true, 1},
		{'i', int8(-3), -3}, {'i', int16(-300), -300}, {'i', int32(-70000), -70000}, {'i', int64(-1 << 40), -1 << 40},
		{'u', uint8(200), 200}, {'u', uint16(65000), 65000}, {'u', uint32(4e9), 4e9}, {'u', uint64(1 << 63), 1 << 63},
		{'f', float32(-1.25), -1.25}, {'f', 0.1, 0.1},
		{'f', uint16(0x7bff), 65504}, {'f', uint16(0x8001), -0x1p-24}, {'f', uint16(0xfc00), math.Inf(-1)},
	} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			src, err := binary.Append(nil, order, c.stored)
			require.NoError(t, err)
			typ, got := Type{c.kind, len(src), order == binary.BigEndian}, make([]float64, 1)
			require.True(t, typ.Valid())
			typ.Decode(got, src)
			assert.Equal(t, c.want, got[0], "%+v", typ)
		}
	}
}
