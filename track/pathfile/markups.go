package pathfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/clew/clew/internal/files/typed"
	"github.com/clew/clew/volume"
)

// markupsSchema is an identifier, spelled as Slicer spells it. Nothing fetches it.
const markupsSchema = "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"

// maxMarkupsBytes is over a million points. The file is parsed whole.
const maxMarkupsBytes = 128 << 20

type markup struct {
	Type             string         `json:"type"`
	CoordinateSystem string         `json:"coordinateSystem"`
	CoordinateUnits  any            `json:"coordinateUnits"` // a UCUM code, or [code, scheme, meaning]
	ControlPoints    []controlPoint `json:"controlPoints"`
}

type controlPoint struct {
	Position       any    `json:"position"` // three numbers, unless the point has not been placed
	PositionStatus string `json:"positionStatus"`
}

// curveStart locks the curve: among hundreds of points, a drag meant to turn the view would move one.
const curveStart = `
 {"type": "Curve", "coordinateSystem": "LPS", "coordinateUnits": "mm", "locked": true,
  "display": {"selectedColor": [1.0, 0.45, 0.1], "glyphScale": 1.0, "lineThickness": 0.8, "pointLabelsVisibility": false},
  "controlPoints": [`

func encodeMarkups(out *output, paths iter.Seq[[]volume.World]) error {
	fmt.Fprintf(out, "{\"@schema\": %q,\n\"markups\": [", markupsSchema)
	comma := ""
	for points := range paths {
		out.WriteString(comma)
		if comma = ","; encodeCurve(out.Writer, points, out.floatBits) != nil {
			break // the error stays with the writer
		}
	}
	_, err := out.WriteString("]}\n")
	return err
}

func encodeCurve(out *bufio.Writer, points []volume.World, floatBits int) error {
	out.WriteString(curveStart)
	for i, p := range points {
		b := out.AvailableBuffer()
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(append(b, "\n   {\"id\": \""...), int64(i+1), 10)
		b = append(b, `", "position": `...)
		out.Write(append(appendPosition(b, p, floatBits), `, "positionStatus": "defined"}`...))
	}
	_, err := out.WriteString("]}")
	return err
}

// appendPosition appends p as a JSON array in LPS. Like every real number in a markups file, each coordinate has a
// decimal point: Slicer up to 5.6.2 drops one that is written as an integer.
func appendPosition(b []byte, p volume.World, floatBits int) []byte {
	before := "["
	for _, x := range flip(p) {
		start := len(b)
		b = strconv.AppendFloat(append(b, before...), x, 'f', -1, floatBits)
		if bytes.IndexByte(b[start:], '.') < 0 {
			b = append(b, ".0"...)
		}
		before = ", "
	}
	return append(b, ']')
}

func decodeMarkups(in *input) error {
	if in.size > maxMarkupsBytes {
		return fmt.Errorf("the file is over the limit of %d bytes for markups; keep so many points in .tck or .trx", maxMarkupsBytes)
	}
	data, err := typed.ReadAll(in.from(0), maxMarkupsBytes)
	if err != nil {
		return err
	}
	var file struct {
		Markups []markup `json:"markups"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return explainJSON(data, err)
	}
	if file.Markups == nil {
		return errors.New(`not a 3D Slicer markups file: it has no "markups" list`)
	}
	for i, m := range file.Markups {
		points, err := m.points()
		if err != nil {
			return fmt.Errorf("markup %d: %w", i+1, err)
		}
		if err := in.emit(points); err != nil {
			return err
		}
	}
	return nil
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
