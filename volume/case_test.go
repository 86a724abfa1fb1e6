package volume_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	npyio "codeberg.org/sbinet/npyio/npz"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

var (
	outside = float32(math.Inf(-1))
	nan     = float32(math.NaN())
)

// lineCase returns the case of testdata/foreign.py: a tube one voxel thick along x.
func lineCase() *volume.Case {
	c := &volume.Case{
		Shape: volume.Shape{3, 4, 5}, Affine: volume.Identity(),
		Start: volume.Voxel{1, 2, 0}, End: volume.Voxel{1, 2, 4}, Peaks: []volume.Voxel{{1, 2, 2}, {0, 3, 4}},
		Preparation: volume.Preparation{WallFilter: "edge"},
	}
	for i := range c.Shape.Len() {
		v := c.Shape.Voxel(i)
		ramp, inside := float32(100*v[0]+10*v[1]+v[2]), v[0] == 1 && v[1] == 2
		fromStart, fromEnd := outside, outside
		if inside {
			fromStart, fromEnd = float32(v[2]), float32(4-v[2])
		}
		c.Image, c.Wall, c.Seg = append(c.Image, ramp-1000), append(c.Wall, ramp/4), append(c.Seg, inside)
		c.GeodesicStart, c.GeodesicEnd = append(c.GeodesicStart, fromStart), append(c.GeodesicEnd, fromEnd)
	}
	return c
}

func TestReadCaseSavedByNumPy(t *testing.T) {
	want := lineCase()
	want.Name = "testdata/foreign.npz"
	got, err := volume.ReadCase(want.Name)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestCaseSurvivesWritingAndAnotherReaderAgrees(t *testing.T) {
	c := lineCase()
	c.Name = filepath.Join(t.TempDir(), "new", "case.npz")
	c.Affine = volume.Affine{{0, -2, 0, 5}, {1.5, 0, 0.1, 6}, {0, 0, 3, -7}, {0, 0, 0, 1}}
	c.Centerline, c.TruePath = []volume.Point{{1, 2, 0.1}, {1, 2, 3.9}}, c.Seg
	c.Preparation = volume.Preparation{SpacingMM: 2, Window: [2]float64{-1, 7}, WallFilter: "dark", WallRange: [2]float64{0.1, 0.3}}
	c.EndOffsets, c.MaskVoxelMM = [2]volume.Point{{0.25, 0, -0.5}, {0, 0.125, 0}}, 5
	c.Repairs = []volume.Repair{{Kind: volume.Bridged, Position: volume.World{1, 2, 3}, VolumeML: 0.5, GapMM: 4}}
	require.NoError(t, volume.WriteCase(c.Name, c))

	got, err := volume.ReadCase(c.Name)
	require.NoError(t, err)
	assert.Equal(t, c, got)
	assertFileHolds(t, c)
}

func TestReferenceCasesOpenUnchanged(t *testing.T) {
	for name, peaks := range map[string]int{"default": 48, "odd": 47} {
		c, err := volume.ReadCase(fixture.Path(t, "reference-env/"+name+".case.npz"))
		require.NoError(t, err)
		assert.Len(t, c.Peaks, peaks)
		assert.Equal(t, volume.Identity(), c.Affine)
		assertFileHolds(t, c)
	}
}

// assertFileHolds compares the case with what npyio reads from its file.
func assertFileHolds(t *testing.T, c *volume.Case) {
	r, err := npyio.Open(c.Name)
	require.NoError(t, err)
	defer r.Close()
	for name, want := range map[string][]float32{"image": c.Image, "wall_map": c.Wall, "gdt_start": c.GeodesicStart, "gdt_end": c.GeodesicEnd} {
		var got []float32
		require.NoError(t, r.Read(name+".npy", &got))
		assert.True(t, slices.Equal(want, got), name)
		assert.Equal(t, c.Shape[:], r.Header(name+".npy").Descr.Shape)
	}
	var seg []bool
	var end []int32
	require.NoError(t, r.Read("seg.npy", &seg))
	require.NoError(t, r.Read("end_coord.npy", &end))
	assert.True(t, slices.Equal(c.Seg, seg))
	assert.Equal(t, c.End, volume.Voxel{int(end[0]), int(end[1]), int(end[2])})
}

func TestInvalidCasesAreRefusedAndNotWritten(t *testing.T) {
	at := func(x int) int { return lineCase().Shape.Index(volume.Voxel{1, 2, x}) }
	for want, spoil := range map[string]func(c *volume.Case){
		"holds no voxels":          func(c *volume.Case) { c.Shape[1] = 0 },
		"wall_map has 59 values":   func(c *volume.Case) { c.Wall = c.Wall[1:] },
		"seg has 0 values":         func(c *volume.Case) { c.Seg = nil },
		"gt_path_vol has 1 values": func(c *volume.Case) { c.TruePath = []bool{true} },
		"seg is empty":             func(c *volume.Case) { clear(c.Seg) },
		"local_peaks is empty":     func(c *volume.Case) { c.Peaks = nil },
		"local_peaks row 1":        func(c *volume.Case) { c.Peaks[1][0] = -1 },
		"start_coord (z,y,x) [3 2 0] is outside the volume": func(c *volume.Case) { c.Start[0] = 3 },
		"end_coord (z,y,x) [0 2 4] is outside the tube":     func(c *volume.Case) { c.End[0] = 0 },
		"the same voxel":                           func(c *volume.Case) { c.End = c.Start },
		"separate pieces":                          func(c *volume.Case) { c.Seg[at(2)] = false },
		"end_coord [1 2 4] cannot be reached":      func(c *volume.Case) { c.GeodesicStart[at(4)] = outside },
		"start_coord [1 2 0] cannot be reached":    func(c *volume.Case) { c.GeodesicEnd[at(0)] = outside },
		"image holds NaN at voxel (z,y,x) [1 2 3]": func(c *volume.Case) { c.Image[at(3)] = nan },
		"wall_map holds -Inf":                      func(c *volume.Case) { c.Wall[0] = outside },
		"gdt_end holds NaN":                        func(c *volume.Case) { c.GeodesicEnd[0] = nan },
		"affine is singular":                       func(c *volume.Case) { c.Affine[1][1] = 0 },
		"affine holds NaN":                         func(c *volume.Case) { c.Affine[1][3] = math.NaN() },
		"may be transposed":                        func(c *volume.Case) { c.Affine[3][0] = 9 },
		"centerline has one point":                 func(c *volume.Case) { c.Centerline = make([]volume.Point, 1) },
		"centerline row 1":                         func(c *volume.Case) { c.Centerline = []volume.Point{{}, {math.NaN()}} },
	} {
		c := lineCase()
		c.Name = "subject7"
		spoil(c)
		assert.ErrorContains(t, c.Validate(), "case subject7: ")
		path := filepath.Join(t.TempDir(), "case.npz")
		assert.ErrorContains(t, volume.WriteCase(path, c), want)
		assert.NoFileExists(t, path)
	}
}

func TestReadCaseNamesTheFileTheArrayAndTheCause(t *testing.T) {
	c := lineCase()
	good := []npz.Entry{
		{Name: "image", Shape: c.Shape[:], Data: c.Image},
		{Name: "wall_map", Shape: c.Shape[:], Data: c.Wall},
		{Name: "seg", Shape: c.Shape[:], Data: c.Seg},
		{Name: "gdt_start", Shape: c.Shape[:], Data: c.GeodesicStart},
		{Name: "gdt_end", Shape: c.Shape[:], Data: c.GeodesicEnd},
		{Name: "local_peaks", Shape: []int{1, 3}, Data: []int32{1, 2, 2}},
		{Name: "start_coord", Shape: []int{3}, Data: []int32{1, 2, 0}},
		{Name: "end_coord", Shape: []int{3}, Data: []int32{1, 2, 4}},
	}
	path := filepath.Join(t.TempDir(), "bad.npz")
	for want, change := range map[string]npz.Entry{
		"array gdt_end is missing":                           {Name: "gdt_end"},
		"seg has shape [5 4 3], but image has shape [3 4 5]": {Name: "seg", Shape: []int{5, 4, 3}, Data: c.Seg},
		"image has shape [60], but must have three axes":     {Name: "image", Shape: []int{60}, Data: c.Image},
		"array image: the data is cut short":                 {Name: "image", Shape: []int{1000, 1000, 1000}, Data: c.Image},
		"more than the limit":                                {Name: "image", Shape: []int{1 << 30, 1 << 30, 1 << 30}, Data: c.Image},
		"array image holds text":                             {Name: "image", Data: "scan"},
		"seg holds NaN":                                      {Name: "seg", Shape: c.Shape[:], Data: append(c.Wall[1:], nan)},
		"local_peaks is empty":                               {Name: "local_peaks", Shape: []int{0, 3}, Data: []int32{}},
		"local_peaks has shape [3 1]":                        {Name: "local_peaks", Shape: []int{3, 1}, Data: []int32{1, 2, 2}},
		"start_coord holds 2 positions":                      {Name: "start_coord", Shape: []int{2, 3}, Data: make([]int32, 6)},
		"end_coord holds the position [NaN 0 0]":             {Name: "end_coord", Shape: []int{3}, Data: []float32{nan, 0, 0}},
		"affine has shape [3 3]":                             {Name: "affine", Shape: []int{3, 3}, Data: make([]float64, 9)},
		"end_offsets holds 0.7":                              {Name: "end_offsets", Shape: []int{2, 3}, Data: []float64{0, 0, 0, 0, 0.7, 0}},
		"end_offsets has 1 rows":                             {Name: "end_offsets", Shape: []int{3}, Data: []float64{0, 0, 0}},
		"mask_voxel_mm is -1":                                {Name: "mask_voxel_mm", Data: []float64{-1}},
		"repairs is not the expected JSON list":              {Name: "repairs", Data: "{}"},
		"repairs entry 0":                                    {Name: "repairs", Data: `[{"kind": "dropped", "volume_ml": -1}]`},
		"format_version 4 is newer":                          {Name: "format_version", Data: []int32{4}},
		"format_version must be one whole number":            {Name: "format_version", Data: []float32{0.5}},
		"preparation is not":                                 {Name: "preparation", Data: "["},
	} {
		entries := slices.DeleteFunc(slices.Clone(good), func(e npz.Entry) bool { return e.Name == change.Name })
		if change.Data != nil {
			entries = append(entries, change)
		}
		var file bytes.Buffer
		require.NoError(t, npz.Write(&file, entries))
		require.NoError(t, os.WriteFile(path, file.Bytes(), 0o666))
		_, err := volume.ReadCase(path)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, want)
	}

	for want, content := range map[string]string{"the file is empty": "", "not an .npz file": "PK text"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		_, err := volume.ReadCase(path)
		assert.ErrorContains(t, err, want)
	}
	_, err := volume.ReadCase(path + ".absent")
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, err = volume.ReadCase(t.TempDir())
	assert.ErrorContains(t, err, "it is a folder")
}

func TestACaseWithNoTube(t *testing.T) {
	c := lineCase()
	c.Seg, c.GeodesicStart, c.GeodesicEnd, c.Centerline = nil, nil, nil, []volume.Point{{1, 2, 0}, {1, 2, 4}}
	require.NoError(t, c.ValidateScan())
	assert.False(t, c.LooksFused())
	assert.Empty(t, c.Warnings())
	mask, err := c.PathMask([][]volume.World{{{0, 2, 1}, {4, 2, 1}}}, 0.5)
	require.NoError(t, err)
	assert.Equal(t, lineCase().Seg, mask)

	c.Wall[0] = nan
	assert.ErrorContains(t, c.ValidateScan(), "case: wall_map: it holds NaN")
}

func TestOtherArraysOfTheImagesShapeAreKeptByName(t *testing.T) {
	c, path := lineCase(), filepath.Join(t.TempDir(), "case.npz")
	c.Arrays = map[string][]float32{"hazard": slices.Repeat([]float32{0.5}, c.Shape.Len())}
	require.NoError(t, volume.WriteCase(path, c))
	got, err := volume.ReadCase(path)
	require.NoError(t, err)
	assert.Equal(t, c.Arrays, got.Arrays)

	for _, name := range []string{"seg", "affine", "../up"} {
		c.Arrays = map[string][]float32{name: c.Image}
		assert.ErrorContains(t, volume.WriteCase(path, c), name)
	}
}
