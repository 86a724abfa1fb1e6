package pathfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestMarkupsAreCurvesInLPS(t *testing.T) {
	var file struct {
		Schema  string `json:"@schema"`
		Markups []map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(written(t, "p.mrk.json", twoPaths)), &file))
	assert.Regexp(t, `markups-schema-v1\.\d+\.\d+\.json#$`, file.Schema)
	require.Len(t, file.Markups, 2)
	curve := file.Markups[0]
	assert.JSONEq(t, `"Curve"`, string(curve["type"]))
	assert.JSONEq(t, `"LPS"`, string(curve["coordinateSystem"]))
	assert.JSONEq(t, `[
		{"id": "1", "position": [-1.5, 2, 3], "positionStatus": "defined"},
		{"id": "2", "position": [0, -5, 6.25], "positionStatus": "defined"}]`, string(curve["controlPoints"]))
	assert.NotContains(t, string(curve["controlPoints"]), "-0")
}

func TestEveryNumberInMarkupsHasADecimalPoint(t *testing.T) {
	points := []volume.World{{1, 0, -300}, {1e-9, 1e9, 2.5}}
	file := filepath.Join(t.TempDir(), "doubts.mrk.json")
	require.NoError(t, WriteLandmarks(file, []Landmark{{Position: points[0], Label: `1 "gap"`}, {Position: points[1]}}))
	landmarks, err := os.ReadFile(file)
	require.NoError(t, err)
	for text, want := range map[string]int{written(t, "p.mrk.json", [][]volume.World{points}): 11, string(landmarks): 10} {
		decoder, numbers := json.NewDecoder(strings.NewReader(text)), 0
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if number, ok := token.(json.Number); ok {
				assert.Regexp(t, `^-?\d+\.\d+$`, number.String())
				numbers++
			}
		}
		assert.Equal(t, want, numbers)
		paths, err := readText(t, "p.mrk.json", text)
		require.NoError(t, err)
		assert.Equal(t, [][]volume.World{points}, paths)
	}
}

func TestMarkupsFramesAndUnits(t *testing.T) {
	paths, err := readText(t, "p.mrk.json", "\ufeff"+`{"markups": [
		{"type": "Curve", "coordinateSystem": "RAS", "controlPoints": [{"position": [1, 2, 3]}]},
		{"type": "Line", "controlPoints": [{"position": [1, 2, 3]}, {"position": "", "positionStatus": "undefined"}]},
		{"type": "Curve"},
		{"type": "Fiducial", "coordinateUnits": ["um", "UCUM", "micrometer"], "controlPoints": [{"position": [500, 0, 2000]}]},
		{"type": "ClosedCurve", "coordinateSystem": "LPS", "controlPoints": [{"position": [0, 0, 1]}, {"position": [0, 0, 2]}]}]}`)
	require.NoError(t, err)
	assert.Equal(t, [][]volume.World{{{1, 2, 3}}, {{-1, -2, 3}}, {{-0.5, 0, 2}}, {{0, 0, 1}, {0, 0, 2}, {0, 0, 1}}}, paths)
}

func TestBadMarkups(t *testing.T) {
	curve := func(rest string) string { return `{"markups": [{"type": "Curve", ` + rest + `}]}` }
	for text, want := range map[string]string{
		"{\n\"markups\": [":              "line 2: not valid JSON",
		`[]`:                             "not a 3D Slicer markups file",
		`{"points": []}`:                 "not a 3D Slicer markups file",
		`{"markups": [{"type": "ROI"}]}`: `markup 1: type is "ROI"`,

		curve(`"coordinateSystem": "IJK"`):                     `markup 1: coordinateSystem is "IJK"`,
		curve(`"coordinateUnits": {"in": 1}`):                  "markup 1: coordinateUnits is",
		curve(`"controlPoints": 3`):                            "line 1: unexpected number in markups.controlPoints",
		curve(`"controlPoints": [{"position": [1, 2]}]`):       "markup 1: control point 1 needs a position",
		curve(`"controlPoints": [{"position": [1, null, 3]}]`): "markup 1: control point 1 needs a position",
		curve(`"controlPoints": [{"position": [1, "2", 3]}]`):  "markup 1: control point 1 needs a position",
	} {
		_, err := readText(t, "p.mrk.json", text)
		assert.ErrorContains(t, err, "p.mrk.json: "+want, text)
	}
}
