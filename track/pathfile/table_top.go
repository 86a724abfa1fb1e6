package pathfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxTitleLines bounds the search for a header, so that a large file of something else fails at once.
const maxTitleLines = 100

// A top is what stands above a table's rows.
type top struct {
	header   *layout // the last line that names the axes
	titles   int     // other lines since then, which are an error unless a header follows them
	stray    error   // about the first of those
	labelled error   // about a comment that would be a row, if the rows have labels
	counting *layout // a line such as 0,1,2 or V1,V2,V3, which the row below it will explain
	version  bool    // a comment has given the version of a .fcsv file
}

func (p *top) hasHeaderLine() bool { return p.header != nil && !p.header.inComment }

func (p *top) setHeader(h layout) { p.header, p.titles, p.stray, p.counting = &h, 0, nil, nil }

var (
	columnsKey    = regexp.MustCompile(`(?i)^\s*columns\s*[=:]`)
	separatorLine = regexp.MustCompile(`(?i)^"?sep=."?[,;\s]*$`) // for Excel
	unitCell      = regexp.MustCompile(`^[(\[]?(mm|-)[)\]]?$`)
)

func (t *table) readTopComment(number int, comment string) {
	if strings.Contains(comment, "Markups fiducial file") {
		t.fiducials, t.top.version = true, true
	}
	t.fiducials = t.fiducials || strings.Contains(comment, "Fiducial List file")
	if h, ok := parseHeader(columnsKey.ReplaceAllString(comment, "")); ok && !t.top.hasHeaderLine() && t.top.counting == nil {
		h.line, h.inComment = number, true
		t.top.setHeader(h)
	}
}

// readTop takes a line above the rows, or the first row, which settles the layout.
func (t *table) readTop(number int, whole string) error {
	top := &t.top
	line, _, _ := cutComment(whole)
	for _, text := range []string{line, whole} {
		if h, ok := parseHeader(text); ok {
			h.line = number
			top.setHeader(h)
			return t.frame.note(number, whole)
		}
	}
	separator, cells, numbers := guessSeparator(line)
	if numbers < 3 {
		line = whole
		separator, cells, numbers = guessSeparator(line)
	}
	switch counting, isCounting := parseCountingHeader(line); {
	case top.hasHeaderLine():
		if top.header.isUnits(line) {
			return nil
		}
	case separatorLine.MatchString(line):
		return nil
	case isCounting && top.header == nil && top.counting == nil && !t.fiducials:
		counting.line = number
		top.counting = &counting
		return nil
	case numbers < 3:
		if top.stray == nil {
			top.stray = fmt.Errorf("line %d: %s is neither three numbers nor a header that names x, y and z; mend it, or start it with #", number, excerpt(line))
		}
		if top.titles++; top.titles > maxTitleLines {
			return top.stray
		}
		return t.frame.note(number, whole)
	}
	if top.stray != nil {
		return top.stray
	}
	t.firstRow = number
	l, err := t.chooseLayout(line, separator, cells)
	if err != nil {
		return err
	}
	if top.labelled != nil && l.startsWithLabel() && !top.hasHeaderLine() {
		return top.labelled
	}
	t.layout, t.numerals.commasPartCells = &l, l.separator == ','
	t.watchGroups()
	return cmp.Or(l.check(), t.frame.declare(l.line, l.frame))
}

// chooseLayout is given the first row.
func (t *table) chooseLayout(line string, separator rune, cells []string) (layout, error) {
	if t.fiducials {
		return t.fiducialLayout(separator)
	}
	// NumPy writes its header as a comment, but other comments mention the axes too.
	if h := t.top.header; h != nil && h.inComment && len(h.names) != len(cells) {
		if h.frame == lps || !slices.IsSorted(h.axes[:]) {
			return layout{}, fmt.Errorf("line %d: this comment suggests that the columns are not x, y and z; name them in a header, or remove it", h.line)
		}
		t.top.header = nil
	}
	if t.top.header != nil {
		l := *t.top.header
		if !strings.ContainsRune(line, l.separator) || l.separator == ' ' {
			l.separator = separator
		}
		return l.withRowNames(line), nil
	}
	skipped := 0
	if c := t.top.counting; c != nil {
		names := c.withRowNames(line).names
		if names[0] == "" && cells[0] != "" { // the index of pandas, or the row names of R
			skipped = 1
		} else if isNumber(names[len(names)-1]) {
			// pandas gives every real number a decimal mark, so a row of its own never looks like its header.
			if slices.ContainsFunc(cells, func(cell string) bool { return !strings.ContainsAny(cell, ".,eE") }) {
				return layout{}, c.errCounting()
			}
			t.warn(fmt.Sprintf("line %d: taking it as the column numbers that pandas writes, not as a point", c.line))
		}
	}
	l, err := plainLayout(separator, cells[skipped:], t.wantsPaths)
	if err != nil {
		return l, fmt.Errorf("line %d: %w", t.firstRow, err)
	}
	if skipped > 0 {
		l = l.shifted()
	}
	return l, nil
}

func (l *layout) errCounting() error {
	return fmt.Errorf("line %d: %s may be a point, or the column numbers that pandas writes; put a header such as x,y,z above it or in its place",
		l.line, excerpt(strings.Join(l.names, string(l.separator))))
}

// isUnits reports whether line gives millimetres, or a dash, as the unit of each axis.
func (l *layout) isUnits(line string) bool {
	cells, _ := splitCells(nil, line, l.separator)
	return !slices.ContainsFunc(l.axes[:], func(column int) bool { return column >= len(cells) || !unitCell.MatchString(cells[column]) })
}

func (t *table) checkWithoutRows() error {
	switch top := &t.top; {
	case top.stray != nil:
		return top.stray
	case top.hasHeaderLine():
		return top.header.check()
	case top.counting != nil && top.counting.names[0] == "0":
		return top.counting.errCounting()
	}
	return t.top.labelled
}
