package picture

import (
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A Chart shows percentages as lines, in groups that share a colour.
type Chart struct {
	Title, XLabel, YLabel string
	Groups                []Group
}

// A Group is lines under one name in a chart's legend. A line is its (x, y) points.
type Group struct {
	Name  string
	Lines [][][2]float64
}

// Groups differ in their dashes too, for readers who cannot tell the colours apart.
var groupStyles = []draw.LineStyle{
	{Color: pathColor},
	{Color: centerColor, Dashes: []vg.Length{5, 3}},
	{Color: mutedColor, Dashes: []vg.Length{1.5, 2}},
}

// PNG draws the chart, at twice the resolution that it is meant to be shown at. Points that are not finite are skipped.
func (c Chart) PNG() []byte { return encodePNG(c.draw()) }

func (c Chart) draw() (image.Image, error) {
	p := newPlot(c.Title, c.XLabel)
	p.Y.Label.Text = c.YLabel
	legend := p.Legend
	legend.TextStyle.Font, legend.TextStyle.Color, legend.Top, legend.Left, legend.Padding = sans(10), inkColor, true, true, 3
	var lines []plot.Plotter
	for i, group := range c.Groups {
		style := groupStyles[i%len(groupStyles)]
		style.Width = 1.8
		legend.Add(group.Name, &plotter.Line{LineStyle: style})
		if len(group.Lines) > 4 {
			faint := color.NRGBAModel.Convert(style.Color).(color.NRGBA)
			faint.A = 160
			style.Color, style.Width = faint, 0.9
		}
		for _, points := range group.Lines {
			line := &plotter.Line{LineStyle: style}
			for _, xy := range points {
				if plottable(xy[0]) && plottable(xy[1]) {
					line.XYs = append(line.XYs, plotter.XY{X: xy[0], Y: xy[1]})
				}
			}
			if len(line.XYs) > 1 {
				lines = append(lines, line)
			}
		}
	}
	slices.Reverse(lines) // the first group lies on top
	p.Add(lines...)
	p.X.Min = 0
	widen(&p.X, 0.25)
	p.Y.Min, p.Y.Max = -2, 102 // a line at either limit is not cut in half

	const width, height, legendWidth, gap = 400, 250, 76, 8 // points
	page := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(192))
	area := draw.Crop(draw.New(page), gap, 0, gap, -gap)
	p.Draw(draw.Crop(area, 0, -legendWidth-gap, 0, 0))
	legend.Draw(draw.Crop(area, width-legendWidth-gap, 0, 0, -3*gap))
	return page.Image(), nil
}
