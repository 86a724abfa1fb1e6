package prepare

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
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
		if plain := plainName(name); strings.Contains(plain, wrong) || edlib.OSADamerauLevenshteinDistance(plain, wrong) <= min(2, len(wrong)/2) {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		return ""
	}
	return "did you mean " + strings.Join(near[:min(len(near), 4)], " or ") + "? If not, "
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
