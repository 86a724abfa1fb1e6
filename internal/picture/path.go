package picture

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/clew/clew/volume"
)

// The layout of a path picture, in pixels.
const (
	pathWidth, pathHeight = 1080, 800
	margin                = 28
	panelTop              = 72
	sliceSide, sliceGap   = 218, 8
	sliceLeft             = pathWidth - margin - sliceSide
	panelBottom           = panelTop + 3*sliceSide + 2*sliceGap
	legendMiddle          = (panelBottom + pathHeight) / 2
)

// A figure is a path picture being drawn. Its points are in RAS millimetres.
type figure struct {
	*gg.Context
	img *image.RGBA
	c   *volume.Case

	path, centerline []r3.Vec
	start, goal      r3.Vec
	everything       []r3.Vec // what a view must take in
}

// Path draws a tracked path as a PNG file: in 3D inside the case's mask, with the true centreline if there is one,
// and on three slices of the image through the path's middle point. The path may be empty.
func Path(file string, c *volume.Case, path []volume.Point, title string) error {
	img, err := drawPath(c, path, title)
	return writePNG(file, img, err)
}

// PathPNG returns the picture that [Path] writes, or one that says why there is none.
func PathPNG(c *volume.Case, path []volume.Point, title string) []byte {
	return encodePNG(drawPath(c, path, title))
}

func drawPath(c *volume.Case, path []volume.Point, title string) (image.Image, error) {
	if err := drawable(c, path); err != nil {
		return nil, err
	}
	inWorld := func(points ...volume.Point) (world []r3.Vec) {
		for _, p := range points {
			world = append(world, toVec(c.Affine.ToWorld(p)))
		}
		return world
	}
	img := image.NewRGBA(image.Rect(0, 0, pathWidth, pathHeight))
	ends, surface := inWorld(c.Start.Point(), c.End.Point()), newMesh(c)
	f := &figure{Context: gg.NewContextForRGBA(img), img: img, c: c, path: inWorld(path...), centerline: inWorld(c.Centerline...)}
	f.start, f.goal = ends[0], ends[1]
	if len(path) > 0 && r3.Norm(r3.Sub(f.path[0], f.goal)) < r3.Norm(r3.Sub(f.path[0], f.start)) {
		f.start, f.goal = f.goal, f.start
	}
	if len(path) > 0 {
		f.start = f.path[0]
	}
	f.everything = slices.Concat(surface.vertices, f.path, f.centerline, ends)

	f.SetColor(paperColor)
	f.Clear()
	f.drawSolid(surface)
	f.drawSlices()
	f.drawLegend()
	f.drawTitle(title)
	return quantize(img), nil
}

func drawable(c *volume.Case, path []volume.Point) error {
	if c == nil {
		return errors.New("there is no case")
	}
	if n := c.Shape.Len(); n <= 0 || len(c.Seg) != n || len(c.Image) != n {
		return fmt.Errorf("the case's image and mask do not have its shape %v", c.Shape)
	}
	if back := c.Affine.ToVoxel(c.Affine.ToWorld(volume.Point{})); back.Voxel() != (volume.Voxel{}) {
		return errors.New("the case's affine has no inverse")
	}
	for _, p := range slices.Concat(path, c.Centerline) {
		if !(math.Abs(p[0])+math.Abs(p[1])+math.Abs(p[2]) < 1e9) {
			return fmt.Errorf("cannot place the point %v", p)
		}
	}
	return nil
}

func (f *figure) drawSolid(surface *mesh) {
	panel := image.Rect(margin, panelTop-sliceGap, sliceLeft-margin, panelBottom)
	view := bestView(f.everything, panel)
	r := newRaster(view)
	r.tube(f.centerline, 1.7, centerColor)
	r.tube(f.path, 3.4, pathColor)
	r.glass(surface)
	r.copyTo(f.img, panel)

	start, goal := view.project(f.start), view.project(f.goal)
	f.drawGoal(goal.X, goal.Y, 9)
	f.drawStart(start.X, start.Y, 9)
	f.drawAxes(view, margin+36, panelBottom-36)
	f.drawScale(view, float64(panel.Max.X), panelBottom-4)
}

// drawAxes shows which way the patient's right, front and head lie.
func (f *figure) drawAxes(view camera, x, y float64) {
	for i, axis := range []r3.Vec{{X: 1}, {Y: 1}, {Z: 1}} {
		v := view.turn(axis)
		f.line(x, y, x+26*v.X, y-26*v.Y, 1.3, mutedColor)
		reach := 26 + 9/math.Hypot(v.X, v.Y)
		f.text("RAS"[i:i+1], 13, mutedColor, x+reach*v.X, y-reach*v.Y, 0.5)
	}
}

// drawScale draws a bar of a round length that ends at (x, y).
func (f *figure) drawScale(view camera, x, y float64) {
	mostMM := 130 / view.pixelsPerMM
	decade := math.Pow(10, math.Floor(math.Log10(mostMM)))
	lengthMM := decade
	for _, multiple := range []float64{2, 5} {
		if multiple*decade <= mostMM {
			lengthMM = multiple * decade
		}
	}
	length := lengthMM * view.pixelsPerMM
	f.line(x-length, y, x, y, 2, mutedColor)
	f.text(fmt.Sprintf("%.4g mm", lengthMM), 13, mutedColor, x-length/2, y-13, 0.5)
}

func (f *figure) drawSlices() {
	through := f.start
	if len(f.path) > 0 {
		through = f.path[len(f.path)/2]
	}
	views := make([]camera, len(planes))
	pixelsPerMM := math.Inf(1)
	for i, plane := range planes {
		panel := image.Rect(0, 0, sliceSide, sliceSide).Add(image.Pt(sliceLeft, panelTop+i*(sliceSide+sliceGap)))
		views[i] = camera{right: plane.right, up: plane.up, panel: panel}.framing(f.everything, 0.9)
		pixelsPerMM = min(pixelsPerMM, views[i].pixelsPerMM)
	}
	black, white := greyWindow(f.c)
	spacingMM := f.c.Affine.SpacingMM()
	for i, view := range views {
		normal := r3.Cross(view.right, view.up)
		view.focus = r3.Add(view.focus, r3.Scale(r3.Dot(r3.Sub(through, view.focus), normal), normal))
		view.pixelsPerMM = pixelsPerMM
		drawSlice(f.img, f.c, view, black, white)
		f.drawPathNear(view, 1.25*slices.Max(spacingMM[:])*pixelsPerMM)

		x, y := float64(view.panel.Min.X), float64(view.panel.Min.Y)
		f.SetRGBA(0, 0, 0, 0.6)
		f.DrawRectangle(x, y, 60, 22)
		f.Fill()
		f.text(planes[i].name, 13, paperColor, x+30, y+11, 0.5)
	}
}

// drawPathNear draws the parts of the path that lie within reach pixels of a slice.
func (f *figure) drawPathNear(view camera, reach float64) {
	for i := 1; i < len(f.path); i++ {
		a, b := view.project(f.path[i-1]), view.project(f.path[i])
		along := r3.Sub(b, a)
		from, to := 0.0, 1.0
		if along.Z != 0 {
			t0, t1 := (-reach-a.Z)/along.Z, (reach-a.Z)/along.Z
			from, to = max(min(t0, t1), 0), min(max(t0, t1), 1)
		} else if math.Abs(a.Z) > reach {
			continue
		}
		if from < to {
			f.line(a.X+from*along.X, a.Y+from*along.Y, a.X+to*along.X, a.Y+to*along.Y, 2.4, pathColor)
		}
	}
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
}

// drawTitle shortens a title that does not fit from its beginning, where a file's folders are.
func (f *figure) drawTitle(title string) {
	const size = 22
	f.setFont(size)
	for rest := []rune(title); len(rest) > 0; rest = rest[1:] {
		if width, _ := f.MeasureString(title); width <= pathWidth-2*margin {
			break
		}
		title = "…" + string(rest[1:])
	}
	f.text(title, size, inkColor, margin, panelTop/2, 0)
}

func (f *figure) drawStart(x, y, radius float64) {
	f.DrawCircle(x, y, radius)
	f.fillMark(startColor)
}

func (f *figure) drawGoal(x, y, radius float64) {
	f.DrawRegularPolygon(4, x, y, 1.25*radius, math.Pi/4)
	f.fillMark(endColor)
}

func (f *figure) fillMark(tint color.Color) {
	f.SetColor(tint)
	f.FillPreserve()
	f.SetColor(paperColor)
	f.SetLineWidth(2)
	f.Stroke()
}

func (f *figure) line(x0, y0, x1, y1, width float64, tint color.Color) {
	f.SetColor(tint)
	f.SetLineWidth(width)
	f.DrawLine(x0, y0, x1, y1)
	f.Stroke()
}

func (f *figure) setFont(size vg.Length) {
	face := font.DefaultCache.Lookup(sans(size), size)
	f.SetFontFace(face.FontFace(72))
}

// text draws s, centred on the height y, with the fraction anchor of it to the left of x. It returns the width.
func (f *figure) text(s string, size vg.Length, tint color.Color, x, y, anchor float64) float64 {
	f.setFont(size)
	f.SetColor(tint)
	width, _ := f.MeasureString(s)
	f.DrawString(s, math.Round(x-anchor*width), math.Round(y+0.35*float64(size)))
	return width
}
