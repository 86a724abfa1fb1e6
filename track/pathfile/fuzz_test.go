package pathfile

import (
	"bufio"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

// fuzzFormat checks that whatever a format reads is valid, and survives being written and read as CSV.
func fuzzFormat(f *testing.F, extension string, seeds ...string) {
	files, err := filepath.Glob("testdata/cases/0/*" + extension)
	require.NoError(f, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(f, err)
		f.Add(data)
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		paths, _, err := decoded(extension, data)
		if err != nil {
			return
		}
		var text bytes.Buffer
		out := output{Writer: bufio.NewWriter(&text), floatBits: 64}
		require.NoError(t, encodeCSV(&out, slices.Values(paths)))
		require.NoError(t, out.Flush())
		again, _, err := decoded(".csv", text.Bytes())
		require.NoError(t, err)
		require.Equal(t, paths, again)
	})
}

func FuzzCSV(f *testing.F) {
	fuzzFormat(f, ".csv", slices.AppendSeq(slices.Clone(seedLists), maps.Values(savedTables))...)
}
func FuzzMarkups(f *testing.F) { fuzzFormat(f, ".mrk.json") }
func FuzzVTK(f *testing.F)     { fuzzFormat(f, ".vtk") }
func FuzzVTP(f *testing.F)     { fuzzFormat(f, ".vtp", lineVTP) }
func FuzzFCSV(f *testing.F)    { fuzzFormat(f, ".fcsv", fiducialLists...) }
func FuzzTCK(f *testing.F)     { fuzzFormat(f, ".tck") }
func FuzzTRK(f *testing.F)     { fuzzFormat(f, ".trk") }
func FuzzTRX(f *testing.F)     { fuzzFormat(f, ".trx") }

// FuzzTRXMembers gets past the zip's checksums, which stop most of FuzzTRX's changes.
func FuzzTRXMembers(f *testing.F) {
	f.Add(trxCounts(2, 3), "positions.3.float16", make([]byte, 18), "offsets.uint32", little[uint32](0, 2, 3))
	f.Add(trxCounts(1, 1), "positions.3.float64", little(1.0, 2, 3), "offsets.uint64", little[uint64](0))
	f.Fuzz(func(t *testing.T, header, positionsName string, positions []byte, offsetsName string, offsets []byte) {
		if len(positionsName) > 100 || len(offsetsName) > 100 || filepath.Base(positionsName) != positionsName || filepath.Base(offsetsName) != offsetsName || positionsName == "/" || offsetsName == "/" {
			return
		}
		paths, _, err := decoded(".trx", zipped(t, 0, map[string][]byte{trxHeaderName: []byte(header), positionsName: positions, offsetsName: offsets}))
		if err == nil {
			require.LessOrEqual(t, 6*len(slices.Concat(paths...)), max(len(positions), len(offsets)))
		}
	})
}

func FuzzPoints(f *testing.F) {
	for _, text := range seedLists {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		points := table{warn: func(string) {}}
		points.read(bytes.NewReader(data), func(_ float64, p volume.World) error {
			require.NoError(t, checkPath(0, []volume.World{p}))
			return nil
		})
	})
}
