package score

import (
	"math"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// A Milestone says how far along its tube a path had come at one of its points.
type Milestone struct {
	LengthMM float64 // of the path up to the point
	Fraction float64 // of the tube, from the end that the episode began at; NaN if unknown
}

// Progress returns a milestone for each point of an episode, so that a shortcut shows as a jump and a turn back as a
// fall. The fraction is that of the nearest centreline point. Without a centreline it is the geodesic distance's share
// of the whole, which is unknown outside the mask.
func Progress(c *volume.Case, e Episode) []Milestone {
	points := usable(e.Path)
	if c == nil || len(points) == 0 {
		return nil
	}
	fraction := geodesicFraction(c, e.Reversed)
	if line := centerlineOf(c); line != nil {
		truth := newSampled(line, c.Affine)
		var at curve.Place
		fraction = func(p volume.Point) float64 {
			at, _ = truth.mm.Nearest(curve.Vec(c.Affine.ToWorld(p)), at)
			forward := truth.mm.Arc(at) / truth.mm.Length()
			if e.Reversed {
				return 1 - forward
			}
			return forward
		}
	}
	path, milestones := newSampled(points, c.Affine), make([]Milestone, len(points))
	for i, p := range points {
		milestones[i] = Milestone{path.mm.Arcs[i], fraction(p)}
	}
	return milestones
}

func geodesicFraction(c *volume.Case, reversed bool) func(volume.Point) float64 {
	distances, goal := c.GeodesicStart, c.End
	if reversed {
		distances, goal = c.GeodesicEnd, c.Start
	}
	distance := func(v volume.Voxel) float64 {
		if i := c.Shape.Index(v); c.Shape.Contains(v) && i < len(distances) && distances[i] >= 0 {
			return float64(distances[i])
		}
		return math.NaN()
	}
	return func(p volume.Point) float64 { return min(distance(p.Voxel())/distance(goal), 1) }
}
