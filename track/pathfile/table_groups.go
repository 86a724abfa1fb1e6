package pathfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A group watches a column that may tell paths apart under another name than path. To ignore one would join them.
type group struct {
	column  int
	rows    map[string]int // that hold each value
	hasText bool
}

// ofAPoint matches the name of a column that describes a point, however its values repeat.
var ofAPoint = regexp.MustCompile(`radius|diameter|note|remark|comment|desc|^(defined|selected|visible|locked)$`)

func (t *table) watchGroups() {
	l := t.layout
	if !t.wantsPaths || l.path >= 0 || t.fiducials {
		return
	}
	for column, name := range l.names {
		slicersLabel := name == "label" && l.frame != ""
		if !l.uses(column) && !slicersLabel && !ofAPoint.MatchString(name) {
			t.groups = append(t.groups, group{column: column, rows: map[string]int{}})
		}
	}
}

// tallyGroups counts the cells of a row. A column with a gap or a fraction numbers no paths.
func (t *table) tallyGroups() {
	t.groups = slices.DeleteFunc(t.groups, func(g group) bool {
		if g.column >= len(t.cells) || t.cells[g.column] == "" {
			return true
		}
		x, _, _ := parseCell(t.cells[g.column])
		return x != math.Trunc(x)
	})
	for i := range t.groups {
		g := &t.groups[i]
		cell := t.cells[g.column]
		g.rows[strings.Clone(cell)]++
		g.hasText = g.hasText || !isNumber(cell)
	}
}

// checkGroups refuses a column that sorts the rows into a few sets. Labels such as start, mid, mid, end do not.
func (t *table) checkGroups() error {
	for _, g := range t.groups {
		repeated := 0
		for _, n := range g.rows {
			if n > 1 {
				repeated++
			}
		}
		if values := len(g.rows); values > 1 && 2*values <= t.rows+1 && (repeated > 1 || !g.hasText) {
			name := fmt.Sprint(g.column + 1)
			if t.layout.names[g.column] != "" {
				name = excerpt(t.layout.names[g.column])
			}
			return fmt.Errorf("line %d: column %s sorts the %d rows into %d sets, which may be separate paths; in the header, name it path if they are, or note if not",
				max(t.layout.line, 1), name, t.rows, values)
		}
	}
	return nil
}
