package walker

import (
	"math"
	"slices"

	"github.com/clew/clew/volume"
)

// These weights were tuned on hard phantoms.
const (
	// A step that adds under slowShare of the usual to the path mask doubles back. It costs slowSteps usual steps,
	// and one that ends outside the mask costs outsideSteps.
	slowShare    = 0.4
	slowSteps    = 2
	outsideSteps = 5
	wallWeight   = 0.3
	// betterBy is how much more merit a later attempt needs, so that a tie goes to the first, which is a seed's streamline.
	betterBy = 1.01
)

// Farthest returns the attempt of the greatest merit, of those that had no goal.
func (w *Walker) Farthest(attempts []Attempt) Attempt {
	chosen, most := attempts[0], math.Inf(-1)
	for _, a := range attempts {
		if m := w.merit(a.Steps); m > most*betterBy {
			chosen, most = a, m
		}
	}
	return chosen
}

// merit judges steps with no truth: a shortcut covers less, and a wrong turn crosses a wall or doubles back.
func (w *Walker) merit(steps []volume.Point) float64 {
	if len(steps) < 3 {
		return 0
	}
	c, drawn := w.c, NewSpheres(w.c.Shape, w.rules.PathRadiusVox)
	var gains []float64
	var walls float64
	for i := 1; i < len(steps); i++ {
		before, wall := drawn.Len(), float32(0)
		for _, v := range voxelsBetween(steps[i-1], steps[i]) {
			drawn.Draw(v)
			wall = max(wall, c.Wall[c.Shape.Index(v)])
		}
		gains, walls = append(gains, float64(drawn.Len()-before)), walls+float64(wall)
	}
	gains = gains[1:] // the first has the start's whole sphere
	merit, usual := float64(drawn.Len()), slices.Sorted(slices.Values(gains))[len(gains)/2]
	for i, gain := range gains {
		if c.Seg != nil && !c.Seg[c.Shape.Index(steps[i+2].Voxel())] {
			merit -= gain + outsideSteps*usual
		} else if gain < slowShare*usual {
			merit -= slowSteps * usual
		}
	}
	return max(merit, 0) * (1 - wallWeight*min(walls/float64(len(steps)-1), 1))
}

// voxelsBetween returns the voxels of the line from one to another, both included.
func voxelsBetween(from, to volume.Point) (line []volume.Voxel) {
	n := max(math.Abs(to[0]-from[0]), math.Abs(to[1]-from[1]), math.Abs(to[2]-from[2]), 1)
	for i := 0.0; i <= n; i++ {
		var p volume.Point
		for axis := range p {
			p[axis] = from[axis] + (to[axis]-from[axis])*i/n
		}
		line = append(line, p.Voxel())
	}
	return line
}
