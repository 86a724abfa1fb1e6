package lumen

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

const (
	// A fold is a stretch of up to foldRadii that is over foldRatio times as long as the straight way between its ends.
	foldRadii, foldRatio = 8, 1.6
	// The straight way must keep this share of the depth at its ends. Between two loops it dips.
	keptDepth = 0.85
	// It may be this many radii long in a clean mask, and in a fused one, where a wall may show no dip.
	straightRadii, straightRadiiFused = 3.0, 1.0
	// Two points that are within sameRadii of each other are one place.
	sameRadii = 0.6
)

// unfold replaces each fold by the straight way, until none is left. That undoes a walk up a branch and back from its tip down.
func (l *Lumen) unfold(line curve.Curve) curve.Curve {
	reach := straightRadii
	if l.Fused {
		reach = straightRadiiFused
	}
	for folded := true; folded; {
		radii, typical := l.radii(line)
		arcs, kept := line.Arcs(), curve.Curve{}
		folded = false
		for i := 0; i < len(line); i++ {
			kept = append(kept, line[i])
			farthest, _ := slices.BinarySearch(arcs, arcs[i]+foldRadii*max(radii[i], typical))
			for j := farthest - 1; j > i+1; j-- {
				apart := curve.Distance(line[i], line[j])
				if arcs[j]-arcs[i] > foldRatio*apart+1 && apart <= reach*max(radii[i], radii[j]) && l.oneLumen(line[i], line[j]) {
					i, folded = j-1, true
					break
				}
			}
		}
		if folded {
			line = l.resample(kept)
		}
	}
	return line
}

// oneLumen reports whether nothing lies between two points: no outside, no neck in the mask, and in a fused mask no wall.
func (l *Lumen) oneLumen(a, b r3.Vec) bool {
	depth, wall := keptDepth*min(l.sample(l.depth, a), l.sample(l.depth, b)), max(l.wallAt(a), l.wallAt(b))+faintWall
	return l.holdsLine(a, b) && !slices.ContainsFunc(curve.Curve{a, b}.Resampled(rayStep), func(p r3.Vec) bool {
		return l.sample(l.depth, p) < depth || l.Fused && l.wallAt(p) > wall
	})
}

// cutLoops takes out each stretch after which a centred line comes back to where it has been, and returns those places.
func (l *Lumen) cutLoops(line curve.Curve) (kept, places curve.Curve) {
	radii, _ := l.radii(line)
	for i := 0; i < len(line); i++ {
		kept = append(kept, line[i])
		for j := len(line) - 1; float64(j-i) > 4*radii[i]+4; j-- {
			apart := curve.Distance(line[i], line[j])
			if apart <= sameRadii*min(radii[i], radii[j]) && l.oneLumen(line[i], line[j]) {
				i, places = j-1, append(places, line[i])
				break
			}
			j -= int(max(apart-sameRadii*radii[i], 0)) // the line can come no nearer in fewer steps
		}
	}
	if places == nil {
		return line, nil
	}
	return l.unfold(l.resample(kept)), places
}
