package nrrd

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/testkit/seeded"
	"github.com/clew/clew/volume/internal/voxels"
)

// file returns a header whose lines are given with semicolons between them, and then the data.
func file(lines, data string) string {
	return "NRRD0005\n" + strings.ReplaceAll(lines, "; ", "\n") + "\n\n" + data
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// decode reads a file. A data file holds its own name.
func decode(text string) (*voxels.Image, error) {
	image, err := Open(section(text), func(name string) (*io.SectionReader, error) { return section(name), nil })
	if err != nil {
		return nil, err
	}
	err, image.Load = image.Load(), nil // functions are never equal, and tests compare images
	return image, err
}

func zipped(data string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	io.WriteString(w, data)
	w.Close()
	return out.String()
}

const (
	placed = "space: RAS; space directions: (1,0,0); space origin: (0,0,0); "
	two    = "type: uchar; dimension: 1; sizes: 2; "
	one    = "type: uchar; encoding: raw; "
)

// variants hold the values 65 and 66.
var variants = []string{
	file(placed+two+"encoding: raw", "AB\n"),
	strings.ReplaceAll(file(placed+two+"# a: b; note:=c: d; content: e:=f; Encoding: RAW", "AB"), "\n", "\r\n"),
	file(placed+two+"encoding: raw; lineskip: 2; byteskip: 1", "x\n\nyAB"),
	file(placed+two+"encoding: raw; byte skip: -1", "xyzzyAB"),
	file(placed+two+"encoding: gz; line skip: 1; byte skip: 3", "x\n"+zipped("xyzAB")),
	file(placed+two+"encoding: gzip; byte skip: -1", zipped("xyzAB")),
	file(placed+two+"encoding: hex", "4\n1 42\n"),
	file(placed+two+"encoding: txt", "  65,\n\t6.6e1"),
	strings.TrimSpace(file(placed+two+"encoding: raw; datafile: AB", "")),
}

func TestVariantsOfOneImage(t *testing.T) {
	for _, text := range variants {
		image, err := decode(text)
		require.NoError(t, err, text)
		assert.Equal(t, []float32{65, 66}, image.Data, text)
		assert.Empty(t, image.Warnings, text)
	}
	image, err := decode(file(placed+two+"encoding: raw", "ABCDEF"))
	require.NoError(t, err)
	assert.Contains(t, image.Warnings[0], "more data than its header describes")
}

func TestPlacement(t *testing.T) {
	const cube = "dimension: 3; sizes: 1 1 1; "
	const oblique = cube + "space directions: (0, 2, 0) (3,0,0) (0,0,4); space origin: (5,6,7); "
	for lines, want := range map[string]struct {
		affine  string
		warning string
	}{
		oblique + "space: LPS":                                                    {"[0 -3 0 -5] [-2 0 0 -6] [0 0 4 7]", ""},
		oblique + "space: LAS":                                                    {"[0 -3 0 -5] [2 0 0 6] [0 0 4 7]", ""},
		oblique + `space: RAS; space units: "cm" "meters" "mm"`:                   {"[0 30 0 50] [2000 0 0 6000] [0 0 4 7]", ""},
		oblique + "space dimension: 3":                                            {"[0 -3 0 -5] [-2 0 0 -6] [0 0 4 7]", "may be mirrored"},
		cube + "spacings: 2 nan -4":                                               {"[-2 0 0 0] [0 -1 0 0] [0 0 -4 0]", "may be mirrored"},
		cube + "spacings: 2 2 2; axis mins: 5 6 7; centers: node cell ???":        {"[-2 0 0 -5] [0 -2 0 -7] [0 0 2 8]", "may be mirrored"},
		"dimension: 4; sizes: 1 1 1 1; spacings: nan 2 3 4":                       {"[-2 0 0 0] [0 -3 0 0] [0 0 4 0]", "may be mirrored"},
		"dimension: 2; sizes: 1 1; space: RAS; space directions: (0,2,0) (0,0,3)": {"[0 0 1 0] [2 0 0 0] [0 3 0 0]", "no space origin"},
	} {
		image, err := decode(file(one+lines, "A"))
		require.NoError(t, err, lines)
		assert.Equal(t, "["+want.affine+" [0 0 0 1]]", fmt.Sprint(image.Affine), lines)
		assert.Equal(t, want.warning == "", image.Warnings == nil, lines)
		assert.Contains(t, fmt.Sprint(image.Warnings), want.warning, lines)
	}
}

var oldSegments = file(one+"dimension: 4; sizes: 2 1 1 2; kinds: list domain domain domain; Segment0_Name:=a; Segment1_ID:=b", "\x01\x00\x01\x01")

func TestSegments(t *testing.T) {
	image, err := decode(oldSegments)
	require.NoError(t, err)
	assert.Equal(t, map[int]string{1: "a", 2: "b"}, image.Labels)
	assert.Equal(t, map[int]voxels.Segment{1: {Layer: 0, Value: 1}, 2: {Layer: 1, Value: 1}}, image.Segments)

	image, err = decode(file(two+`encoding: raw; Segment0_Name:=a: b\\c; Segment0_LabelValue:=7; Segment1_Name:=d; Segment1_LabelValue:=3`, "\x03\x07"))
	require.NoError(t, err)
	assert.Equal(t, map[int]string{7: `a: b\c`, 3: "d"}, image.Labels)
	assert.Nil(t, image.Segments)
}

func TestBadFilesGiveTheCauseAndAllocateLittle(t *testing.T) {
	const huge = "type: uchar; dimension: 3; sizes: 600 600 600; encoding: "
	const raw = two + "encoding: raw; "
	bad := map[string]string{
		"NRRD0001 to NRRD0005":       "NRRD0009\n",
		"ends in its header":         "NRRD0004\ntype: uch",
		`has no "encoding"`:          file(two+"#", ""),
		"line 6":                     file(raw+"what", ""),
		"twice":                      file(raw+"sizes: 3", ""),
		"should list 1 items":        file(raw+"spacings: 1 2", ""),
		`size of "0"`:                file(one+"dimension: 1; sizes: 0", ""),
		"more than the limit":        file(one+"dimension: 2; sizes: 99999 99999", ""),
		`type "block"`:               file("type: block; dimension: 1; sizes: 1; encoding: raw", "A"),
		"little or big":              file("type: short; dimension: 1; sizes: 1; encoding: raw", "AB"),
		`encoding "zrl"`:             file(two+"encoding: zrl", "AB"),
		`space "rast"`:               file(raw+"space: RAST", "AB"),
		"not a vector of 3":          file(raw+"space directions: (1,0)", "AB"),
		"not a known length":         file(raw+`units: "ms"`, "AB"),
		"several files":              file(raw+"data file: s%03d.raw 1 9 1", ""),
		"hold only 1 lines":          file(raw+"line skip: 2", "\nAB"),
		`"byte skip" is "999999999"`: file(two+"encoding: gzip; byte skip: 999999999", zipped("AB")),
		"layers are 0 to 0":          file(raw+"Segment0_Name:=a; Segment0_Layer:=1", "AB"),
		"2 bytes of 216000000":       file(huge+"raw", "AB"),
		"too small to unpack":        file(huge+"gzip", zipped("AB")),
		"0 bytes of 216000000":       file(huge+"bzip2", "BZh9"),
		"unpack to the 1000000000":   file("type: uchar; dimension: 1; sizes: 1000000000; encoding: bz2", "BZh9"),
		"cannot hold 216000000":      file(huge+"ascii", "1 2"),
		"cannot hold 432000000":      file(huge+"hex", "41"),
		"1 numbers of 2":             file(two+"encoding: ascii", "123 "),
		`value 2 is "x"`:             file(two+"encoding: ascii", "1 x"),
		"far more data":              file(two+"encoding: gzip", zipped(strings.Repeat("A", 1<<21))),
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for want, text := range bad {
		_, err := decode(text)
		assert.ErrorContains(t, err, want)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20))
}

func TestAnyEncodingAndAxisOrderComesBack(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 3), 4, 4).Draw(t, "sizes")
		list, n := rapid.IntRange(0, 3).Draw(t, "list axis"), sizes[0]*sizes[1]*sizes[2]*sizes[3]
		stored := rapid.SliceOfN(rapid.Int16(), n, n).Draw(t, "values")
		directions, spatial, below := "", []string{"(1,0,0)", "(0,1,0)", "(0,0,1)"}, 1
		for axis, size := range sizes {
			if axis == list {
				directions += " none"
				continue
			}
			directions, spatial = directions+" "+spatial[0], spatial[1:]
			if axis < list {
				below *= size
			}
		}
		var want []float32
		for layer := range sizes[list] {
			for i, v := range stored {
				if i/below%sizes[list] == layer {
					want = append(want, float32(v))
				}
			}
		}

		endian := rapid.SampledFrom([]string{"little", "big"}).Draw(t, "endian")
		raw, err := binary.Append(nil, map[string]binary.ByteOrder{"little": binary.LittleEndian, "big": binary.BigEndian}[endian], stored)
		require.NoError(t, err)
		plain := func(list any) string { return strings.Trim(fmt.Sprint(list), "[]") }
		encoding := rapid.SampledFrom([]string{"raw", "gzip", "hex", "ascii"}).Draw(t, "encoding")
		data := map[string]string{"raw": string(raw), "gzip": zipped(string(raw)), "hex": hex.EncodeToString(raw), "ascii": plain(stored)}[encoding]
		image, err := decode(file(fmt.Sprintf("type: short; dimension: 4; sizes: %s; space: RAS; space directions:%s; endian: %s; encoding: %s",
			plain(sizes), directions, endian, encoding), data))
		require.NoError(t, err)
		require.Equal(t, sizes, image.Shape)
		require.Equal(t, want, image.Data)
	})
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"ras.nrrd", "las-metres.nrrd", "itk.nrrd"} {
		seed, err := os.ReadFile("../../testdata/formats/" + name)
		require.NoError(f, err)
		f.Add(string(seed))
	}
	for _, seed := range append(variants, oldSegments, file(two+`encoding: raw; spacings: 2; axis mins: 1; centers: node; units: "m"`, "AB")) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		image, err := decode(text)
		if err != nil {
			return
		}
		n, err := dtype.Count(image.Shape)
		require.NoError(t, err)
		require.Len(t, image.Data, n)
		layer := image.Grid[0] * image.Grid[1] * image.Grid[2]
		require.Zero(t, n%layer)
		for _, s := range image.Segments {
			require.Less(t, s.Layer, n/layer)
		}
	})
}
