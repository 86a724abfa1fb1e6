package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const exampleHeader = `{"run":{"steps":7},"arrays":[{"name":"a","dtype":"uint8","shape":[3],"bytes":3},{"name":"b","dtype":"bool","bytes":1}]}`

var exampleArrays = []Array{{"a", "uint8", []int{3}, []byte{1, 2, 3}}, {"b", "bool", nil, []byte{1}}}

// unsealed lays a file out as the package's comment says, but for its checksum.
func unsealed(version byte) []byte {
	return slices.Concat([]byte("CLEWCKPT"), []byte{version, 0, 0, 0, byte(len(exampleHeader)), 0, 0, 0}, []byte(exampleHeader), []byte{1, 2, 3, 1})
}

func sealed(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(data), crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func TestTheLayoutIsAsDocumented(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, Write(&file, map[string]int{"steps": 7}, exampleArrays))
	assert.Equal(t, sealed(unsealed(2)), file.Bytes())

	var run struct{ Steps int }
	arrays, err := Read(file.Bytes(), &run)
	require.NoError(t, err)
	assert.Equal(t, 7, run.Steps)
	assert.Equal(t, map[string]Array{"a": exampleArrays[0], "b": exampleArrays[1]}, arrays)

	assert.ErrorContains(t, Write(io.Discard, nil, []Array{{Name: "a"}, {Name: "a"}}), `two arrays are named "a"`)
}

func TestEveryFlippedBitAndEveryCutIsDamage(t *testing.T) {
	good := sealed(unsealed(1))
	for bit := range 8 * len(good) {
		flipped := slices.Clone(good)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, data := range [][]byte{flipped, good[:bit/8]} {
			_, err := Read(data, new(any))
			require.ErrorIs(t, err, ErrDamaged, "bit %d", bit)
		}
	}
}

func TestANewerVersionIsRefused(t *testing.T) {
	_, err := Read(sealed(unsealed(3)), new(any))
	assert.EqualError(t, err, "it has format version 3, and this Clew reads up to 2: upgrade Clew")
}

// The input gets a right checksum, or the fuzzer would never pass it.
func FuzzRead(f *testing.F) {
	f.Add(unsealed(1))
	f.Fuzz(func(t *testing.T, data []byte) {
		arrays, err := Read(sealed(data), new(any))
		if err != nil {
			return
		}
		total := leadBytes + int(binary.LittleEndian.Uint32(data[12:]))
		for _, a := range arrays {
			total += len(a.Data)
		}
		assert.Equal(t, len(data), total)
	})
}
