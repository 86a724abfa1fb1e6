package pathfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// guessSeparator returns the separator that finds the most numbers in line.
func guessSeparator(line string) (separator rune, cells []string, numbers int) {
	numbers = -1
	for _, candidate := range ";,| \t" {
		split, _ := splitCells(nil, line, candidate)
		n := 0
		for _, cell := range split {
			if isNumber(cell) {
				n++
			}
		}
		// Tabs count as spaces, unless they part cells of text, which may hold spaces.
		partsText := candidate == '\t' && n >= 3 && slices.ContainsFunc(split, func(cell string) bool { return cell != "" && !isNumber(cell) })
		if n > numbers || partsText && separator == ' ' {
			separator, cells, numbers = candidate, split, n
		}
	}
	return separator, cells, numbers
}

var (
	errQuote = errors.New("a quotation mark is unpaired or inside a cell")
	// spaceAfterQuote is padding that the CSV reader would refuse.
	spaceAfterQuote = regexp.MustCompile(`" +`)
)

// splitCells appends the trimmed cells of line to cells, but for empty ones at its end.
func splitCells(cells []string, line string, separator rune) ([]string, error) {
	switch {
	case strings.Contains(line, `"`):
		quoted, err := splitQuoted(line, separator, false)
		if errors.Is(err, csv.ErrBareQuote) { // as in 5" long
			quoted, err = splitQuoted(line, separator, true)
		}
		if err != nil {
			return nil, errQuote
		}
		for _, cell := range quoted {
			cells = append(cells, strings.TrimSpace(cell))
		}
	case separator == ' ':
		for cell := range strings.FieldsSeq(line) {
			cells = append(cells, cell)
		}
	default: // with no quotes there is nothing to parse, and a CSV reader for each row would be slow
		for cell := range strings.SplitSeq(line, string(separator)) {
			cells = append(cells, strings.TrimSpace(cell))
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}

func splitQuoted(line string, separator rune, lazy bool) ([]string, error) {
	if separator == ' ' {
		line = strings.Join(strings.Fields(line), " ")
	} else {
		line = spaceAfterQuote.ReplaceAllString(line, `"`)
	}
	r := csv.NewReader(strings.NewReader(line))
	r.Comma, r.TrimLeadingSpace, r.LazyQuotes = separator, separator != '\t', lazy
	return r.Read()
}

var (
	// thousands matches a number whose separators can mean nothing else, and captures its decimal mark.
	thousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(?:(?:,\d{3})+(\.)\d+|(?:\.\d{3})+(,)\d+|(?:[\x{A0}\x{202F}'’]\d{3})+(?:([.,])\d+)?)$`)
	// commaEitherWay is a number such as 1,234.
	commaEitherWay = regexp.MustCompile(`^[+\x{2212}-]?[1-9]\d{0,2},\d{3}$`)
)

func isNumber(cell string) bool {
	_, _, ok := parseCell(cell)
	return ok
}

// parseCell also returns the number's decimal mark, or 0 if it has none.
func parseCell(cell string) (x float64, mark byte, ok bool) {
	if rest, typeset := strings.CutPrefix(cell, "\u2212"); typeset {
		cell = "-" + rest
	}
	if cell == "" || strings.IndexByte("+-.0123456789", cell[0]) < 0 {
		return 0, 0, false
	}
	plain := cell
	if strings.IndexByte(cell, '.') >= 0 {
		mark = '.'
	} else if i := strings.IndexByte(cell, ','); i > 0 && i < len(cell)-1 {
		mark, plain = ',', cell[:i]+"."+cell[i+1:]
	}
	x, err := strconv.ParseFloat(plain, 64)
	if err == nil {
		return x, mark, !math.IsInf(x, 0) && strings.IndexByte(cell, '_') < 0
	}
	match := thousands.FindStringSubmatch(cell)
	if match == nil {
		return 0, 0, false
	}
	decimalMark := match[1] + match[2] + match[3]
	return parseCell(strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || string(r) == decimalMark {
			return r
		}
		return -1
	}, cell))
}

// numerals keeps the coordinates of one table to one way of writing numbers.
type numerals struct {
	commasPartCells bool
	decimalMark     byte  // the one that the rows have used so far
	doubt           error // while every comma in a number may as well mark thousands
}

func (n *numerals) parse(line int, name, cell string) (float64, error) {
	x, mark, ok := parseCell(cell)
	switch {
	case !ok:
		return 0, fmt.Errorf("%s is %s, not a number like -12.5", name, excerpt(cell))
	case !plausible(x):
		return 0, fmt.Errorf("%s is %s, over the limit of %g", name, excerpt(cell), maxCoordinateMM)
	case mark == 0:
		return x, nil
	case n.decimalMark != 0 && mark != n.decimalMark:
		return 0, fmt.Errorf("%s is %s, but earlier numbers have %q; use one decimal mark, and no thousands separator", name, excerpt(cell), n.decimalMark)
	case mark != ',' || !n.commasPartCells:
	case !commaEitherWay.MatchString(cell):
		n.doubt = nil
	case n.decimalMark == 0:
		n.doubt = fmt.Errorf("line %d: %s is %s, whose comma may mark thousands or decimals; write it with a decimal point or with no mark", line, name, excerpt(cell))
	}
	n.decimalMark = mark
	return x, nil
}
