package niftitest

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"testing"
)

// Encode returns a little-endian NIfTI-1 file of float32 voxels with an sform. The shape is (z, y, x).
func Encode(shape [3]int, affine [4][4]float64, data []float32) []byte {
	le := binary.LittleEndian
	file := make([]byte, 352, 352+4*len(data))
	le.PutUint32(file, 348)
	for i, size := range []int{3, shape[2], shape[1], shape[0]} {
		le.PutUint16(file[40+2*i:], uint16(size))
	}
	le.PutUint16(file[70:], 16)                     // datatype
	le.PutUint16(file[72:], 32)                     // bitpix
	le.PutUint32(file[108:], math.Float32bits(352)) // vox_offset
	le.PutUint16(file[254:], 1)                     // sform_code
	for i := range 12 {
		le.PutUint32(file[280+4*i:], math.Float32bits(float32(affine[i/4][i%4])))
	}
	copy(file[344:], "n+1")
	for _, v := range data {
		file = le.AppendUint32(file, math.Float32bits(v))
	}
	return file
}

// Write stores what Encode returns at path, making missing folders, and returns path.
func Write(t testing.TB, path string, shape [3]int, affine [4][4]float64, data []float32) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, Encode(shape, affine, data), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
