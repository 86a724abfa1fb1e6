package pathfile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/volume"
)

// A Landmark is a labelled point.
type Landmark struct {
	Position           volume.World
	Label, Description string
}

// landmarksStart begins each file of WriteLandmarks. Slicer lays out what it saves otherwise.
const landmarksStart = `{"@schema": "` + markupsSchema + `",
"markups": [
 {"type": "Fiducial", "coordinateSystem": "LPS", "coordinateUnits": "mm", "locked": true,
  "display": {"selectedColor": [0.85, 0.1, 0.1], "glyphScale": 3.0, "pointLabelsVisibility": true},
  "controlPoints": `

// WriteLandmarks stores points as a point list for 3D Slicer, and after it any curves, whole or not at all. The path should
// end in .mrk.json.
func WriteLandmarks(path string, landmarks []Landmark, curves ...[]volume.World) error {
	points := []map[string]any{}
	for i, l := range landmarks {
		points = append(points, map[string]any{
			"id": strconv.Itoa(i + 1), "label": l.Label, "description": l.Description,
			"position": json.RawMessage(appendPosition(nil, l.Position, 64)), "positionStatus": "defined",
		})
	}
	text, err := json.MarshalIndent(points, "  ", " ")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		fmt.Fprintf(out, "%s%s}", landmarksStart, text)
		for _, points := range curves {
			out.WriteString(",")
			encodeCurve(out, points, 64)
		}
		out.WriteString("]}\n")
		return out.Flush()
	})
}

// IsLandmarks reports whether a file is one that [WriteLandmarks] wrote, and that no other program has saved since.
func IsLandmarks(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(landmarksStart))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == landmarksStart
}
