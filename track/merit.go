package track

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
	// betterBy is how much more merit a later rollout needs, so that a tie goes to the policy's own view of the case.
	betterBy = 1.01
)

// farthest returns the rollout of the greatest merit, of those that had no goal.
func farthest(c *volume.Case, rollouts []rollout) rollout {
	chosen, most := rollouts[0], math.Inf(-1)
	for _, r := range rollouts {
		if m := r.merit(c); m > most*betterBy {
			chosen, most = r, m
		}
	}
	return chosen
}

// merit judges a rollout with no truth: a shortcut covers less, and a wrong turn crosses a wall or doubles back.
func (r rollout) merit(c *volume.Case) float64 {
	var gains []float64
	for i := 2; i < len(r.visits); i++ {
		gains = append(gains, float64(r.visits[i].pathVoxels-r.visits[i-1].pathVoxels))
	}
	if len(gains) == 0 {
		return 0
	}
	last, usual := r.visits[len(r.visits)-1], slices.Sorted(slices.Values(gains))[len(gains)/2]
	merit := float64(last.pathVoxels)
	for i, gain := range gains {
		if at := r.visits[i+2].at; !c.Shape.Contains(at) || c.Seg != nil && !c.Seg[c.Shape.Index(at)] {
			merit -= gain + outsideSteps*usual
		} else if gain < slowShare*usual {
			merit -= slowSteps * usual
		}
	}
	return max(merit, 0) * (1 - wallWeight*min(last.wallSum/float64(len(r.visits)-1), 1))
}
