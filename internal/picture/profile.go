package picture

import (
	"fmt"
	"image"
	"image/draw"
	"math"

	"github.com/clew/clew/volume"
)

// A Profile is a tube's radius along a path, which may be NaN, and the distances at which the path is doubted.
type Profile struct{ DistancesMM, RadiiMM, DoubtsMM []float64 }

// Path is the function [Path] with a plot of the profile below, unless that is nil.
func (p *Profile) Path(file string, c *volume.Case, path []volume.Point, title string, doubts ...volume.World) error {
	img, err := p.drawPath(c, path, title, doubts...)
	return writePNG(file, img, err)
}

// PathPNG returns the picture that [Profile.Path] writes, or one that says why there is none.
func (p *Profile) PathPNG(c *volume.Case, path []volume.Point, title string, doubts ...volume.World) []byte {
	return encodePNG(p.drawPath(c, path, title, doubts...))
}

// below returns a picture with the plot added.
func (p *Profile) below(above *image.RGBA) *image.RGBA {
	if p == nil || len(p.DistancesMM) < 2 {
		return above
	}
	const height, left, right = 230, margin + 36, pathWidth - margin
	c := newCanvas(pathWidth, pathHeight+height)
	draw.Draw(c.img, above.Rect, above, image.Point{}, draw.Src)
	const top, bottom = pathHeight + 34, pathHeight + height - 52
	lengthMM, widestMM := max(p.DistancesMM[len(p.DistancesMM)-1], 1), 1.0
	for _, radius := range p.RadiiMM {
		if plottable(radius) {
			widestMM = max(widestMM, 1.1*radius)
		}
	}
	x := func(mm float64) float64 { return left + (right-left)*mm/lengthMM }
	y := func(mm float64) float64 { return bottom - (bottom-top)*mm/widestMM }
	for _, tick := range roundTicks(0, widestMM) {
		c.line(left, y(tick.Value), right, y(tick.Value), 1, gridColor)
		c.text(tick.Label, 13, mutedColor, left-8, y(tick.Value), 1)
	}
	for _, tick := range roundTicks(0, lengthMM) {
		c.line(x(tick.Value), top, x(tick.Value), bottom, 1, gridColor)
		c.text(tick.Label, 13, mutedColor, x(tick.Value), bottom+14, 0.5)
	}
	c.text("radius, mm", 14, inkColor, margin, top-30, 0)
	c.text("distance along the path, mm", 14, inkColor, (left+right)/2, bottom+35, 0.5)
	for _, at := range p.DoubtsMM {
		c.line(x(at), top, x(at), bottom, 1.2, doubtColor)
	}
	for i := 1; i < len(p.RadiiMM); i++ {
		if plottable(p.RadiiMM[i-1] + p.RadiiMM[i]) {
			c.line(x(p.DistancesMM[i-1]), y(p.RadiiMM[i-1]), x(p.DistancesMM[i]), y(p.RadiiMM[i]), 2, pathColor)
		}
	}
	c.numberDoubts(p.DoubtsMM, func(mm float64) (float64, float64) { return x(mm), top - 6 })
	return c.img
}

// numberDoubts draws the last first, so that of two at one place the earlier shows.
func (c canvas) numberDoubts(doubtsMM []float64, place func(mm float64) (x, y float64)) {
	for i := len(doubtsMM) - 1; i >= 0; i-- {
		x, y := place(doubtsMM[i])
		c.drawDoubt(math.Min(x, float64(c.Width())-12), y, fmt.Sprint(i+1))
	}
}
