package picture

import (
	"image"
	"image/color"
	"math"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Every picture keeps these clear, in pixels: its sides, and a band at the top for the title.
const margin, panelTop = 28, 72

// A canvas is a picture that takes lines, marks and text as well as pixels.
type canvas struct {
	*gg.Context
	img *image.RGBA
}

func newCanvas(width, height int) canvas {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	c := canvas{gg.NewContextForRGBA(img), img}
	c.erase()
	return c
}

func (c canvas) erase() {
	c.SetColor(paperColor)
	c.Clear()
}

func (c canvas) line(x0, y0, x1, y1, width float64, tint color.Color) {
	c.SetColor(tint)
	c.SetLineWidth(width)
	c.DrawLine(x0, y0, x1, y1)
	c.Stroke()
}

func (c canvas) setFont(size vg.Length) {
	face := font.DefaultCache.Lookup(sans(size), size)
	c.SetFontFace(face.FontFace(72))
}

// text draws s, centred on the height y, with the fraction anchor of it to the left of x. It returns the width.
func (c canvas) text(s string, size vg.Length, tint color.Color, x, y, anchor float64) float64 {
	c.setFont(size)
	c.SetColor(tint)
	width, _ := c.MeasureString(s)
	c.DrawString(s, math.Round(x-anchor*width), math.Round(y+0.35*float64(size)))
	return width
}

// drawTitle shortens a title that does not fit from its beginning, where a file's folders are.
func (c canvas) drawTitle(title string) {
	const size = 22
	c.setFont(size)
	for rest := []rune(title); len(rest) > 0; rest = rest[1:] {
		if width, _ := c.MeasureString(title); width <= float64(c.Width()-2*margin) {
			break
		}
		title = "…" + string(rest[1:])
	}
	c.text(title, size, inkColor, margin, panelTop/2, 0)
}

// drawTag draws a label centred on (x, y) that can be read over any image.
func (c canvas) drawTag(label string, x, y, width float64) {
	c.SetRGBA(0, 0, 0, 0.6)
	c.DrawRectangle(x-width/2, y-9, width, 18)
	c.Fill()
	c.text(label, 13, paperColor, x, y, 0.5)
}

func (c canvas) drawStart(x, y, radius float64) {
	c.DrawCircle(x, y, radius)
	c.fillMark(startColor)
}

func (c canvas) drawGoal(x, y, radius float64) {
	c.DrawRegularPolygon(4, x, y, 1.25*radius, math.Pi/4)
	c.fillMark(endColor)
}

func (c canvas) drawDoubt(x, y float64, number string) {
	c.DrawCircle(x, y, 11)
	c.fillMark(doubtColor)
	c.text(number, 13, paperColor, x, y, 0.5)
}

func (c canvas) fillMark(tint color.Color) {
	c.SetColor(tint)
	c.FillPreserve()
	c.SetColor(paperColor)
	c.SetLineWidth(2)
	c.Stroke()
}

// drawRing marks the point that the slices pass through.
func (c canvas) drawRing(x, y, radius float64) {
	c.DrawCircle(x, y, radius)
	c.SetColor(paperColor)
	c.SetLineWidth(4)
	c.StrokePreserve()
	c.SetColor(inkColor)
	c.SetLineWidth(2)
	c.Stroke()
}
