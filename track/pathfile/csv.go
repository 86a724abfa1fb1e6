package pathfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/volume"
)

func encodeCSV(w io.Writer, paths [][]volume.World) error {
	if _, err := io.WriteString(w, "path,x,y,z\n"); err != nil {
		return err
	}
	var row []byte
	for i, points := range paths {
		for _, p := range points {
			row = strconv.AppendInt(row[:0], int64(i), 10)
			for _, x := range p {
				row = strconv.AppendFloat(append(row, ','), x, 'f', -1, 64)
			}
			if _, err := w.Write(append(row, '\n')); err != nil {
				return err
			}
		}
	}
	return nil
}

// A csvLayout is what a header says of the rows below it.
type csvLayout struct {
	separator rune
	names     []string
	path      int // the column of the path number, or -1 if all rows are one path
	axes      [3]int
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func decodeCSV(data []byte) ([][]volume.World, error) {
	data, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	text := lineEnds.Replace(string(data))
	above := 0 // lines above the rows
	for line := range strings.Lines(text) {
		above++
		text = text[len(line):]
		if layout, ok := parseHeader(line); ok {
			if err := layout.check(); err != nil {
				return nil, fmt.Errorf("line %d: %w", above, err)
			}
			// Blank lines stand in for those above, so that the CSV reader counts as an editor does.
			return layout.decodeRows(strings.Repeat("\n", above) + text)
		}
	}
	return nil, errors.New("no header with the columns x, y and z; the first line should be path,x,y,z")
}

func newCSVReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord = separator, -1
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// parseHeader reports whether line names the columns x, y and z. A leading # is how NumPy writes a header.
func parseHeader(line string) (csvLayout, bool) {
	for _, separator := range ",;\t" {
		names, err := newCSVReader(strings.TrimPrefix(line, "#"), separator).Read()
		if err != nil {
			continue
		}
		for i, name := range names {
			names[i] = strings.ToLower(strings.TrimSpace(name))
		}
		column := func(name string) int { return slices.Index(names, name) }
		layout := csvLayout{separator, names, column("path"), [3]int{column("x"), column("y"), column("z")}}
		if !slices.Contains(layout.axes[:], -1) {
			return layout, true
		}
	}
	return csvLayout{}, false
}

func (l csvLayout) check() error {
	for i, name := range l.names {
		known := slices.Contains([]string{"path", "x", "y", "z"}, name)
		if known && slices.Index(l.names, name) != i {
			return fmt.Errorf("two columns are named %s", name)
		}
		// Ignoring a path column under another name would join separate paths.
		if !known && name != "" && l.path < 0 {
			return fmt.Errorf("there is a column %q but none named path; use the header path,x,y,z", name)
		}
	}
	return nil
}

func (l csvLayout) decodeRows(text string) ([][]volume.World, error) {
	r := newCSVReader(text, l.separator)
	r.Comment, r.ReuseRecord = '#', true
	var paths [][]volume.World
	index := map[float64]int{} // from a path's number to its place in paths
	for {
		row, err := r.Read()
		if err == io.EOF {
			return paths, nil
		} else if err != nil {
			return nil, err
		}
		if blank(row) {
			continue
		}
		number, point, err := l.decodeRow(row)
		if err != nil {
			line, _ := r.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		i, seen := index[number]
		if !seen {
			i, index[number] = len(paths), len(paths)
			paths = append(paths, nil)
		}
		paths[i] = append(paths[i], point)
	}
}

func (l csvLayout) decodeRow(row []string) (number float64, point volume.World, err error) {
	needed := max(l.path, slices.Max(l.axes[:])) + 1
	if len(row) < needed || !blank(row[min(len(l.names), len(row)):]) {
		return 0, point, fmt.Errorf("the header has %d columns, but this row has %d", len(l.names), len(row))
	}
	for axis, column := range l.axes {
		if point[axis], err = l.number(row, column); err != nil {
			return 0, point, err
		}
	}
	if l.path >= 0 {
		if number, err = l.number(row, l.path); err == nil && number != math.Trunc(number) {
			err = fmt.Errorf("path is %q, not a whole number", row[l.path])
		}
	}
	return number, point, err
}

func (l csvLayout) number(row []string, column int) (float64, error) {
	text := strings.Replace(strings.TrimSpace(row[column]), "\u2212", "-", 1)
	if l.separator != ',' {
		text = strings.Replace(text, ",", ".", 1) // spreadsheets change the separator where the decimal mark is a comma
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !finite(x) {
		return 0, fmt.Errorf("%s is %q, not a number like -12.5", l.names[column], row[column])
	}
	return x, nil
}

func blank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(s string) bool { return strings.TrimSpace(s) != "" })
}
