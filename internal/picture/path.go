package picture

import (
	"image"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// The layout of a path picture, in pixels.
const (
	pathWidth, pathHeight = 1080, 800
	sliceSide, sliceGap   = 218, 8
	sliceLeft             = pathWidth - margin - sliceSide
	panelBottom           = panelTop + 3*sliceSide + 2*sliceGap
	legendMiddle          = (panelBottom + pathHeight) / 2
)

// A figure is a path picture being drawn. Its points are in RAS millimetres.
type figure struct {
	canvas
	c *volume.Case

	path, centerline []r3.Vec
	start, goal      r3.Vec
	doubts           []r3.Vec

	view   camera
	glass  glass
	raster *raster // holds the centreline, and the path's first drawn points
	drawn  int

	slices       []camera
	black, white float64
}

// Path draws a tracked path as a PNG file: in 3D inside the case's mask, with the true centreline if there is one,
// and on three slices of the image through the path's middle point. The path may be empty. The places of doubts are
// numbered from 1, and the slices then pass through the first.
func Path(file string, c *volume.Case, path []volume.Point, title string, doubts ...volume.World) error {
	return (*Profile)(nil).Path(file, c, path, title, doubts...)
}

// PathPNG returns the picture that [Path] writes, or one that says why there is none.
func PathPNG(c *volume.Case, path []volume.Point, title string, doubts ...volume.World) []byte {
	return (*Profile)(nil).PathPNG(c, path, title, doubts...)
}

func (p *Profile) drawPath(c *volume.Case, path []volume.Point, title string, doubts ...volume.World) (image.Image, error) {
	f, err := newFigure(c, path)
	if err != nil {
		return nil, err
	}
	through := len(path) / 2
	if f.doubts = curve.Of(doubts); len(doubts) > 0 {
		through, _ = curve.Curve(f.path).Nearest(f.doubts[0])
	}
	f.draw(len(path), through, title)
	return quantize(p.below(f.img)), nil
}

func newFigure(c *volume.Case, path []volume.Point) (*figure, error) {
	if err := drawable(c, path); err != nil {
		return nil, err
	}
	ends, surface := inWorld(c, c.Start.Point(), c.End.Point()), newMesh(c)
	f := &figure{canvas: newCanvas(pathWidth, pathHeight), c: c, path: inWorld(c, path...), centerline: inWorld(c, c.Centerline...)}
	f.start, f.goal = ends[0], ends[1]
	if len(path) > 0 {
		if r3.Norm(r3.Sub(f.path[0], f.goal)) < r3.Norm(r3.Sub(f.path[0], f.start)) {
			f.goal = f.start // the path runs from the case's end
		}
		f.start = f.path[0]
	}
	everything := slices.Concat(surface.vertices, f.path, f.centerline, ends)
	f.view = bestView(everything, image.Rect(margin, panelTop-sliceGap, sliceLeft-margin, panelBottom))
	f.slices = sliceViews(everything)
	f.black, f.white = greyWindow(c)
	f.glass = newRaster(f.view).newGlass(surface)
	return f, nil
}

// draw paints the picture with the path's first count points, and the slices through its point number at.
// It is quickest when count has grown a little since the last call.
func (f *figure) draw(count, at int, title string) {
	f.erase()
	through := f.start
	if len(f.path) > 0 {
		through = f.path[at]
	}
	f.drawSolid(count, through)
	f.drawSlices(f.path[:count], through)
	f.drawLegend()
	f.drawTitle(title)
}

func (f *figure) drawLegend() {
	const y = legendMiddle
	x := float64(margin)
	entry := func(label string, symbolWidth float64) {
		x += symbolWidth + 9
		x += f.text(label, 16, inkColor, x, y, 0) + 30
	}
	f.line(x+3, y, x+27, y, 6, pathColor)
	entry("tracked path", 30)
	if len(f.centerline) > 0 {
		f.line(x+2, y, x+28, y, 3, centerColor)
		entry("true centreline", 30)
	}
	f.line(x+8, y, x+22, y, 16, maskColor)
	f.line(x+8, y, x+22, y, 12, toRGB(paperColor).mix(toRGB(maskColor), 0.35).opaque())
	entry("mask", 30)
	f.drawStart(x+8, y, 8)
	entry("start", 16)
	f.drawGoal(x+8, y, 8)
	entry("goal", 16)
	f.drawRing(x+8, y, 7)
	entry("where the slices meet", 16)
	if len(f.doubts) > 0 {
		f.drawDoubt(x+8, y, "1")
		entry("doubt", 16)
	}
}
