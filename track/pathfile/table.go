package pathfile

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/clew/clew/internal/files/typed"
	"github.com/clew/clew/volume"
)

// A table reads typed rows of points, once. It has no layout until its first row.
type table struct {
	wantsPaths bool
	fiducials  bool // it is a Slicer .fcsv file, by its name or by its first comment
	warn       func(message string)

	row   func(path float64, p volume.World) error
	frame frame
	top   top

	layout    *layout
	firstRow  int // its line
	rows      int
	cells     []string
	numerals  numerals
	lastPath  float64            // in the row above
	pathNames map[string]float64 // if the path column holds names
	groups    []group
	warned    bool // of a label that starts like a comment
}

// read calls row with the path number and RAS position in each row of r.
func (t *table) read(r io.Reader, row func(path float64, p volume.World) error) error {
	t.row = row
	if err := records(r, t.readLine); err != nil {
		return err
	}
	if t.layout == nil {
		return t.checkWithoutRows()
	}
	return cmp.Or(t.numerals.doubt, t.checkGroups())
}

// maxCellLines bounds the search for the end of a quoted cell.
const maxCellLines = 100

var openCell = regexp.MustCompile(`(^|[,;\t|] *)"([^"]|"")*$`)

// opensCell reports whether line ends inside a quoted cell. A quotation mark in a comment opens none.
func opensCell(line string) bool {
	if _, marked := cutMark(line); marked {
		before, _, _ := strings.Cut(line, `"`)
		if _, _, numbers := guessSeparator(before); before != "" && numbers < 3 {
			return false
		}
	}
	return openCell.MatchString(line)
}

// records is [typed.Lines], but joins the lines of a quoted cell that holds line breaks.
func records(r io.Reader, each func(number int, line string) error) error {
	var open []string
	var first int
	unpaired := func() error { return fmt.Errorf("line %d: %w", first, errQuote) }
	err := typed.Lines(r, func(number int, line string) error {
		odd := strings.Count(line, `"`)%2 == 1
		if open == nil {
			if !odd || !opensCell(line) {
				return each(number, line)
			}
			first, odd = number, false
		}
		if open = append(open, line); odd {
			line, open = strings.Join(open, " "), nil
			return each(first, line)
		} else if len(open) > maxCellLines {
			return unpaired()
		}
		return nil
	})
	if err == nil && open != nil {
		return unpaired()
	}
	return err
}

func (t *table) readLine(number int, line string) error {
	if strings.TrimLeft(line, " \t,;\"\u00A0\x1A") == "" || strings.HasPrefix(line, "```") {
		return nil
	}
	if comment, marked := cutMark(line); marked {
		if isRow, err := t.isLabelledRow(number, line, comment); err != nil {
			return err
		} else if !isRow {
			return t.readComment(number, comment)
		}
	}
	if t.layout == nil {
		if err := t.readTop(number, line); err != nil || t.layout == nil {
			return err
		}
	}
	return t.readRow(number, line)
}

// spreadsheetError is a failed formula, such as #DIV/0!, whose row must not vanish as a comment.
var spreadsheetError = regexp.MustCompile(`^#(N/A|NV|[\p{Lu}/0]+[!?])([,;\t]|$)`)

// cutMark returns what follows the mark of a line that starts like a comment.
func cutMark(line string) (comment string, marked bool) {
	line = strings.TrimLeft(line, " \t\u00A0\uFEFF")
	for _, mark := range []string{"#", `"#`, "//", "%"} {
		if comment, ok := strings.CutPrefix(line, mark); ok {
			if strings.HasPrefix(strings.TrimPrefix(comment, `"`), ",") { // a column named # numbers the rows
				_, isHeader := parseHeader(line)
				return comment, !isHeader
			}
			return comment, !spreadsheetError.MatchString(line)
		}
	}
	return "", false
}

// cutComment parts a line from the comment at its end.
func cutComment(line string) (text, comment string, found bool) {
	if i := strings.IndexByte(line, '#'); i > 0 && isSpace(line[i-1]) && strings.Count(line[:i], `"`)%2 == 0 {
		return line[:i], line[i+1:], true
	}
	return line, "", false
}

// isLabelledRow tells a row whose label starts like a comment, such as #3, from a comment.
func (t *table) isLabelledRow(number int, line, comment string) (bool, error) {
	if t.fiducials { // to Slicer it is a comment
		return false, nil
	}
	quoted, spaced := strings.HasPrefix(strings.TrimSpace(line), `"`), comment == "" || isSpace(comment[0])
	l := cmp.Or(t.layout, t.top.header)
	if l == nil {
		if separator, cells, numbers := guessSeparator(line); numbers >= 3 && (!spaced || quoted) && t.top.labelled == nil {
			if plain, err := plainLayout(separator, cells, false); err == nil && plain.startsWithLabel() {
				t.top.labelled = fmt.Errorf("line %d: %s may start a comment or label a point; add a header, such as label,x,y,z, or delete the line", number, excerpt(cells[0]))
			}
		}
		return false, nil
	}
	separator := l.separator
	if t.layout == nil && !strings.ContainsRune(line, separator) {
		separator, _, _ = guessSeparator(line)
	}
	cells, _ := splitCells(nil, line, separator)
	// Two numbers are enough, so that a row with a bad one is an error and no comment.
	if numbers := l.numbersIn(cells); !l.startsWithLabel() || numbers < 2 || spaced && !quoted && (numbers < 3 || separator == ' ') {
		return false, nil
	}
	switch {
	case quoted:
	case spaced:
		return false, fmt.Errorf("line %d: %s may start a comment or label a point; delete the line, or put the label in quotation marks", number, excerpt(cells[0]))
	case !t.warned:
		t.warned = true
		t.warn(fmt.Sprintf("line %d: taking %s and the like as the label of a point, not as a comment", number, excerpt(cells[0])))
	}
	return true, nil
}

func (t *table) readComment(number int, comment string) error {
	if t.layout == nil {
		t.readTopComment(number, comment)
	}
	return t.frame.note(number, comment)
}
