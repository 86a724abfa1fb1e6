package report

import (
	"slices"

	"github.com/clew/clew/internal/picture"
)

// These bound the progress chart, which more lines or points would only blacken.
const maxProgressLines, maxProgressPoints = 100, 300

// rankingChart shows each method's episodes from best to worst: by tracked fraction or, with no centreline, by Dice.
func (e *Evaluation) rankingChart() picture.Chart {
	chart := picture.Chart{Title: "Tracked before the first error", XLabel: "episodes, best first (%)", YLabel: "centreline (%)"}
	metric := trackedFraction
	if len(e.values(metric)) == 0 {
		chart.Title, chart.YLabel = "Overlap with the mask", "Dice (%)"
		metric = func(e *Episode) *float64 { return &e.Dice }
	}
	for _, r := range e.Methods {
		values := r.values(metric)
		slices.Sort(values)
		slices.Reverse(values)
		var steps [][2]float64
		for i, y := range values {
			width := 100 / float64(len(values))
			steps = append(steps, [2]float64{float64(i) * width, 100 * y}, [2]float64{min(float64(i+1)*width, 100), 100 * y})
		}
		chart.Groups = append(chart.Groups, picture.Group{Name: string(r.Method), Lines: [][][2]float64{steps}})
	}
	return chart
}

// progressChart shows how far along the tube each path was against its own length.
func (e *Evaluation) progressChart() picture.Chart {
	chart := picture.Chart{Title: "Progress along the tube", XLabel: "path length (mm)", YLabel: "tube (%)"}
	for _, r := range e.Methods {
		group := picture.Group{Name: string(r.Method)}
		for _, episode := range spread(r.Cases, maxProgressLines) {
			var line [][2]float64
			for _, m := range spread(episode.progress, maxProgressPoints) {
				line = append(line, [2]float64{m.LengthMM, 100 * m.Fraction})
			}
			group.Lines = append(group.Lines, line)
		}
		chart.Groups = append(chart.Groups, group)
	}
	return chart
}

// spread returns at most limit items, evenly spaced from the first to the last.
func spread[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(limit-1)]
	}
	return kept
}
