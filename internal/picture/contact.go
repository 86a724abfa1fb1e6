package picture

import (
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// The layout of a contact sheet, in pixels. Each row has a caption and two groups of three panels.
const (
	contactSide, contactGap = 216, 6
	contactCaption          = 30
	contactGroup            = 3*(contactSide+contactGap) + 14
	contactRow              = contactSide + contactCaption + contactGap
	contactWidth            = 2*margin + contactGroup + 3*contactSide + 2*contactGap
	contactHeight           = panelTop + 4*contactRow + 44 + contactCaption
)

// closeUpVox is the width of a close-up: a few loops.
const closeUpVox = 56

// A sheet is a contact sheet being drawn. Its points are in RAS millimetres.
type sheet struct {
	canvas
	centerline []r3.Vec
	start, end r3.Vec
	repairs    []volume.Repair
}

// ContactSheet draws a case as a PNG file to check it by. The top row has slices of the whole scan and the mask's
// shadow. Below are close-ups of the image and the wall map at the start, midway and at the end.
func ContactSheet(file string, c *volume.Case, title string) error {
	img, err := drawContactSheet(c, title)
	return writePNG(file, img, err)
}

func drawContactSheet(c *volume.Case, title string) (image.Image, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := drawable(c, nil); err != nil {
		return nil, err
	}
	stops := inWorld(c, c.Start.Point(), midway(c).Point(), c.End.Point())
	s := sheet{newCanvas(contactWidth, contactHeight), inWorld(c, c.Centerline...), stops[0], stops[2], c.Repairs}
	s.drawTitle(title)

	spacingMM := c.Affine.SpacingMM()
	voxelMM, middle := slices.Max(spacingMM[:]), stops[1]
	black, white := greyWindow(c)
	var corners []volume.Point
	for k := range 8 {
		corners = append(corners, volume.Point{float64(k>>2*c.Shape[0]) - 0.5, float64(k>>1&1*c.Shape[1]) - 0.5, float64(k&1*c.Shape[2]) - 0.5})
	}
	s.drawCaption(0, 0, "The whole scan, cut midway along the tube")
	s.drawCaption(0, 1, "The mask, seen through")
	for i := range planes {
		view := contactView(0, 0, i).framing(inWorld(c, corners...), 1)
		shadow := view
		shadow.panel = contactView(0, 1, i).panel
		view = view.through(middle)
		drawSlice(s.img, c, view, black, white)
		s.annotate(view, i, 1.25*voxelMM)
		drawShadow(s.img, c, shadow, voxelMM)
		s.annotate(shadow, i, math.Inf(1))
	}

	wall := *c
	wall.Image = c.Wall
	for k, at := range stops {
		s.drawCaption(k+1, 0, fmt.Sprintf("%s at %.1f, %.1f, %.1f (RAS mm)", []string{"Start", "Midway", "End"}[k], at.X, at.Y, at.Z))
		s.drawCaption(k+1, 1, "Wall map")
		for i := range planes {
			view := contactView(k+1, 0, i)
			view.focus, view.pixelsPerMM = at, contactSide/(closeUpVox*voxelMM)
			drawSlice(s.img, c, view, black, white)
			s.annotate(view, i, 1.25*voxelMM)
			view.panel = contactView(k+1, 1, i).panel
			drawSlice(s.img, &wall, view, 0, 1)
			s.annotate(view, i, 1.25*voxelMM)
		}
	}
	s.drawLegend(closeUpVox * voxelMM)
	return quantize(s.img), nil
}

// midway returns the peak that is nearest to being halfway along the tube.
func midway(c *volume.Case) volume.Voxel {
	best, least := c.Start, float32(math.Inf(1))
	for _, peak := range c.Peaks {
		i := c.Shape.Index(peak)
		if farther := max(c.GeodesicStart[i], c.GeodesicEnd[i]); farther >= 0 && farther < least {
			best, least = peak, farther
		}
	}
	return best
}

// contactView returns a camera, still to be aimed, for one of the planes in a group of a row.
func contactView(row, group, plane int) camera {
	at := image.Pt(margin+group*contactGroup+plane*(contactSide+contactGap), panelTop+row*contactRow+contactCaption-10)
	return camera{right: planes[plane].right, up: planes[plane].up, panel: image.Rect(0, 0, contactSide, contactSide).Add(at)}
}

// drawShadow fills the view's panel with the mask, brighter where more of it lies along the line of sight.
func drawShadow(img *image.RGBA, c *volume.Case, view camera, voxelMM float64) {
	var layers [contactSide][contactSide]float64
	half := max(voxelMM*view.pixelsPerMM/2, 0.5) // of a voxel's square, in pixels
	cover := func(pixel int, at float64) float64 {
		return min(float64(pixel+1), at+half) - max(float64(pixel), at-half)
	}
	most := math.SmallestNonzeroFloat64
	for i, set := range c.Seg {
		if !set {
			continue
		}
		p := view.project(curve.Vec(c.Affine.ToWorld(c.Shape.Voxel(i).Point())))
		p.X, p.Y = p.X-float64(view.panel.Min.X), p.Y-float64(view.panel.Min.Y)
		for y := max(int(p.Y-half), 0); y < min(int(p.Y+half)+1, contactSide); y++ {
			for x := max(int(p.X-half), 0); x < min(int(p.X+half)+1, contactSide); x++ {
				layers[y][x] += max(cover(x, p.X), 0) * max(cover(y, p.Y), 0)
				most = max(most, layers[y][x])
			}
		}
	}
	for y := range layers {
		for x, depth := range layers[y] {
			img.SetRGBA(view.panel.Min.X+x, view.panel.Min.Y+y, toRGB(maskColor).times(math.Sqrt(depth/most)).opaque())
		}
	}
}

// annotate draws the centreline, the repairs and the ends where they are within reachMM of a view, and labels its sides.
func (s sheet) annotate(view camera, plane int, reachMM float64) {
	shown := func(w r3.Vec) (r3.Vec, bool) {
		p := view.project(w)
		return p, math.Abs(p.Z) <= reachMM*view.pixelsPerMM && image.Pt(int(p.X), int(p.Y)).In(view.panel)
	}
	// One stroke for all, since each costs a pass over the picture's rows.
	for i := 1; i < len(s.centerline); i++ {
		a, showA := shown(s.centerline[i-1])
		if b, showB := shown(s.centerline[i]); showA && showB {
			s.DrawLine(a.X, a.Y, b.X, b.Y)
		}
	}
	s.SetColor(pathColor)
	s.SetLineWidth(1.8)
	s.Stroke()
	s.drawRepairs(shown)
	if p, ok := shown(s.end); ok {
		s.drawGoal(p.X, p.Y, 5)
	}
	if p, ok := shown(s.start); ok {
		s.drawStart(p.X, p.Y, 5)
	}
	s.labelSlice(view, planes[plane].name)
}

func (s sheet) drawCaption(row, group int, caption string) {
	at := contactView(row, group, 0).panel.Min
	s.text(caption, 15, inkColor, float64(at.X), float64(at.Y)-13, 0)
}

func (s sheet) drawLegend(closeUpMM float64) {
	const y = contactHeight - 30 - contactCaption
	x := float64(margin)
	entry := func(label string) { x += 28 + s.text(label, 15, inkColor, x+28, y, 0) + 30 }
	s.line(x, y, x+20, y, 3, maskColor)
	entry("mask")
	s.drawStart(x+10, y, 8)
	entry("start")
	s.drawGoal(x+10, y, 8)
	entry("end")
	if len(s.centerline) > 0 {
		s.line(x, y, x+20, y, 3, pathColor)
		entry("true centreline")
	}
	s.listRepairs(y + contactCaption)
	s.text(fmt.Sprintf("Close-ups are %.0f mm wide. Letters name the patient's sides.", closeUpMM), 15, mutedColor, contactWidth-margin, y, 1)
}
