package nifti

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/volume/internal/voxels"
)

var sform = [4][4]float64{{0, 2, 0, 5}, {-3, 0, 0, 6}, {0, 0, 4, 7}, {0, 0, 0, 1}}

// file returns a 3×2×1 image with values written over it, at offsets from the specification.
func file(patches map[int]any) []byte {
	data := niftitest.Encode([3]int{1, 2, 3}, sform, []float32{0, 1, 2, 3, 4, 5})
	for offset, value := range patches {
		patch, _ := binary.Append(nil, binary.LittleEndian, value)
		data = append(data, make([]byte, max(offset+len(patch)-len(data), 0))...)
		copy(data[offset:], patch)
	}
	return data
}

func zipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write(data)
	w.Close()
	return out.Bytes()
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// decode reads a file, which serves as its own .img if it is the header of a pair.
func decode(data []byte) (*voxels.Image, error) {
	image, err := Open(section(data), func() (*io.SectionReader, error) { return section(data), nil })
	if err != nil {
		return nil, err
	}
	err, image.Load = image.Load(), nil // functions are never equal, and tests compare images
	return image, err
}

func read(t *testing.T, data []byte) *voxels.Image {
	t.Helper()
	image, err := decode(data)
	require.NoError(t, err)
	return image
}

func withLabels() []byte {
	content := make([]byte, 152)
	copy(content, `<CaretExtension><VolumeInformation><LabelTable><Label Key="4"><![CDATA[gut]]></Label></LabelTable></VolumeInformation></CaretExtension>`)
	return file(map[int]any{108: float32(512), 348: []int32{1, 160, 30}, 360: content, 512: []float32{0, 1, 2, 3, 4, 5}})
}

func TestEveryRealDatatype(t *testing.T) {
	for code, values := range map[int16]any{
		256: []int8{-128, 100}, 4: []int16{-128, 100}, 8: []int32{-128, 100}, 1024: []int64{-128, 100},
		16: []float32{-128, 100}, 64: []float64{-128, 100},
		2: []uint8{128, 100}, 512: []uint16{128, 100}, 768: []uint32{128, 100}, 1280: []uint64{128, 100},
	} {
		want := []float32{-128*0.5 + 3, 53}
		if slices.Contains([]int16{2, 512, 768, 1280}, code) {
			want[0] = 128*0.5 + 3
		}
		image := read(t, file(map[int]any{40: []int16{1, 2}, 70: code, 112: []float32{0.5, 3}, 352: values}))
		assert.Equal(t, want, image.Data, "datatype %d", code)
	}
}

func TestVoxelsSpanSeveralBlocks(t *testing.T) {
	want := make([]float32, 5*91*93)
	for i := range want {
		want[i] = float32(i)
	}
	data := niftitest.Encode([3]int{5, 91, 93}, sform, want)
	assert.Equal(t, want, read(t, zipped(data)).Data)
	_, err := decode(data[:352+100_000])
	assert.ErrorContains(t, err, "cut short: 100000 bytes of 169260")
}

func TestVariantsOfOneImage(t *testing.T) {
	for name, data := range map[string][]byte{
		"plain":       file(nil),
		"gzipped":     zipped(file(nil)),
		"padded gzip": append(zipped(file(nil)), make([]byte, 64)...),
		"NaN slope":   file(map[int]any{112: []float32{float32(math.NaN()), 9}}),
		"zero offset": file(map[int]any{108: float32(0)}),
		"extension":   withLabels(),
	} {
		image := read(t, data)
		assert.Equal(t, []int{3, 2, 1}, image.Shape, name)
		assert.Equal(t, sform, image.Affine, name)
		assert.Equal(t, []float32{0, 1, 2, 3, 4, 5}, image.Data, name)
	}
	assert.Equal(t, map[int]string{4: "gut"}, read(t, withLabels()).Labels)
}

func TestAffineWithoutAnSform(t *testing.T) {
	// A third of a turn about (1, 1, 1) takes x to y, y to z and z to x; the negative qfac mirrors the last.
	image := read(t, file(map[int]any{76: []float32{-1, 2, 3, 4}, 252: []int16{1, 0}, 256: []float32{0.5, 0.5, 0.5, 5, 6, 7}}))
	assert.Equal(t, [4][4]float64{{0, 0, -4, 5}, {2, 0, 0, 6}, {0, 3, 0, 7}, {0, 0, 0, 1}}, image.Affine)
	assert.Empty(t, image.Warnings)

	image = read(t, file(map[int]any{76: []float32{0, 2, 3, 4}, 252: []int16{1, 0}, 256: []float32{0, 0, 1.0000001}}))
	assert.Equal(t, [4][4]float64{{-2, 0, 0, 0}, {0, -3, 0, 0}, {0, 0, 4, 0}, {0, 0, 0, 1}}, image.Affine)

	image = read(t, file(map[int]any{76: []float32{1, 0.5, 0.25, 0.125}, 123: uint8(metres), 254: int16(0)}))
	assert.Equal(t, [4][4]float64{{500, 0, 0, 0}, {0, 250, 0, 0}, {0, 0, 125, 0}, {0, 0, 0, 1}}, image.Affine)
	assert.Len(t, image.Warnings, 1)
}

func TestFormsThatDisagree(t *testing.T) {
	// The sform is a quarter turn about z, backwards.
	qform := func(qfac, x float32) map[int]any {
		return map[int]any{76: []float32{qfac, 3, 2, 4}, 252: int16(1), 256: []float32{0, 0, -math.Sqrt2 / 2, x, 6, 7}}
	}
	assert.Empty(t, read(t, file(qform(1, 5))).Warnings)
	for want, patches := range map[string]map[int]any{"by up to 10.0 mm;": qform(1, 15), "one mirrors the other": qform(-1, 5)} {
		image := read(t, file(patches))
		assert.Equal(t, sform, image.Affine)
		require.Len(t, image.Warnings, 1)
		assert.Contains(t, image.Warnings[0], want)
	}
}

func TestDamagedFilesGiveTheCauseAndAllocateLittle(t *testing.T) {
	badSum := zipped(file(nil))
	badSum[len(badSum)-6]++
	bomb := zipped(append(file(nil), make([]byte, 1<<21)...))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for want, data := range map[string][]byte{
		"the file is empty":                nil,
		"not a NIfTI file":                 []byte("NRRD0004\n"),
		"gzip header":                      {0x1f, 0x8b, 8},
		"header: the data is cut short":    file(nil)[:100],
		"cut short: 23 bytes of 24":        file(nil)[:375],
		"checksum":                         badSum,
		"Analyze 7.5":                      file(map[int]any{344: int32(0)}),
		"too small to unpack":              zipped(file(map[int]any{42: []int16{600, 600, 600}})),
		"far more data":                    bomb,
		"cut short: 24 bytes of 864000000": file(map[int]any{42: []int16{600, 600, 600}}),
		"claims 9 axes":                    file(map[int]any{40: int16(9)}),
		"size of -2 for axis 2":            file(map[int]any{44: int16(-2)}),
		"datatype 32":                      file(map[int]any{70: int16(32)}),
		"more than the limit":              file(map[int]any{42: []int16{32767, 32767, 32767}}),
		"start at byte NaN":                file(map[int]any{108: float32(math.NaN())}),
		"header extensions":                file(map[int]any{108: float32(6e7)}),
	} {
		_, err := decode(data)
		assert.ErrorContains(t, err, want)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20))
}

func FuzzRead(f *testing.F) {
	second := make([]byte, 560)
	binary.BigEndian.PutUint32(second, 540)
	copy(second[4:], "n+2\x00\r\n\x1a\n\x00\x04")
	second[23], second[31] = 1, 8
	for _, seed := range [][]byte{file(nil), zipped(file(nil)), withLabels(), second, file(map[int]any{344: []byte("ni1"), 252: int16(1)})} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		image, err := decode(data)
		if err != nil {
			return
		}
		n := 1
		for _, size := range image.Shape {
			n *= size
		}
		require.Len(t, image.Data, n)
	})
}

// FuzzLabels checks that whatever table can be read can be written and read again.
func FuzzLabels(f *testing.F) {
	f.Add(withLabels()[360:512])
	f.Fuzz(func(t *testing.T, content []byte) {
		findLabels(content, true)
		labels := labelTable(content)
		if len(labels) == 0 {
			return
		}
		block, err := encodeLabels(labels)
		require.NoError(t, err)
		require.Equal(t, labels, findLabels(block, false))
	})
}
