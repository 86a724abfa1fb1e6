package pathfile

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

var casesFlag = flag.String("cases", "", "read the cases that testdata/peers.py wrote in this folder, and add Clew's files to them")

func readJSON(t *testing.T, path string, into any) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, into))
}

// TestPeers reads what nibabel, trx-python and VTK wrote, and writes the bytes that they have read.
func TestPeers(t *testing.T) {
	root := "testdata/cases"
	if *casesFlag != "" {
		root = *casesFlag
	}
	cases, err := os.ReadDir(root)
	require.NoError(t, err)
	for _, c := range cases {
		dir := filepath.Join(root, c.Name())
		var truth struct {
			Dims   [3]int
			Affine volume.Affine
			Paths  [][]volume.World
		}
		readJSON(t, filepath.Join(dir, "points.json"), &truth)
		theirs, err := filepath.Glob(filepath.Join(dir, "[ntv]*"))
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(theirs), 26)
		for _, file := range theirs {
			paths, err := Read(file)
			require.NoError(t, err)
			requireNear(t, truth.Paths, paths, 1e-3, file)
		}

		grid := WithGrid(volume.Shape{truth.Dims[2], truth.Dims[1], truth.Dims[0]}, truth.Affine)
		for _, f := range writtenFormats {
			file := filepath.Join(dir, "clew"+f.extension)
			if *casesFlag != "" {
				require.NoError(t, Write(file, truth.Paths, grid))
				continue
			}
			golden, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Equal(t, string(golden), written(t, "p"+f.extension, truth.Paths, grid), file)
		}
	}
}

func TestNibabelsOwnSamples(t *testing.T) {
	var expected map[string]struct {
		Streamlines, Points int
		Last                []float64 `json:"last_point_ras"`
	}
	readJSON(t, fixture.Path(t, "expected.json"), &expected)
	read := map[string][][]volume.World{}
	for name, want := range expected {
		if !strings.HasPrefix(name, "formats/streamlines/") {
			continue
		}
		paths, err := Read(fixture.Path(t, name))
		require.NoError(t, err)
		assert.Len(t, paths, want.Streamlines, name)
		points, err := ReadPoints(fixture.Path(t, name))
		require.NoError(t, err)
		require.Len(t, points, want.Points, name)
		if want.Points > 0 {
			assert.InDeltaSlice(t, want.Last, points[want.Points-1][:], 1e-4, name)
		}
		read[filepath.Base(name)] = paths
	}
	require.Len(t, read, 10)
	for trk, tck := range map[string]string{"standard.trk": "standard.tck", "standard.LPS.trk": "standard.tck", "complex_big_endian.trk": "simple.tck"} {
		requireNear(t, read[tck], read[trk], 1e-4, trk)
	}
}

func TestDIPYsStreamlinesAndSeeds(t *testing.T) {
	paths, err := Read(fixture.Path(t, "tractography/phantom_det.tck"))
	require.NoError(t, err)
	assert.Len(t, paths, 232)
	for name, count := range map[string]int{"phantom_det.tck": 23502, "phantom_seeds.txt": 200, "small64d_seeds.txt": 200, "sphere_vertices.txt": 362} {
		points, err := ReadPoints(fixture.Path(t, "tractography/"+name))
		require.NoError(t, err)
		assert.Len(t, points, count, name)
	}
}
