package picture

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
)

// plottable excludes NaN and infinity, and values so large that an axis could not span them.
func plottable(x float64) bool { return math.Abs(x) < 1e100 }

func newPlot(title, xLabel string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text = title, xLabel
	p.Title.TextStyle.Font, p.Title.TextStyle.Color, p.Title.Padding = sans(12), inkColor, 8
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = sans(10), mutedColor, 4
		axis.Tick.Label.Font, axis.Tick.Label.Color = sans(9), mutedColor
		axis.Tick.Marker, axis.Tick.Length, axis.Tick.Color = plot.TickerFunc(roundTicks), 3, gridColor
		axis.Color, axis.Padding = gridColor, 0
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = gridColor, gridColor
	p.Add(grid)
	return p
}

// widen moves the ends of an axis out to a multiple of the given number of ticks,
// and gives a range to an axis that has none.
func widen(axis *plot.Axis, ticks float64) {
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 0, 1
	}
	if size := max(math.Abs(axis.Min), math.Abs(axis.Max)); size < 1e-100 {
		axis.Min, axis.Max = 0, 1
	} else if axis.Max-axis.Min < 1e-4*size {
		axis.Min, axis.Max = axis.Min-size/10, axis.Max+size/10
	}
	step := tickStep(axis.Min, axis.Max) * ticks
	axis.Min, axis.Max = step*math.Floor(axis.Min/step), step*math.Ceil(axis.Max/step)
}

// tickStep returns 1, 2 or 5 times a power of ten, which fits the range at most six times.
func tickStep(low, high float64) float64 {
	least := (high - low) / 6
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*decade >= least {
			return multiple * decade
		}
	}
	return 10 * decade
}

func roundTicks(low, high float64) []plot.Tick {
	step := tickStep(low, high)
	unit, suffix := 1.0, ""
	if size := max(-low, high); size >= 1e6 && size < 1e10 {
		unit, suffix = 1e6, "M"
	} else if size >= 1e4 && size < 1e6 {
		unit, suffix = 1e3, "k"
	}
	var ticks []plot.Tick
	for k := math.Ceil(low/step - 1e-9); k <= high/step+1e-9; k++ {
		label := "0"
		if k != 0 {
			label = strconv.FormatFloat(k*step/unit, 'g', 6, 64) + suffix
		}
		ticks = append(ticks, plot.Tick{Value: min(max(k*step, low), high), Label: label})
	}
	return ticks
}
