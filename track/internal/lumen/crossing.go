package lumen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
)

const (
	// A wall is brighter, or darker, than the lumen on both its sides by leastContrast of the image's range, and by
	// standsOut times what is usual along the path.
	leastContrast, standsOut = 0.08, 4
	// It must close the lumen this far from the path. The contact between two loops may be narrow. A clean mask has none, so
	// there only a sheet across the whole tube counts, and not a fold or the flap of a dissection.
	discRadii, discRadiiFused = 0.7, 0.4
)

// Crossings returns the points at which a centred line passes through a wall: a thin sheet that the wall map marks, and that
// closes the middle of the lumen. The surface of gas is a step and not a sheet, and folds come several in a row.
func (l *Lumen) Crossings(line curve.Curve) (points []int) {
	radii, typical := l.radii(line)
	reach := max(0.6*typical, 1.5*l.grain, 2)
	contrasts, usual := make([]float64, len(line)), make([]float64, len(line))
	for i := range line {
		contrasts[i], usual[i] = l.sheet(line[i], line.Tangent(i, int(reach)), radii[i], reach)
	}
	least, span := max(leastContrast, standsOut*median(usual)), int(math.Ceil(reach))
	for i := 2 * span; i < len(line)-2*span; i++ {
		if contrasts[i] < least || contrasts[i] < slices.Max(contrasts[i-span:i+span+1]) || contrasts[i] == contrasts[i-1] {
			continue
		}
		marked := slices.ContainsFunc(line[i-span:i+span+1], func(p r3.Vec) bool { return l.wallAt(p) > faintWall })
		others := slices.Concat(contrasts[max(i-4*span, 0):i-span], contrasts[i+span+1:min(i+4*span+1, len(line))])
		if marked && slices.Max(others) < contrasts[i]/2 {
			points = append(points, i)
		}
	}
	return points
}

// sheet returns the contrast that all of a disc has with what lies a reach before and behind it, and the mean over the disc
// of the contrast of either sign.
func (l *Lumen) sheet(at, normal r3.Vec, radius, reach float64) (whole, mean float64) {
	const spokes = 6
	image := func(p r3.Vec) float64 { return filter.Interpolate(l.c.Image, l.c.Shape, l.Point(p)) }
	u, v := curve.Across(normal)
	disc := discRadii * radius
	if l.Fused {
		disc = discRadiiFused * radius
	}
	bright, dark := math.Inf(1), math.Inf(1)
	for k := range spokes + 1 {
		p := at
		if k < spokes {
			p = r3.Add(p, r3.Scale(disc, spoke(u, v, k, spokes)))
		}
		along := func(distance float64) float64 { return image(r3.Add(p, r3.Scale(distance, normal))) }
		// The sheet may be oblique, or lie between two points.
		before, behind, near := along(-reach), along(reach), []float64{along(-reach / 3), along(0), along(reach / 3)}
		over, under := slices.Max(near)-max(before, behind), min(before, behind)-slices.Min(near)
		if slices.Min(near) < gasLevel {
			under = 0
		}
		if !l.Fused && min(before, behind) < gasLevel {
			over = 0 // with no other loop to cross into, this is fluid between bubbles
		}
		bright, dark, mean = min(bright, over), min(dark, under), mean+max(over, under, 0)/(spokes+1)
	}
	return max(bright, dark, 0), mean
}

// gasLevel is the value in an image of 0 to 1 below which a dark sheet is a bubble.
const gasLevel = 0.05
