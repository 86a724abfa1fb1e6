package pathfile

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

const (
	spaceVTP = `<FieldData><Array type="String" Name="SPACE" format="ascii">82 65 83 0</Array></FieldData>`
	lineVTP  = `<VTKFile type="PolyData"><PolyData>` + spaceVTP + `<Piece NumberOfPoints="3" NumberOfLines="2">
<Points><DataArray type="Float32" NumberOfComponents="3" format="ascii">1 2 3 4 5 6 7 8 9</DataArray></Points>
<Lines><DataArray type="Int32" Name="offsets" format="ascii">1 3</DataArray>
<DataArray type="Int32" Name="connectivity" format="ascii">2 0 2</DataArray></Lines>
</Piece></PolyData></VTKFile>`
)

func TestWhatAVTPFileYields(t *testing.T) {
	a, b, c := volume.World{1, 2, 3}, volume.World{4, 5, 6}, volume.World{7, 8, 9}
	for name, v := range map[string]struct {
		old, new string
		want     [][]volume.World
	}{
		"lines":       {"", "\uFEFF" + `<?xml version="1.0" encoding="ISO-8859-1"?><!-- by hand -->`, [][]volume.World{{c}, {a, c}}},
		"in LPS":      {"82 65 83", "76 80 83", [][]volume.World{{{-7, -8, 9}}, {{-1, -2, 3}, {-7, -8, 9}}}},
		"vertices":    {"Lines", "Verts", [][]volume.World{{c, a, c}}},
		"bare points": {`NumberOfLines="2"`, "", [][]volume.World{{a, b, c}}},
	} {
		text := v.new + lineVTP
		if v.old != "" {
			text = strings.ReplaceAll(lineVTP, v.old, v.new)
		}
		paths, warnings, err := decoded(".vtp", []byte(text))
		require.NoError(t, err, name)
		assert.Equal(t, v.want, paths, name)
		assert.Empty(t, warnings, name)
	}

	paths, warnings, err := decoded(".vtp", []byte(strings.Replace(lineVTP, spaceVTP, "", 1)))
	require.NoError(t, err)
	assert.Equal(t, []volume.World{{-7, -8, 9}}, paths[0])
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "taking it as LPS")
}

func TestBadVTP(t *testing.T) {
	for _, c := range [][3]string{
		{"<VTKFile", "<html", "not a VTK XML file"},
		{`"PolyData"`, `"ImageData"`, `holds "ImageData"; paths are PolyData`},
		{`"PolyData"`, `"PolyData" compressor="vtkZfp"`, `compressor is "vtkZfp"; want one of vtkLZ4DataCompressor,`},
		{`"PolyData"`, `"PolyData" byte_order="PDP"`, `byte_order is "PDP"`},
		{"</Points>", "", "line 5: element <Points> closed by </Piece>"},
		{"82 65 83", "73 74 75", `SPACE is "IJK"`},
		{"NumberOfLines", "NumberOfPolys", "it is a surface"},
		{`Points="3"`, `Points="three"`, `found "three" where a count`},
		{`Points="3"`, `Points="-3"`, "negative count"},
		{`Points="3"`, `Points="4"`, "Points: an array holds fewer values"},
		{`Points="3"`, `Points="9000000000000000000"`, "over the limit of 200000000 points"},
		{`Lines="2"`, `Lines="9000000000000000000"`, "Lines: an array holds fewer values"},
		{`Components="3"`, `Components="2"`, "3 components"},
		{"Float32", "Bit", `type is "Bit"`},
		{"7 8 9", "7 nan 9", "no position in millimetres"},
		{`"ascii">1 2`, `"appended">1 2`, "no appended data at offset 0"},
		{`"ascii">1 2`, `"binary">!1 2`, "where base64 should be"},
		{">1 3<", ">3 1<", "offsets must rise"},
		{">1 3<", ">1 4<", "Lines: an array holds fewer values"},
		{"2 0 2", "2 0 3", "uses point 3, but there are 3"},
		{"connectivity", "types", "no DataArray is named connectivity"},
	} {
		_, _, err := decoded(".vtp", []byte(strings.Replace(lineVTP, c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

// cloudVTP has one array of points, which each of its pieces uses.
func cloudVTP(compressor string, pieces, points int, array []byte) []byte {
	piece := fmt.Sprintf(`<Piece NumberOfPoints="%d"><Points><DataArray type="Float64" NumberOfComponents="3" format="appended"/></Points></Piece>`, points)
	return fmt.Appendf(nil, `<VTKFile type="PolyData" header_type="UInt64" compressor=%q><PolyData>%s</PolyData><AppendedData encoding="raw">_%s</AppendedData></VTKFile>`,
		compressor, strings.Repeat(piece, pieces), array)
}

func TestALyingVTPHeaderAllocatesLittle(t *testing.T) {
	const z = "vtkZLibDataCompressor"
	for want, data := range map[string][]byte{
		"holds fewer values":         cloudVTP("", 1, 1e8, little[uint64](24e8)),
		"cannot have 1000000000000 ": cloudVTP(z, 1, 1e8, little[uint64](1e12, 1<<15, 0)),
		"over the limit of 67108864": cloudVTP(z, 1, 1e8, little[uint64](1, 24e8, 0, 10)),
		"limit of 100 times":         cloudVTP(z, 1, 1e6, little[uint64](2, 12e6, 0, 10, 10)),
		"cannot be stored in":        cloudVTP(z, 1, 1, little[uint64](1, 24, 0, 1e12)),
	} {
		assert.Less(t, allocatedBytes(func() {
			_, _, err := decoded(".vtp", data)
			assert.ErrorContains(t, err, want)
		}), uint64(1<<20), want)
	}
}

func TestPiecesThatShareAnArrayShareTheLimit(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	w.Write(make([]byte, 6<<20))
	require.NoError(t, w.Close())
	array := append(little(1, 6<<20, 0, uint64(packed.Len())), packed.Bytes()...)
	paths, _, err := decoded(".vtp", cloudVTP("vtkZLibDataCompressor", 2, 1, array))
	require.NoError(t, err)
	assert.Equal(t, [][]volume.World{{{}, {}}}, paths)
	_, _, err = decoded(".vtp", cloudVTP("vtkZLibDataCompressor", 3, 1, array))
	assert.ErrorContains(t, err, "limit of 100 times")
}

// LZ4 blocks and plain arrays have no checksum.
func TestADamagedBlockNeverGivesOtherPoints(t *testing.T) {
	for _, compressor := range []string{"ZLib", "LZMA"} {
		files, err := filepath.Glob("testdata/cases/0/vtk-raw-" + compressor + "-*.vtp")
		require.NoError(t, err)
		whole, err := os.ReadFile(files[0])
		require.NoError(t, err)
		want, _, err := decoded(".vtp", whole)
		require.NoError(t, err)
		refused := 0
		for i := bytes.Index(whole, []byte("<AppendedData")); i < len(whole); i += 3 {
			damaged := slices.Clone(whole)
			damaged[i] ^= 0x10
			if got, warnings, err := decoded(".vtp", damaged); err != nil {
				refused++
			} else if warnings == nil { // a count of no blocks leaves SPACE empty
				require.Equal(t, want, got, "%s, byte %d", compressor, i)
			}
		}
		assert.Greater(t, refused, 50, compressor)
	}
}

func TestAnArraysHeaderMayBePaddedByItself(t *testing.T) {
	header, values := little[uint32](36), little[float32](1, 2, 3, 4, 5, 6, 7, 8, 9)
	encode := base64.StdEncoding.EncodeToString
	for _, text := range []string{encode(header) + "\n " + encode(values), encode(slices.Concat(header, values))} {
		paths, _, err := decoded(".vtp", []byte(strings.Replace(lineVTP, `"ascii">1 2 3 4 5 6 7 8 9`, `"binary">`+text, 1)))
		require.NoError(t, err)
		assert.Equal(t, [][]volume.World{{{7, 8, 9}}, {{1, 2, 3}, {7, 8, 9}}}, paths)
	}
}

// FuzzVTPBlocks gets past the XML, which stops most of FuzzVTP's changes.
func FuzzVTPBlocks(f *testing.F) {
	compressors := []string{"None", "ZLib", "LZ4", "LZMA"}
	for i, compressor := range compressors {
		files, err := filepath.Glob("testdata/cases/0/vtk-raw-" + compressor + "-*.vtp")
		require.NoError(f, err)
		data, err := os.ReadFile(files[0])
		require.NoError(f, err)
		d, err := parseVTP(&input{file: bytes.NewReader(data), size: int64(len(data))})
		require.NoError(f, err)
		f.Add(uint8(i), d.attributes["header_type"] == "UInt32", data[d.appendedAt+d.Pieces[0].Points[0].Offset:])
	}
	f.Fuzz(func(t *testing.T, which uint8, narrow bool, array []byte) {
		name := strings.Replace("vtk"+compressors[which%4]+"DataCompressor", "vtkNoneDataCompressor", "", 1)
		header := `"UInt64" byte_order="BigEndian"`
		if narrow {
			header = `"UInt32" byte_order="BigEndian"`
		}
		if paths, _, err := decoded(".vtp", bytes.Replace(cloudVTP(name, 1, 3, array), []byte(`"UInt64"`), []byte(header), 1)); err == nil {
			require.Len(t, paths[0], 3)
		}
	})
}
