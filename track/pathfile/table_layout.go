package pathfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A layout says what the columns of a table hold.
type layout struct {
	separator rune // a space stands for any run of white space
	names     []string
	path      int // the column of the path number, or -1 if all rows are one path
	axes      [3]int
	frame     string // that the names of the axes give, if any
	guessed   []int  // the columns that are taken as text only because they are so in the first row

	status   int      // the column in which Slicer says whether a point has been placed, if unplaced is set
	unplaced []string // what it holds if not

	line      int // of the header
	inComment bool
	quoted    bool
}

var (
	// qualifier is a unit or a frame after a name, as in "x (mm)", "x_lps", or "x..mm." from R.
	qualifier = regexp.MustCompile(`[ _]*[(\[](mm|lps|ras)([ ,]+(mm|lps|ras))?[)\]]|(_(mm|lps|ras))+\b| +(mm|lps|ras)\b|\.\.mm\.`)
	// longAxis is a name such as "pos_x" or "X coordinate".
	longAxis = regexp.MustCompile(`^(?:pos|position|coord|point|world)[ _.]?([xyz])$|^([xyz])[ _.-]?(?:pos|position|coord|coordinate|world)$`)
	// numberedName is what pandas, R, MATLAB, Polars and Excel call a column that has no name.
	numberedName = regexp.MustCompile(`^(?:v|x|var|var1_|column[ _]?)?(\d)$`)
)

// axisNames are those of most programs, of Slicer's tables, and of ParaView's.
var axisNames = []struct {
	names [3]string
	frame string
}{
	{[3]string{"x", "y", "z"}, ""},
	{[3]string{"r", "a", "s"}, ras},
	{[3]string{"l", "p", "s"}, lps},
	{[3]string{"points:0", "points:1", "points:2"}, ""},
	{[3]string{"points_0", "points_1", "points_2"}, ""},
}

// parseHeader reports whether line names the axes.
func parseHeader(line string) (layout, bool) {
	line = qualifier.ReplaceAllString(strings.ToLower(line), "")
	for _, separator := range ",;\t| " {
		names, _ := splitCells(nil, line, separator)
		column := func(name string) int { return slices.Index(names, name) }
		for _, shorten := range []bool{false, true} {
			for i := 0; shorten && i < len(names); i++ {
				names[i] = longAxis.ReplaceAllString(names[i], "$1$2")
			}
			for _, a := range axisNames {
				l := layout{separator: separator, names: names, path: column("path"), frame: a.frame, quoted: strings.HasPrefix(line, `"`)}
				if l.axes = [3]int{column(a.names[0]), column(a.names[1]), column(a.names[2])}; slices.Contains(l.axes[:], -1) {
					continue
				}
				if l.status = column("defined"); l.status >= 0 {
					l.unplaced = []string{"0"}
				}
				return l, true
			}
		}
	}
	return layout{}, false
}

// parseCountingHeader reports whether line only counts the columns, as 0,1,2 and "","V1","V2","V3" do.
func parseCountingHeader(line string) (layout, bool) {
	for _, separator := range ",;\t| " {
		names, _ := splitCells(nil, strings.ToLower(line), separator)
		counted := names
		if len(names) > 0 && names[0] == "" {
			counted = names[1:]
		}
		if len(counted) < 3 {
			continue
		}
		var numbers string
		for _, name := range counted {
			if match := numberedName.FindStringSubmatch(name); match != nil {
				numbers += match[1]
			}
		}
		if len(numbers) == len(counted) && (strings.HasPrefix("012345", numbers) || !isNumber(counted[0]) && strings.HasPrefix("123456", numbers)) {
			return layout{separator: separator, names: names, path: -1, quoted: strings.HasPrefix(line, `"`)}, true
		}
	}
	return layout{}, false
}

// plainLayout is that of a table whose columns have no names, from its first row.
func plainLayout(separator rune, cells []string, wantsPaths bool) (layout, error) {
	l := layout{separator: separator, names: make([]string, len(cells)), path: -1}
	var numbers []int
	for i, cell := range cells {
		if isNumber(cell) {
			numbers = append(numbers, i)
		} else {
			l.guessed = append(l.guessed, i)
		}
	}
	if len(numbers) == 4 && len(cells) == 4 && wantsPaths {
		l.path, l.names[0], numbers = 0, "path", numbers[1:]
	}
	if len(numbers) != 3 || numbers[2] != numbers[0]+2 {
		if separator == ',' && len(cells) <= 6 {
			return l, fmt.Errorf("there are %d columns and no header; name x, y and z in one, or with decimal commas put semicolons between the numbers", len(cells))
		}
		return l, fmt.Errorf("there are %d columns and no header; name x, y and z in one", len(cells))
	}
	l.axes = [3]int(numbers)
	copy(l.names[numbers[0]:], axisNames[0].names[:])
	return l, nil
}

// withRowNames adds the column that R's write.table leaves out of its header, if the first row has it.
func (l layout) withRowNames(firstRow string) layout {
	if cells, _ := splitCells(nil, firstRow, l.separator); l.quoted && len(cells) == len(l.names)+1 && strings.HasPrefix(firstRow, `"`) {
		// R quotes the header and the row's name, and no number.
		if last := cells[slices.Max(l.axes[:])+1]; isNumber(last) && !strings.Contains(firstRow, `"`+last+`"`) {
			return l.shifted()
		}
	}
	return l
}

// shifted returns l with a nameless column in front.
func (l layout) shifted() layout {
	l.names, l.guessed = slices.Concat([]string{""}, l.names), slices.Clone(l.guessed)
	for _, columns := range [][]int{l.axes[:], l.guessed} {
		for i := range columns {
			columns[i]++
		}
	}
	if l.status++; l.path >= 0 {
		l.path++
	}
	return l
}

func (l *layout) check() error {
	for i, name := range l.names {
		if l.uses(i) && slices.Contains(l.names[i+1:], name) {
			return fmt.Errorf("line %d: two columns are named %s", l.line, name)
		}
	}
	return nil
}

// uses reports whether a column is an axis or the path.
func (l *layout) uses(column int) bool { return column == l.path || slices.Contains(l.axes[:], column) }

func (l *layout) startsWithLabel() bool { return !l.uses(0) }

// numbersIn counts the axes for which a row has a number.
func (l *layout) numbersIn(cells []string) (n int) {
	for _, column := range l.axes {
		if column < len(cells) && isNumber(cells[column]) {
			n++
		}
	}
	return n
}
