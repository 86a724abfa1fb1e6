package picture

import (
	"image"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// A camera is a parallel projection from RAS millimetres to the pixels of a panel.
type camera struct {
	right, up   r3.Vec // unit vectors
	focus       r3.Vec // the point at the panel's centre
	pixelsPerMM float64
	panel       image.Rectangle
}

// turn returns v as seen: X to the right, Y upward and Z toward the viewer.
func (c camera) turn(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(v, c.right), Y: r3.Dot(v, c.up), Z: r3.Dot(v, r3.Cross(c.right, c.up))}
}

// project returns the pixel that shows p, and as Z how many pixels p lies in front of the focus.
func (c camera) project(p r3.Vec) r3.Vec {
	v := r3.Scale(c.pixelsPerMM, c.turn(r3.Sub(p, c.focus)))
	middle := c.panel.Min.Add(c.panel.Max)
	return r3.Vec{X: float64(middle.X)/2 + v.X, Y: float64(middle.Y)/2 - v.Y, Z: v.Z}
}

// unproject returns the point at the depth of the focus that shows at the pixel position (x, y).
func (c camera) unproject(x, y float64) r3.Vec {
	middle := c.panel.Min.Add(c.panel.Max)
	offset := r3.Add(r3.Scale(x-float64(middle.X)/2, c.right), r3.Scale(float64(middle.Y)/2-y, c.up))
	return r3.Add(c.focus, r3.Scale(1/c.pixelsPerMM, offset))
}

// through returns the camera, moved along its line of sight until its focus is as deep as p.
func (c camera) through(p r3.Vec) camera {
	normal := r3.Cross(c.right, c.up)
	c.focus = r3.Add(c.focus, r3.Scale(r3.Dot(r3.Sub(p, c.focus), normal), normal))
	return c
}

// framing returns the camera, centred on points and zoomed until they span the given fraction of its panel.
func (c camera) framing(points []r3.Vec, fill float64) camera {
	low := c.turn(points[0])
	high := low
	for _, p := range points {
		v := c.turn(p)
		low = r3.Vec{X: min(low.X, v.X), Y: min(low.Y, v.Y), Z: min(low.Z, v.Z)}
		high = r3.Vec{X: max(high.X, v.X), Y: max(high.Y, v.Y), Z: max(high.Z, v.Z)}
	}
	middle, size := r3.Scale(0.5, r3.Add(low, high)), r3.Sub(high, low)
	c.focus = r3.Add(r3.Add(r3.Scale(middle.X, c.right), r3.Scale(middle.Y, c.up)), r3.Scale(middle.Z, r3.Cross(c.right, c.up)))
	c.pixelsPerMM = fill / max(size.X/float64(c.panel.Dx()), size.Y/float64(c.panel.Dy()), 1e-9)
	return c
}

// bestView returns a camera that looks slightly down on points, with the patient's head up,
// from the side where they cover the most area and so hide each other least.
func bestView(points []r3.Vec, panel image.Rectangle) camera {
	const elevation, cells = 18 * math.Pi / 180, 48
	front := camera{right: r3.Vec{X: -1}, up: r3.Vec{Z: 1}, panel: image.Rect(0, 0, cells, cells)}.framing(points, 1)
	side := camera{right: r3.Vec{Y: -1}, up: r3.Vec{Z: 1}, panel: front.panel}.framing(points, 1)
	cellsPerMM := min(front.pixelsPerMM, side.pixelsPerMM) / math.Sqrt(3)

	var best camera
	most := 0
	for _, degrees := range []float64{25, -25, 45, -45, 65, -65} {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		view := front
		view.pixelsPerMM = cellsPerMM
		view.right = r3.Vec{X: -cos, Y: -sin}
		view.up = r3.Vec{X: sin * math.Sin(elevation), Y: -cos * math.Sin(elevation), Z: math.Cos(elevation)}
		covered := map[image.Point]bool{}
		for i := 0; i < len(points); i += 1 + len(points)/10000 {
			p := view.project(points[i])
			covered[image.Pt(int(p.X), int(p.Y))] = true
		}
		if len(covered) > most {
			best, most = view, len(covered)
		}
	}
	best.panel = panel
	return best.framing(points, 0.92)
}
