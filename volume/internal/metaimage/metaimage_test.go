package metaimage

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

func packed[W io.WriteCloser](pack func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := pack(&out)
	io.WriteString(w, text)
	w.Close()
	return out.String()
}

var dataFiles = map[string]string{
	"all of it.raw": "ABCD", "skip.raw": "junkABCD", "s1": "AB", "s2": "CD", "r 007.raw": "AB", "r 004.raw": "CD",
	"z1": packed(zlib.NewWriter, "AB"), "z2": packed(zlib.NewWriter, "CD"), "all.gz": packed(gzip.NewWriter, "ABCD"),
}

func decode(text string) (*voxels.Image, error) {
	section := func(s string) *io.SectionReader { return io.NewSectionReader(strings.NewReader(s), 0, int64(len(s))) }
	image, err := Open(section(text), func(name string) (*io.SectionReader, error) {
		if content, ok := dataFiles[name]; ok {
			return section(content), nil
		}
		return nil, fs.ErrNotExist
	})
	if err != nil {
		return nil, err
	}
	return image, image.Load()
}

// file turns each "; " into a line break.
func file(header, data string) string { return strings.ReplaceAll(header, "; ", "\n") + "\n" + data }

const (
	bare   = "NDims = 3; DimSize = 2 1 2; ElementType = MET_UCHAR; "
	placed = bare + "ElementSpacing = 1 2 3; Offset = 4 5 6; TransformMatrix = 0 1 0 -1 0 0 0 0 1; "
	local  = "ElementDataFile = LOCAL"
)

var variants = []string{
	file(placed+local, "ABCD"),
	"\ufeff" + strings.ReplaceAll(file(placed+local, "ABCD"), "\n", "\r\n"),
	file("Comment = first; a stray line; ; Own = 1; Own = 2; "+placed+"AnatomicalOrientation = ALI; ElementDataFile=Local", "ABCD\n"),
	file(bare+"ElementSize: 1 2 3; Position = 4 5 6; Orientation = 0 1 0 -1 0 0 0 0 1; "+local, "ABCD"),
	file(bare+"ElementSpacing = 1 2 3; ElementSize = 9 9 9; Origin = 4 5 6; Rotation = 0 1 0 -1 0 0 0 0 1; "+local, "ABCD"),
	file(bare+"DistanceUnits = cm; ElementSpacing = .1 .2 -.3; Offset = .4 .5 .6; Rotation = 0 1 0 -1 0 0 0 0 -1; "+local, "ABCD"),
	file(placed+"BinaryData = False; "+local, "65 66\n67 68 "),
	file(placed+"ElementToIntensityFunctionSlope = 0.5; ElementToIntensityFunctionOffset = 64; "+local, "\x02\x04\x06\x08"),
	file(placed+"HeaderSize = -1; "+local, "junkABCD"),
	file(placed+"CompressedData = True; "+local, packed(zlib.NewWriter, "ABCD")),
	file(placed+fmt.Sprintf("CompressedData = True; HeaderSize = -1; CompressedDataSize = %d; ", len(dataFiles["all.gz"]))+local, "junk"+dataFiles["all.gz"]),
	strings.TrimSpace(file(placed+"ElementDataFile = all of it.raw", "")),
	file(placed+"HeaderSize = 4; ElementDataFile = skip.raw", ""),
	file(placed+"HeaderSize = -1; ElementDataFile = skip.raw", ""),
	file(placed+"ElementDataFile = LIST", "s1\r\ns2\r\n\r\n"),
	file(placed+"ElementDataFile = LIST 1D", "s1\ns2"),
	file(placed+"ElementDataFile = LIST 3D", "all of it.raw"),
	file(placed+"ElementDataFile = s%d", ""),
	file(placed+"ElementDataFile = r %03d.raw 7 4 -3", ""),
	file(placed+"CompressedData = True; ElementDataFile = z%i 1 2 1", ""),
}

func TestOneImageHoweverItIsWritten(t *testing.T) {
	for _, text := range variants {
		require.True(t, Begins(text), text)
		image, err := decode(text)
		require.NoError(t, err, text)
		assert.Equal(t, []float32{65, 66, 67, 68}, image.Data, text)
		assert.Equal(t, [3]int{2, 1, 2}, image.Grid, text)
		assert.Equal(t, [4][4]float64{{0, 2, 0, -4}, {-1, 0, 0, -5}, {0, 0, 3, 6}, {0, 0, 0, 1}}, image.Affine, text)
		assert.Empty(t, image.Warnings, text)
	}
}

func TestEveryTypeInEitherOrder(t *testing.T) {
	for name, values := range map[string]any{
		"CHAR": []int8{-3, 100}, "UCHAR": []uint8{3, 200}, "SHORT": []int16{-3, 300}, "USHORT": []uint16{3, 40000},
		"INT": []int32{-3, 70000}, "UINT": []uint32{3, 1 << 31}, "LONG": []int32{-3, 70000}, "ULONG": []uint32{3, 1 << 31},
		"LONG_LONG": []int64{-3, 1 << 40}, "ULONG_LONG": []uint64{3, 1 << 63},
		"FLOAT": []float32{-0.5, 7}, "DOUBLE": []float64{-0.5, 7}, "SHORT_ARRAY": []int16{-3, 300},
	} {
		for field, order := range map[string]binary.ByteOrder{
			"": binary.LittleEndian, "ElementByteOrderMSB = True; ": binary.BigEndian, "BinaryDataByteOrderMSB = true; ": binary.BigEndian,
		} {
			data, err := binary.Append(nil, order, values)
			require.NoError(t, err)
			image, err := decode(file("NDims = 1; DimSize = 2; ElementType = MET_"+name+"; "+field+local, string(data)))
			require.NoError(t, err)
			assert.InDeltaSlice(t, values, image.Data, 0, name)
		}
	}
}

func TestASliceGetsAThirdAxis(t *testing.T) {
	image, err := decode(file("NDims = 2; DimSize = 2 2; ElementType = MET_UCHAR; ElementSpacing = 2 3; Offset = 4 5; TransformMatrix = 0 1 -1 0; "+local, "ABCD"))
	require.NoError(t, err)
	assert.Equal(t, [3]int{2, 2, 1}, image.Grid)
	assert.Equal(t, [4][4]float64{{0, 3, 0, -4}, {-2, 0, 0, -5}, {0, 0, 1, 0}, {0, 0, 0, 1}}, image.Affine)
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string][]string{
		file(bare+local, "ABCD"):                                   {"taken as LPS", "no ElementSpacing", "no Offset"},
		file(placed+"AnatomicalOrientation = RAI; "+local, "ABCD"): {"disagrees"},
		file(placed+local, "ABCDEFGH"):                             {"more data"},
	} {
		image, err := decode(text)
		require.NoError(t, err)
		require.Len(t, image.Warnings, len(want))
		for i := range want {
			assert.Contains(t, image.Warnings[i], want[i])
		}
	}
}

func TestRefusals(t *testing.T) {
	sized := func(sizes string) string { return strings.Replace(bare, "2 1 2", sizes, 1) }
	for header, want := range map[string]string{
		"ObjectType = Tube; " + bare + local:                        `"Tube", not Image`,
		"NDims = 3; " + local:                                       "no DimSize",
		bare:                                                        "no ElementDataFile",
		bare + "DimSize = 1 1 4; " + local:                          "DimSize twice",
		sized("2 2") + local:                                        "DimSize should list 3 numbers",
		sized("2 0 2") + local:                                      "DimSize holds 0",
		sized("99999 99999 99999") + local:                          "more than the limit",
		sized("300 300 300") + local:                                "cut short: 4 bytes of 27000000",
		sized("1 1 9000") + "ElementDataFile = s%d":                 "the limit is 8192",
		bare + "ElementSpacing = 1,5 1,5 2; " + local:               `"1,5", which is not a finite number`,
		bare + "DistanceUnits = in; " + local:                       "not a known length",
		bare + "CompressedData = yes; " + local:                     "True or False",
		bare + "CompressedData = True; " + local:                    "zlib header is damaged",
		bare + "CompressedData = True; HeaderSize = -1; " + local:   "HeaderSize is -1",
		bare + "ElementDataFile = LIST":                             "names 1 files, but DimSize needs 2",
		bare + "ElementDataFile = s%d 1 2 0":                        "but DimSize needs 2",
		bare + "ElementDataFile = s%d 2 3 1":                        `its data file "s3"`,
		"NDims = 1; DimSize = 4; ElementType = MET_OTHER; " + local: "is not supported",
	} {
		_, err := decode(file(header, "ABCD"))
		assert.ErrorContains(t, err, want, header)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"itk.mha", "itk-4d.mha", "itk-channels.mha"} {
		seed, err := os.ReadFile("../../testdata/formats/" + name)
		require.NoError(f, err)
		f.Add(string(seed))
	}
	for _, seed := range variants {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if image, err := decode(text); err == nil {
			n, err := dtype.Count(image.Shape)
			require.NoError(t, err)
			require.Len(t, image.Data, n)
			require.Zero(t, n%(image.Grid[0]*image.Grid[1]*image.Grid[2]))
		}
	})
}
