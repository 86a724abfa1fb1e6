package safetensors

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/internal/testkit/seeded"
)

// These are the contents of testdata/python.safetensors.
var (
	pythonTensors = []Tensor{
		{"bias", []int{2}, []float32{-1.5, float32(math.Inf(1))}},
		{"empty", []int{0, 3}, []float32{}},
		{"scalar", []int{}, []float32{0.25}},
		{"weight", []int{2, 3}, []float32{0, 1, 2, 3, 4, 5}},
	}
	pythonMetadata = map[string]string{"patch": "8³"}
)

func pythonFile(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/python.safetensors")
	require.NoError(t, err)
	return data
}

func encode(t *testing.T, tensors []Tensor, metadata map[string]string) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, Write(&file, tensors, metadata))
	return file.Bytes()
}

func TestReadWhatPythonWrote(t *testing.T) {
	tensors, metadata, err := Read(pythonFile(t))
	require.NoError(t, err)
	assert.Equal(t, pythonTensors, tensors)
	assert.Equal(t, pythonMetadata, metadata)
}

func TestWriteTheSameBytesAsPython(t *testing.T) {
	assert.Equal(t, pythonFile(t), encode(t, pythonTensors, pythonMetadata))
}

func TestRoundTripKeepsOrderAndBits(t *testing.T) {
	const nan = 0x7fc01234
	long := make([]float32, 40_000)
	long[39_999] = math.Float32frombits(nan)
	tensors, metadata, err := Read(encode(t, []Tensor{{"z", []int{200, 200}, long}, {"a", nil, []float32{1}}}, nil))
	require.NoError(t, err)
	assert.Nil(t, metadata)
	require.Len(t, tensors, 2)
	assert.Equal(t, uint32(nan), math.Float32bits(tensors[0].Data[39_999]))
	assert.Equal(t, Tensor{"a", []int{}, []float32{1}}, tensors[1])
}

func TestWriteRejects(t *testing.T) {
	one := []float32{1}
	for want, tensors := range map[string][]Tensor{
		`two tensors are named "a"`:      {{"a", nil, one}, {"a", nil, one}},
		`cannot be named "__metadata__"`: {{metadataKey, nil, one}},
		"has shape [2] but 1 values":     {{"a", []int{2}, one}},
		"has shape [-1 -1]":              {{"a", []int{-1, -1}, one}},
	} {
		assert.ErrorContains(t, Write(io.Discard, tensors, nil), want)
	}
}

func TestEveryTruncationIsNamed(t *testing.T) {
	data := pythonFile(t)
	for n := range data {
		_, _, err := Read(data[:n])
		require.ErrorContains(t, err, "truncated", n)
	}
}

func TestReadRejects(t *testing.T) {
	file := func(header string, bodyBytes int) string {
		return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + string(make([]byte, bodyBytes))
	}
	tensor := func(name, dtype, shape, offsets string) string {
		return `"` + name + `":{"dtype":"` + dtype + `","shape":[` + shape + `],"data_offsets":[` + offsets + `]}`
	}
	a := tensor("a", "F32", "1", "0,4")
	for want, data := range map[string]string{
		"not a safetensors file": "steps = 400000\n",
		"zip archive":            "PK\x03\x04\x14\x00\x00\x00\x08\x00",
		"Git LFS pointer":        "version https://git-lfs.github.com/spec/v1\n",
		"not valid JSON":         file(`{"a"`, 0),
		"not a map of strings":   file(`{"__metadata__":{"a":1}}`, 0),
		"needs a dtype":          file(`{"a":{}}`, 0),
		`"a" appears twice`:      file("{"+a+","+a+"}", 4),
		"is BF16":                file("{"+tensor("a", "BF16", "2", "0,4")+"}", 4),
		"should begin at 4":      file("{"+a+","+tensor("b", "F32", "1", "0,4")+"}", 4),
		"should begin at 0":      file("{"+tensor("a", "F32", "1", "4,8")+"}", 8),
		"but 0 bytes":            file("{"+tensor("a", "F32", "65536,65536,65536,65536", "0,0")+"}", 0),
		"3 bytes after":          file("{"+a+"}", 7),
	} {
		_, _, err := Read([]byte(data))
		assert.ErrorContains(t, err, want)
	}
}

func TestReadFileJudgesALargeFileByItsHeader(t *testing.T) {
	tensors, metadata, err := ReadFile("testdata/python.safetensors")
	require.NoError(t, err)
	assert.Equal(t, pythonTensors, tensors)
	assert.Equal(t, pythonMetadata, metadata)

	path := filepath.Join(t.TempDir(), "a.safetensors")
	for want, lead := range map[string][]byte{"not a safetensors file": []byte("NRRD0004\n"), "belong to none": pythonFile(t)} {
		require.NoError(t, os.WriteFile(path, lead, 0o666))
		require.NoError(t, os.Truncate(path, 1<<33)) // sparse
		_, _, err = ReadFile(path)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnyTensorsComeBack(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var want []Tensor
		for i := range rapid.IntRange(0, 4).Draw(t, "tensors") {
			shape, n := rapid.SliceOfN(rapid.IntRange(1, 4), 1, 3).Draw(t, "shape"), 1
			for _, size := range shape {
				n *= size
			}
			want = append(want, Tensor{rapid.String().Draw(t, "name") + "." + strconv.Itoa(i), shape, rapid.SliceOfN(rapid.Float32(), n, n).Draw(t, "data")})
		}
		metadata := rapid.MapOfN(rapid.String(), rapid.String(), 1, 3).Draw(t, "metadata")
		var file bytes.Buffer
		require.NoError(t, Write(&file, want, metadata))
		got, gotMetadata, err := Read(file.Bytes())
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, metadata, gotMetadata)
	})
}

// FuzzRead checks that whatever can be read can be written and read again.
func FuzzRead(f *testing.F) {
	f.Add(pythonFile(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		tensors, metadata, err := Read(data)
		if err != nil {
			return
		}
		again, metadataAgain, err := Read(encode(t, tensors, metadata))
		require.NoError(t, err)
		require.Len(t, again, len(tensors))
		require.Len(t, metadataAgain, len(metadata))
		require.True(t, bytes.HasSuffix(encode(t, again, nil), data[lengthBytes+binary.LittleEndian.Uint64(data):]))
	})
}
