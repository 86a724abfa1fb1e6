package picture

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// planes are the three slices, the way a radiologist sees them.
var planes = []struct {
	name      string
	right, up r3.Vec
}{
	{"axial", r3.Vec{X: -1}, r3.Vec{Y: 1}},
	{"coronal", r3.Vec{X: -1}, r3.Vec{Z: 1}},
	{"sagittal", r3.Vec{Y: -1}, r3.Vec{Z: 1}},
}

// greyWindow returns the intensities to draw as black and white: percentiles, since a case may have any scale.
func greyWindow(c *volume.Case) (black, white float64) {
	values := []float64{}
	for i := 0; i < len(c.Image); i += 1 + len(c.Image)/20011 {
		if x := float64(c.Image[i]); !math.IsNaN(x) && !math.IsInf(x, 0) {
			values = append(values, x)
		}
	}
	if len(values) == 0 {
		return 0, 1
	}
	slices.Sort(values)
	black, white = values[len(values)/200], values[len(values)-1-len(values)/1000]
	if white == black {
		white++
	}
	return black, white
}

// drawSlice fills the view's panel with the image at the depth of its focus, and tints and outlines the mask.
func drawSlice(img *image.RGBA, c *volume.Case, view camera, black, white float64) {
	toVoxel := func(x, y int) r3.Vec {
		p := c.Affine.ToVoxel(curve.World(view.unproject(float64(x)+0.5, float64(y)+0.5)))
		return r3.Vec{X: p[0], Y: p[1], Z: p[2]}
	}
	panel := view.panel
	origin := toVoxel(0, 0)
	across, down := r3.Sub(toVoxel(1, 0), origin), r3.Sub(toVoxel(0, 1), origin)
	outline := 1.1 * max(r3.Norm(across), r3.Norm(down)) // about a pixel, in the mask's rise across a voxel
	for y := panel.Min.Y; y < panel.Max.Y; y++ {
		for x := panel.Min.X; x < panel.Max.X; x++ {
			p := r3.Add(origin, r3.Add(r3.Scale(float64(x), across), r3.Scale(float64(y), down)))
			var pixel rgb
			if value, mask, ok := interpolate(c, volume.Point{p.X, p.Y, p.Z}); ok {
				if grey := (value - black) / (white - black); grey > 0 {
					pixel = toRGB(paperColor).times(0.85 * min(grey, 1))
				}
				if mask > 0.5 {
					pixel = pixel.mix(toRGB(centerColor), 0.15)
				}
				pixel = pixel.mix(toRGB(maskColor), max(1-math.Abs(mask-0.5)/min(outline, 0.5), 0))
			}
			img.SetRGBA(x, y, pixel.opaque())
		}
	}
}

// interpolate returns the image and the mask at p, if p is in the scan.
func interpolate(c *volume.Case, p volume.Point) (value, mask float64, ok bool) {
	if !c.Shape.Contains(p.Voxel()) {
		return 0, 0, false
	}
	var neighbours [3][2]int
	var weights [3][2]float64
	for axis, x := range p {
		below := math.Floor(x)
		neighbours[axis] = [2]int{max(int(below), 0), min(int(below)+1, c.Shape[axis]-1)}
		weights[axis] = [2]float64{1 - (x - below), x - below}
	}
	for k := range 8 {
		z, y, x := k>>2, k>>1&1, k&1
		i := c.Shape.Index(volume.Voxel{neighbours[0][z], neighbours[1][y], neighbours[2][x]})
		weight := weights[0][z] * weights[1][y] * weights[2][x]
		value += weight * float64(c.Image[i])
		if c.Seg[i] {
			mask += weight
		}
	}
	return value, mask, true
}

// labelSlice names a square view, and the patient's side at each of its edges.
func (c canvas) labelSlice(view camera, name string) {
	x, y, side := float64(view.panel.Min.X), float64(view.panel.Min.Y), float64(view.panel.Dx())
	c.drawTag(name, x+30, y+9, 60)
	c.drawTag(sideName(r3.Scale(-1, view.right)), x+8, y+side/2, 16)
	c.drawTag(sideName(view.right), x+side-8, y+side/2, 16)
	c.drawTag(sideName(view.up), x+side/2, y+9, 16)
	c.drawTag(sideName(r3.Scale(-1, view.up)), x+side/2, y+side-9, 16)
}

// sideName returns the letter for the side of the patient that a world axis points to.
func sideName(axis r3.Vec) string {
	return map[r3.Vec]string{{X: 1}: "R", {X: -1}: "L", {Y: 1}: "A", {Y: -1}: "P", {Z: 1}: "S", {Z: -1}: "I"}[axis]
}
