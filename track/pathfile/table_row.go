package pathfile

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
)

// summaryLabels start the row that a spreadsheet's user adds below the data.
var summaryLabels = []string{"total", "totals", "grand total", "sum", "mean", "average", "summe", "ergebnis", "mittelwert", "somme", "moyenne", "totale", "suma"}

func (t *table) readRow(number int, line string) error {
	// A # with a space on both sides is likely a comment's, and one with a space before it a label's, as in "F #2".
	text, comment, found := cutComment(line)
	likely, other := line, text
	if comment == "" || isSpace(comment[0]) {
		likely, other = text, line
	}
	p, placed, err := t.position(number, likely)
	if err != nil && found {
		likely = other
		p, placed, err = t.position(number, other)
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	if likely != line {
		if err := t.frame.note(number, comment); err != nil {
			return err
		}
	}
	if err := t.frame.noteRow(number, t.layout.names, t.cells); err != nil {
		return err
	}
	if !placed {
		return nil
	}
	path, err := t.pathNumber()
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	if p, err = t.frame.toRAS(p); err != nil {
		return err
	}
	if t.rows++; t.rows > maxPathPoints && len(t.groups) > 0 {
		return errLongPath
	}
	t.tallyGroups()
	return t.row(path, p)
}

// position splits a row into t.cells, and returns its point in the file's frame.
func (t *table) position(number int, line string) (p volume.World, placed bool, err error) {
	l := t.layout
	if t.cells, err = splitCells(t.cells[:0], line, l.separator); err != nil {
		return p, false, err
	}
	if err := t.checkColumns(); err != nil {
		return p, false, err
	}
	if l.unplaced != nil && l.status < len(t.cells) && slices.Contains(l.unplaced, t.cells[l.status]) {
		return p, false, nil
	}
	if label := t.cells[0]; t.rows > 1 && !t.fiducials && !slices.Contains(l.axes[:], 0) &&
		slices.ContainsFunc(summaryLabels, func(word string) bool { return strings.EqualFold(word, label) }) {
		return p, false, fmt.Errorf("the row %s seems to sum up the others; delete it, or if it is a point give it another label", excerpt(label))
	}
	for axis, column := range l.axes {
		if p[axis], err = t.numerals.parse(number, l.names[column], t.cells[column]); err != nil {
			return p, false, err
		}
	}
	return p, true, nil
}

// checkColumns refuses a row whose cells may have shifted.
func (t *table) checkColumns() error {
	l := t.layout
	last := max(l.path, slices.Max(l.axes[:]))
	// Remarks may be missing, or spill into more columns. A number among them may be a coordinate's decimals.
	fits := func() bool {
		switch {
		case len(t.cells) <= last:
			return false
		case len(t.cells) < len(l.names):
			// Between spaces, a missing cell leaves no gap.
			return l.separator != ' ' || t.fiducials || t.top.header == nil
		}
		return len(t.cells) == len(l.names) || t.fiducials || !slices.ContainsFunc(t.cells[last+1:], isNumber)
	}
	if l.separator == '\t' && len(t.cells) > len(l.names) && (!fits() || l.numbersIn(t.cells) < 3) { // lined up with several tabs
		t.cells = slices.DeleteFunc(t.cells, func(cell string) bool { return cell == "" })
	}
	if !fits() {
		above := "the header"
		if t.top.header == nil {
			above = fmt.Sprint("line ", t.firstRow)
		}
		if len(t.cells) <= last && l.separator != ' ' && len(t.cells) > 1 {
			return fmt.Errorf("%s has %d columns, but this row has %d: %s is missing", above, len(l.names), len(t.cells), l.names[last])
		}
		return fmt.Errorf("%s has %d columns, but this row has %d", above, len(l.names), len(t.cells))
	}
	for _, column := range l.guessed {
		if column < len(t.cells) && isNumber(t.cells[column]) {
			return fmt.Errorf("column %d is %s, but in line %d it is no number; mend that, or name x, y and z in a header", column+1, excerpt(t.cells[column]), t.firstRow)
		}
	}
	return nil
}

// pathNumber reads the path column of t.cells. Names get numbers in the order in which they appear.
func (t *table) pathNumber() (float64, error) {
	if t.layout.path < 0 || !t.wantsPaths {
		return 0, nil
	}
	cell := t.cells[t.layout.path]
	path, _, ok := parseCell(cell)
	if !ok && t.rows == 0 {
		t.pathNames = map[string]float64{}
	}
	switch step := path - t.lastPath; {
	case cell == "" || ok == (t.pathNames != nil):
		return 0, fmt.Errorf("path is %s; give every row a number there, or every row a name", excerpt(cell))
	case !ok:
		if path, ok = t.pathNames[cell]; !ok {
			path = float64(len(t.pathNames))
			t.pathNames[strings.Clone(cell)] = path
		}
	case t.top.header == nil && step != 0 && step != 1:
		return 0, fmt.Errorf("there is no header, and the first of four columns is %s, so it does not count paths; name the columns, as in path,x,y,z", excerpt(cell))
	case path != math.Trunc(path):
		return 0, fmt.Errorf("path is %s, not a whole number", excerpt(cell))
	case !plausible(path):
		return 0, fmt.Errorf("path is %s, over the limit of %g", excerpt(cell), maxCoordinateMM)
	}
	t.lastPath = path
	return path, nil
}
