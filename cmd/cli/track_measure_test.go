package cli

import (
	"encoding/csv"
	"fmt"
	"image/png"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// inRodRoom moves to a folder with the subject a, whose tube has a radius of 7 mm, and its case.
func inRodRoom(t *testing.T) {
	dir, _, _ := rodSubject(t, "a", 7)
	t.Chdir(dir + "/..")
	line(t, "prepare a --out a.npz").ok(t)
}

// readRows returns a table's rows by the names of its columns.
func readRows(t *testing.T, file string) (rows []map[string]string) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	table, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	for _, cells := range table[1:] {
		rows = append(rows, map[string]string{})
		for i, name := range table[0] {
			rows[len(rows)-1][name] = cells[i]
		}
	}
	return rows
}

func numberIn(t *testing.T, cell string) float64 {
	x, err := strconv.ParseFloat(cell, 64)
	require.NoError(t, err)
	return x
}

// saveInSlicer writes points, given in RAS, as 3D Slicer lays them out.
func saveInSlicer(t *testing.T, file, kind string, points ...volume.World) {
	var each []string
	for _, p := range points {
		each = append(each, fmt.Sprintf(`{"position": [%v, %v, %v], "positionStatus": "defined"}`, -p[0], -p[1], p[2]))
	}
	writeText(t, file, fmt.Sprintf("{\n    \"markups\": [{\"type\": %q, \"coordinateSystem\": \"LPS\", \"controlPoints\": [%s]}]\n}", kind, strings.Join(each, ",")))
}

func TestAPathIsMeasuredAndStraightenedFromACaseAScanOrASubject(t *testing.T) {
	inRodRoom(t)
	for _, input := range []string{"a.npz", "a", "--ct a/ct.nii --seg a/segmentations/small_bowel.nii"} {
		var result struct {
			Points int
			track.Measures
		}
		line(t, "track --json --out a.vtp --profile a.csv --straightened a.nii.gz --picture p.png "+input).decode(t, &result)
		assert.InDelta(t, 1, result.Tortuosity, 0.01)
		assert.InDeltaSlice(t, []float64{7, 7}, []float64{result.Narrowest.RadiusMM, result.Widest.RadiusMM}, 0.3)

		assert.True(t, strings.HasPrefix(treeOf(t, ".")["a.csv"], "x,y,z,distance_mm,radius_mm,"))
		rows := readRows(t, "a.csv")
		require.Len(t, rows, result.Points)
		for column, want := range map[string]float64{"x": -10, "area_mm2": 145, "min_diameter_mm": 13.6, "max_diameter_mm": 13.6, "intensity": 200} {
			assert.InEpsilon(t, want, numberIn(t, rows[len(rows)/2][column]), 0.06, column)
		}

		view, err := volume.Read("a.nii.gz")
		require.NoError(t, err)
		at := func(x float64) float32 {
			return view.Data[view.Shape.Index(view.Affine.ToVoxel(volume.World{x, 0, 20}).Voxel())]
		}
		assert.InDeltaSlice(t, []float32{200, 200, 0}, []float32{at(0), at(4), at(10)}, 15)
		assert.InDelta(t, numberIn(t, rows[len(rows)-1]["distance_mm"]), view.Affine.ToWorld(volume.Point{float64(view.Shape[0] - 1)})[2], 1e-3)

		assert.Contains(t, treeOf(t, ".")["a.vtp"], `Name="Radius"`)
		picture, err := png.DecodeConfig(strings.NewReader(treeOf(t, ".")["p.png"]))
		require.NoError(t, err)
		assert.Equal(t, 1030, picture.Height)
	}
	writeText(t, "a.csv", strings.ReplaceAll(treeOf(t, ".")["a.csv"], "\n", "\r\n"))
	refused(t, "track a.npz --out a.vtp --profile a.csv", "your own work")
	refused(t, "track a --out a.vtp --straightened a/ct.nii", "is an input")
	refused(t, "track --ct a/ct.nii --seg a/segmentations/small_bowel.nii --out a.vtp --straightened a/ct.nii", "is an input")
}

func TestPointsFromSlicerCorrectAPath(t *testing.T) {
	inRodRoom(t)
	start, via, end := volume.World{-10, -10, 8}, volume.World{-8, -11, 25}, volume.World{-10, -10, 40}
	saveInSlicer(t, "start.mrk.json", "Fiducial", start)
	saveInSlicer(t, "via.mrk.json", "Fiducial", via)
	writeText(t, "end.fcsv", "# Markups fiducial file version = 4.11\n# CoordinateSystem = LPS\n1,10,10,40,0,0,0,1,1,1,0,F-1,,\n")
	line(t, "prepare a --out ends.npz --start start.mrk.json --end end.fcsv").ok(t)
	for _, input := range []string{"a.npz --start start.mrk.json --end end.fcsv", "a --start start.mrk.json --end -10,-10,40", "ends.npz"} {
		line(t, "track --via via.mrk.json --out path.csv "+input).ok(t)
		path, err := pathfile.ReadOne("path.csv")
		require.NoError(t, err)
		nearest := math.Inf(1)
		for _, p := range path {
			nearest = min(nearest, apartMM(p, via))
		}
		assert.Less(t, max(apartMM(path[0], start), nearest, apartMM(path[len(path)-1], end)), 0.01, input)
	}
	refused(t, "track a.npz --via via.mrk.json --out via.mrk.json")

	saveInSlicer(t, "two.mrk.json", "Fiducial", start, end)
	saveInSlicer(t, "none.mrk.json", "Fiducial")
	for flags, want := range map[string]string{
		"--start two.mrk.json": "holds 2 placed points", "--via none.mrk.json": "no placed point", "--via gone.csv": "--via: read gone.csv",
		"--end 40,40,40": "outside its mask", "--curve via.mrk.json": "two different points",
	} {
		changesNothing(t, func() { line(t, "track a.npz --out new.csv "+flags).fails(t, exitError, want) })
	}
	for flags, want := range map[string]string{
		"a.npz --start 1,2": "three numbers", "a.npz --curve two.mrk.json --via via.mrk.json": "does not go with --curve", "a.npz --straightened s.png": ".nii.gz",
		"--ct a/ct.nii --start -10,-10,8 --via via.mrk.json": "needs a mask", "--ct a/ct.nii --start -10,-10,8 --profile p.csv": "give --seg", "a.npz ends.npz": "2 inputs",
	} {
		line(t, "track --out new.csv "+flags).fails(t, exitUsage, want)
	}
}

func TestAnEditedCurveIsMeasuredAsItIs(t *testing.T) {
	inRodRoom(t)
	saveInSlicer(t, "edited.mrk.json", "Curve", volume.World{-10, -10, 10}, volume.World{-7, -10, 25}, volume.World{-10, -10, 40})
	var result struct {
		Method, Verdict string
		LengthMM        float64 `json:"length_mm"`
	}
	line(t, "track a.npz --curve edited.mrk.json --profile a.csv --json").decode(t, &result)
	assert.Equal(t, "given sure", result.Method+" "+result.Verdict)
	assert.InDelta(t, 30.7, result.LengthMM, 0.05, "the straight lines make 30.6")
	rows := readRows(t, "a.csv")
	assert.Equal(t, "10", rows[0]["z"])
	assert.InDelta(t, -7, numberIn(t, rows[len(rows)/2]["x"]), 0.1)
	for _, row := range rows {
		assert.InDelta(t, 6.8, numberIn(t, row["radius_mm"]), 0.3)
	}
}
