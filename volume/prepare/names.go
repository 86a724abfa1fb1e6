package prepare

import (
	"fmt"
	"strings"
)

var separators = strings.NewReplacer(" ", "_", "-", "_")

// plainName makes Slicer's "Small bowel" and TotalSegmentator's "small_bowel" equal.
func plainName(name string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(name)))
}

// suggest returns a question that offers the names like a wrong one, or "".
func suggest(wrong string, names []string) string {
	wrong = plainName(wrong)
	var near []string
	for _, name := range names {
		if plain := plainName(name); strings.Contains(plain, wrong) || edits(plain, wrong) <= min(2, len(wrong)/2) {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(near[:min(len(near), 4)], " or ") + "? If not, "
}

// edits returns the Levenshtein distance between two strings of bytes.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for k := range row {
		row[k] = k
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for k := range len(b) {
			if a[i] != b[k] {
				diagonal++
			}
			diagonal, row[k+1] = row[k+1], min(diagonal, row[k]+1, row[k+1]+1)
		}
	}
	return row[len(b)]
}

func list(items []string) string {
	const most = 24
	switch {
	case len(items) == 0:
		return "none"
	case len(items) > most:
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
