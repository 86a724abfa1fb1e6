package picture

import (
	"fmt"
	"image"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A Series is one quantity, with a value for each x. NaN means that there is none.
type Series struct {
	Name string
	Y    []float64
}

// Curves draws a PNG file with one panel for each series, all over the same x.
func Curves(file, xLabel string, x []float64, series []Series) error {
	img, err := drawCurves(xLabel, x, series)
	return writePNG(file, img, err)
}

// CurvesPNG returns the picture that [Curves] writes, or one that says why there is none.
func CurvesPNG(xLabel string, x []float64, series []Series) []byte {
	return encodePNG(drawCurves(xLabel, x, series))
}

func drawCurves(xLabel string, x []float64, series []Series) (image.Image, error) {
	const panelWidth, panelHeight, gap = 330, 220, 18 // points
	for _, s := range series {
		if len(s.Y) != len(x) {
			return nil, fmt.Errorf("%s has %d values for %d of %s", s.Name, len(s.Y), len(x), xLabel)
		}
	}
	if len(series) == 0 {
		series = []Series{{}}
	}
	columns := min(int(math.Ceil(math.Sqrt(float64(len(series))))), 3)
	if len(series) == 3 {
		columns = 3
	}
	rows := (len(series) + columns - 1) / columns
	panels := make([][]*plot.Plot, rows)
	for row := range panels {
		panels[row] = make([]*plot.Plot, columns)
	}
	for i, s := range series {
		panel, err := newPanel(xLabel, x, s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		panels[i/columns][i%columns] = panel
	}

	page := vgimg.NewWith(vgimg.UseWH(vg.Length(columns*panelWidth), vg.Length(rows*panelHeight)), vgimg.UseDPI(110))
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: gap, PadY: gap, PadTop: gap, PadBottom: gap / 2, PadLeft: gap, PadRight: gap}
	areas := plot.Align(panels, tiles, draw.New(page))
	for i := range series {
		panels[i/columns][i%columns].Draw(areas[i/columns][i%columns])
	}
	return page.Image(), nil
}

func newPanel(xLabel string, x []float64, s Series) (*plot.Plot, error) {
	p := newPlot(s.Name, xLabel)
	var points plotter.XYs
	for i, y := range s.Y {
		if plottable(x[i]) {
			p.X.Min, p.X.Max = min(p.X.Min, x[i]), max(p.X.Max, x[i])
			if plottable(y) {
				points = append(points, plotter.XY{X: x[i], Y: y})
			}
		}
	}
	if len(points) > 0 {
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return nil, err
		}
		line.Color, line.Width = centerColor, 1.3
		dots.Color, dots.Shape, dots.Radius = centerColor, draw.CircleGlyph{}, 2
		p.Add(line)
		if len(points) <= 30 {
			p.Add(dots)
		}
	}
	widen(&p.X, 0.25)
	widen(&p.Y, 1)
	return p, nil
}
