package picture

import (
	"fmt"
	"image/color"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// repairMarks differ in shape as well as in colour. Holes may be hundreds, so theirs is small.
var repairMarks = map[volume.RepairKind]struct {
	sides  int
	radius float64
	tint   color.RGBA
}{
	volume.Filled:  {12, 2, color.RGBA{240, 200, 20, 255}},
	volume.Joined:  {4, 4, color.RGBA{20, 200, 210, 255}},
	volume.Bridged: {3, 7, color.RGBA{250, 140, 20, 255}},
	volume.Guessed: {5, 7, color.RGBA{170, 90, 240, 255}},
	volume.Dropped: {6, 5, color.RGBA{235, 50, 50, 255}},
}

// drawRepairs marks those that a view shows, with one stroke for each kind.
func (s sheet) drawRepairs(shown func(r3.Vec) (r3.Vec, bool)) {
	for _, kind := range volume.RepairKinds {
		var places []r3.Vec
		for _, r := range s.repairs {
			if p, ok := shown(curve.Vec(r.Position)); ok && r.Kind == kind {
				places = append(places, p)
			}
		}
		s.markRepairs(kind, places...)
	}
}

func (s sheet) markRepairs(kind volume.RepairKind, places ...r3.Vec) {
	if len(places) == 0 {
		return
	}
	mark := repairMarks[kind]
	for _, p := range places {
		s.DrawRegularPolygon(mark.sides, p.X, p.Y, mark.radius, 0)
	}
	s.SetColor(mark.tint)
	s.SetLineWidth(1.8)
	s.Stroke()
}

// listRepairs writes the legend's line for them.
func (s sheet) listRepairs(y float64) {
	x := float64(margin)
	if len(s.repairs) == 0 {
		s.text("No repair of the mask is recorded.", 15, mutedColor, x, y, 0)
	}
	for _, total := range volume.TotalRepairs(s.repairs) {
		s.markRepairs(total.Kind, r3.Vec{X: x + 10, Y: y})
		x += 28 + s.text(fmt.Sprint(total), 15, inkColor, x+28, y, 0) + 30
	}
}
