package picture

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

func (f *figure) drawSolid(count int, through r3.Vec) {
	view := f.view
	// A long tube fills the view with thin loops, which a path of full width would hide.
	spacingMM := f.c.Affine.SpacingMM()
	radius := min(max(slices.Min(spacingMM[:])*view.pixelsPerMM, 1.8), 3.4)
	if f.raster == nil || count < f.drawn {
		f.raster, f.drawn = newRaster(view), 0
		f.raster.tube(f.centerline, radius/2, centerColor)
	}
	f.raster.tube(f.path[max(f.drawn-1, 0):count], radius, pathColor)
	f.drawn = count
	f.raster.glaze(f.glass)
	f.raster.copyTo(f.img, view.panel)

	start, goal, here := view.project(f.start), view.project(f.goal), view.project(through)
	f.drawGoal(goal.X, goal.Y, 9)
	f.drawStart(start.X, start.Y, 9)
	f.drawRing(here.X, here.Y, 7)
	for i, doubt := range slices.Backward(f.doubts) {
		p := view.project(doubt)
		f.line(p.X, p.Y, p.X+16, p.Y-16, 2, doubtColor)
		f.drawDoubt(p.X+16, p.Y-16, fmt.Sprint(i+1))
	}
	f.drawAxes(view, margin+36, panelBottom-36)
	f.drawScale(view, float64(view.panel.Max.X), panelBottom-4)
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
