package pathfile

import (
	"bytes"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/volume"
)

var twoPaths = [][]volume.World{{{1.5, -2, 3}, {0, 5, 6.25}}, {{7, 8, -9}}}

func written(t testing.TB, name string, paths [][]volume.World, options ...Option) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, Write(path, paths, options...))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func readText(t *testing.T, name, text string) ([][]volume.World, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return Read(path)
}

// decoded reads a file from memory.
func decoded(extension string, data []byte) (paths [][]volume.World, warnings []string, err error) {
	f, _ := formatOf(extension)
	in := input{
		file: bytes.NewReader(data), size: int64(len(data)), keepsAll: true,
		warn: func(message string) { warnings = append(warnings, message) },
		yield: func(points []volume.World) bool {
			paths = append(paths, append([]volume.World(nil), points...))
			return true
		},
	}
	err = in.decode(f)
	return paths, warnings, err
}

func requireNear(t require.TestingT, want, got [][]volume.World, toleranceMM float64, name string) {
	require.Len(t, got, len(want), name)
	for i := range want {
		require.Len(t, got[i], len(want[i]), name)
		for j, p := range want[i] {
			require.InDeltaSlice(t, p[:], got[i][j][:], toleranceMM, "%s: point %d of path %d", name, j, i)
		}
	}
}

func TestTextRoundTripIsExact(t *testing.T) {
	for _, name := range []string{"p.csv", "p.mrk.json"} {
		paths := [][]volume.World{{{math.Pi, -1e-9, 1.0 / 3}}}
		got, err := readText(t, name, written(t, name, paths))
		require.NoError(t, err)
		assert.Equal(t, paths, got, name)
	}
}

var anyPoint = rapid.Custom(func(t *rapid.T) volume.World {
	return volume.World(rapid.SliceOfN(rapid.Float64Range(-1000, 1000), 3, 3).Draw(t, "mm"))
})

// anyGrid is turned about each axis, often by a multiple of 45°, and may be mirrored.
var anyGrid = rapid.Custom(func(t *rapid.T) Option {
	angle := rapid.OneOf(rapid.Float64Range(-4, 4), rapid.SampledFrom([]float64{0, math.Pi / 4, math.Pi / 2}))
	affine, origin := volume.Identity(), anyPoint.Draw(t, "origin")
	for i := range 3 {
		affine[i][i] = rapid.Float64Range(0.3, 5).Draw(t, "spacing") * rapid.SampledFrom([]float64{1, -1}).Draw(t, "sign")
		affine[i][3] = origin[i]
	}
	for i := range 3 {
		sin, cos := math.Sincos(angle.Draw(t, "angle"))
		a, b := &affine[i], &affine[(i+1)%3]
		for j := range 3 {
			a[j], b[j] = cos*a[j]-sin*b[j], sin*a[j]+cos*b[j]
		}
	}
	return WithGrid(volume.Shape(rapid.SliceOfN(rapid.IntRange(1, 300), 3, 3).Draw(t, "shape")), affine)
})

// checkSeeded runs a property on the same few draws each time.
func checkSeeded(t *testing.T, draws int, property func(*rapid.T)) {
	for seed := range draws {
		data := make([]byte, 1<<14)
		rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
		t.Run(strconv.Itoa(seed), func(t *testing.T) { rapid.MakeFuzz(property)(t, data) })
	}
}

func TestEveryFormatHoldsTheSameWorldPoints(t *testing.T) {
	checkSeeded(t, 25, func(r *rapid.T) {
		paths := rapid.SliceOfN(rapid.SliceOfN(anyPoint, 1, 6), 0, 4).Draw(r, "paths")
		grid := anyGrid.Draw(r, "grid")
		for _, f := range writtenFormats {
			got, warnings, err := decoded(f.extension, []byte(written(t, "p"+f.extension, paths, grid)))
			require.NoError(r, err, f.extension)
			require.Empty(r, warnings)
			requireNear(r, paths, got, 1e-3, f.extension)
		}
	})
}

func TestNoPathsAndNoGrid(t *testing.T) {
	for _, f := range writtenFormats {
		for _, paths := range [][][]volume.World{nil, twoPaths} {
			got, err := readText(t, "p"+f.extension, written(t, "p"+f.extension, paths))
			require.NoError(t, err)
			assert.Equal(t, paths, got, f.extension)
		}
	}
}

func TestCheck(t *testing.T) {
	assert.NoError(t, CheckExtension("missing/folder/A.CSV"))
	assert.NoError(t, CheckExtension("a.mrk.json"))
	assert.EqualError(t, CheckExtension("a.json"), "a.json: unknown path format; end the name in one of .csv, .mrk.json, .vtk, .vtp, .tck, .trk, .trx")
	assert.ErrorContains(t, CheckExtension("a.fcsv"), "a.fcsv: this path format is read but not written; end the name in one of .csv,")
	assert.ErrorContains(t, Write(filepath.Join(t.TempDir(), "a.txt"), twoPaths), "read but not written")
	assert.True(t, CanRead("a.FCSV"))
	assert.False(t, CanRead("a.json"))
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	gaveUp := &os.PathError{Op: "open", Path: "seeds.txt", Err: errors.New("gave up")}
	for _, f := range writtenFormats {
		path := filepath.Join(dir, "p"+f.extension)
		assert.ErrorContains(t, Write(path, [][]volume.World{{{}}, {}}), path+": path 1 has no points")
		assert.ErrorContains(t, Write(path, [][]volume.World{{{}, {0, math.NaN(), 0}}}), path+": point 1 of path 0")
		assert.ErrorContains(t, Write(path, [][]volume.World{{{1e39, 0, 0}}}), "no position in millimetres")
		assert.Same(t, gaveUp, WriteSeq(path, func(yield func([][3]float32, error) bool) {
			_ = yield([][3]float32{{1, 2, 3}}, nil) && yield(nil, gaveUp)
		}))
		_, err := Read(path)
		assert.ErrorIs(t, err, os.ErrNotExist)
	}
	for _, name := range []string{"p.trk", "p.trx"} {
		path := filepath.Join(dir, name)
		assert.ErrorContains(t, Write(path, twoPaths, WithGrid(volume.Shape{1, 1, 1}, volume.Affine{})), "singular")
		assert.ErrorContains(t, Write(path, twoPaths, WithGrid(volume.Shape{1, 1, 40000}, volume.Identity())), "from 1 to 32767")
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestFloat32PrintsItsOwnDigits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.csv")
	require.NoError(t, WriteSeq(path, repeated([][3]float32{{1.1, 2.2, -0.3}}, 1)))
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "path,x,y,z\n0,1.1,2.2,-0.3\n", string(text))
}

func repeated(points [][3]float32, times int) iter.Seq2[[][3]float32, error] {
	return func(yield func([][3]float32, error) bool) {
		for i := 0; i < times && yield(points, nil); i++ {
		}
	}
}

func allocatedBytes(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryDoesNotGrowWithThePaths(t *testing.T) {
	const many = 30_000
	for _, f := range writtenFormats {
		var writing, reading [2]uint64
		for i, n := range []int{10, many} {
			path := filepath.Join(t.TempDir(), "p"+f.extension)
			writing[i] = allocatedBytes(func() { require.NoError(t, WriteSeq(path, repeated([][3]float32{{1, 2, 3}, {4, 5, 6}}, n))) })
			points := 0
			reading[i] = allocatedBytes(func() {
				for path := range ReadSeq(path) {
					points += len(path)
				}
			})
			assert.Equal(t, 2*n, points, f.extension)
		}
		assert.Less(t, writing[1], writing[0]+many, f.extension)
		if f.extension == ".tck" || f.extension == ".trk" || f.extension == ".trx" {
			assert.Less(t, reading[1], reading[0]+many, f.extension)
		}
	}
}

func TestReadingStopsWhenAsked(t *testing.T) {
	for _, f := range writtenFormats {
		path := filepath.Join(t.TempDir(), "p"+f.extension)
		require.NoError(t, Write(path, twoPaths))
		for points, err := range ReadSeq(path) {
			assert.NoError(t, err)
			assert.Equal(t, twoPaths[0], points)
			break
		}
		for p, err := range ReadPointsSeq(path) {
			assert.NoError(t, err)
			assert.Equal(t, twoPaths[0][0], p)
			break
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, f := range writtenFormats[1:] { // a CSV file cut after a digit is whole
		whole := strings.TrimSuffix(written(t, "p"+f.extension, twoPaths), "\n")
		for n := range len(whole) {
			_, _, err := decoded(f.extension, []byte(whole[:n]))
			require.Error(t, err, "%s cut to %d bytes", f.extension, n)
		}
	}
}

func TestAFileUnderAnotherFormatsNameIsAnError(t *testing.T) {
	for _, content := range writtenFormats {
		data := written(t, "p"+content.extension, twoPaths)
		for _, name := range writtenFormats {
			if name.extension != content.extension {
				_, err := readText(t, "p"+name.extension, data)
				assert.ErrorContains(t, err, "p"+name.extension+": ", content.extension)
				assert.NotErrorIs(t, err, errTruncated)
			}
		}
	}
}

func BenchmarkWriteSeq(b *testing.B) {
	points := make([][3]float32, 100)
	for i := range points {
		points[i] = [3]float32{0.37 * float32(i), -91.3, 17.7}
	}
	for _, f := range writtenFormats {
		b.Run(f.extension, func(b *testing.B) {
			require.NoError(b, WriteSeq(filepath.Join(b.TempDir(), "p"+f.extension), repeated(points, b.N)))
			b.ReportMetric(float64(b.N*len(points))/b.Elapsed().Seconds(), "points/s")
		})
	}
}

func TestANilWarningFunctionDropsWarnings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bare.csv")
	require.NoError(t, os.WriteFile(path, []byte("0,1,2,7\n0,4,5,6\n"), 0o666))
	paths, err := Read(path, WithWarnings(nil))
	require.NoError(t, err)
	assert.Equal(t, [][]volume.World{{{1, 2, 7}, {4, 5, 6}}}, paths)
}
