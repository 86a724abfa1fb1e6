package pathfile

import (
	"fmt"
	"slices"
)

// decodeFiducials reads a Slicer .fcsv file, which is one list of points.
func decodeFiducials(in *input) error { return decodeTable(in, table{fiducials: true}) }

// fiducialLayout is that of a .fcsv file. In every version, x, y and z follow a label or an ID.
func (t *table) fiducialLayout(separator rune) (layout, error) {
	// Slicer 3, which gives no such version, knew only RAS. Since then the default has changed.
	if t.top.version && t.frame.name == "" {
		return layout{}, fmt.Errorf("line %d: no comment above it names the frame; add # CoordinateSystem = LPS, or = RAS if Slicer 4.10 or older saved it", t.firstRow)
	}
	l := layout{separator: separator, names: []string{"label", "x", "y", "z"}, path: -1, axes: [3]int{1, 2, 3}}
	if t.top.header != nil {
		l = *t.top.header
	}
	// Slicer 5 follows the columns that it names with a point's status: undefined, in preview, defined or missing.
	if column := slices.Index(l.names, "associatednodeid"); column == len(l.names)-1 {
		l.status, l.unplaced = column+1, []string{"0", "1", "3"}
	}
	return l, nil
}
