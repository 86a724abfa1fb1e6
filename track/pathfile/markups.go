package pathfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/clew/clew/volume"
)

// markupsSchema is an identifier, spelled as Slicer spells it. Nothing fetches it.
const markupsSchema = "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"

type markupsFile struct {
	Schema  string   `json:"@schema"`
	Markups []markup `json:"markups"`
}

// A markup's fields that only Slicer reads have no type, so that no value of theirs makes a file unreadable.
type markup struct {
	Type             string         `json:"type"`
	CoordinateSystem string         `json:"coordinateSystem"`
	CoordinateUnits  any            `json:"coordinateUnits"` // a UCUM code, or [code, scheme, meaning]
	Locked           any            `json:"locked"`
	ControlPoints    []controlPoint `json:"controlPoints"`
	Display          any            `json:"display"`
}

type controlPoint struct {
	ID             any    `json:"id"`
	Position       any    `json:"position"` // three numbers, unless the point has not been placed
	PositionStatus string `json:"positionStatus"`
}

// flip converts between RAS and LPS. Subtracting from zero keeps a zero from turning into -0.
func flip(p volume.World) volume.World { return volume.World{0 - p[0], 0 - p[1], p[2]} }

func encodeMarkups(w io.Writer, paths [][]volume.World) error {
	file := markupsFile{Schema: markupsSchema, Markups: []markup{}}
	for _, points := range paths {
		curve := markup{
			Type: "Curve", CoordinateSystem: "LPS", CoordinateUnits: "mm",
			Locked: true, // among hundreds of points, a drag meant to turn the view would move one
			Display: map[string]any{
				"selectedColor":         []float64{1, 0.45, 0.1},
				"glyphScale":            1,
				"lineThickness":         0.8,
				"pointLabelsVisibility": false,
			},
		}
		for i, p := range points {
			curve.ControlPoints = append(curve.ControlPoints, controlPoint{strconv.Itoa(i + 1), flip(p), "defined"})
		}
		file.Markups = append(file.Markups, curve)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(file)
}

func decodeMarkups(data []byte) ([][]volume.World, error) {
	data, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	var file markupsFile
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, explainJSON(data, err)
	}
	if file.Markups == nil {
		return nil, errors.New(`not a 3D Slicer markups file: it has no "markups" list`)
	}
	var paths [][]volume.World
	for i, m := range file.Markups {
		points, err := m.points()
		if err != nil {
			return nil, fmt.Errorf("markup %d: %w", i+1, err)
		}
		if len(points) > 0 {
			paths = append(paths, points)
		}
	}
	return paths, nil
}

// explainJSON restates a decoding error by line and key, without Go's type names.
func explainJSON(data []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: not valid JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return errors.New("not a 3D Slicer markups file: it is not a JSON object")
		}
		return fmt.Errorf("line %d: unexpected %s in %s", line(mismatch.Offset), mismatch.Value, mismatch.Field)
	}
	return err
}

// points returns the placed control points in RAS millimetres.
func (m markup) points() ([]volume.World, error) {
	switch m.Type {
	case "Curve", "ClosedCurve", "Line", "Fiducial":
	default:
		return nil, fmt.Errorf("type is %q; want Curve, ClosedCurve, Line or Fiducial", m.Type)
	}
	if m.CoordinateSystem != "" && m.CoordinateSystem != "LPS" && m.CoordinateSystem != "RAS" {
		return nil, fmt.Errorf("coordinateSystem is %q; want LPS or RAS", m.CoordinateSystem)
	}
	perMM, err := m.unitsPerMM()
	if err != nil {
		return nil, err
	}
	var points []volume.World
	for i, c := range m.ControlPoints {
		if c.PositionStatus == "undefined" || c.PositionStatus == "missing" || c.PositionStatus == "preview" {
			continue
		}
		p, ok := c.position()
		if !ok {
			return nil, fmt.Errorf("control point %d needs a position of three numbers", i+1)
		}
		point := volume.World{p[0] / perMM, p[1] / perMM, p[2] / perMM}
		if m.CoordinateSystem != "RAS" { // the schema's default is LPS
			point = flip(point)
		}
		points = append(points, point)
	}
	if m.Type == "ClosedCurve" && len(points) > 1 {
		points = append(points, points[0])
	}
	return points, nil
}

func (c controlPoint) position() (p [3]float64, ok bool) {
	values, _ := c.Position.([]any)
	if len(values) != len(p) {
		return p, false
	}
	for i, value := range values {
		if p[i], ok = value.(float64); !ok {
			return p, false
		}
	}
	return p, true
}

func (m markup) unitsPerMM() (float64, error) {
	code := m.CoordinateUnits
	if entry, ok := code.([]any); ok && len(entry) > 0 {
		code = entry[0]
	}
	switch code {
	case nil, "", "mm":
		return 1, nil
	case "um":
		return 1000, nil
	}
	return 0, fmt.Errorf("coordinateUnits is %v; want mm or um", m.CoordinateUnits)
}
