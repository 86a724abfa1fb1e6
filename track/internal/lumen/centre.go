package lumen

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

const (
	// A path is moved to the middle and smoothed this many times.
	centringRounds = 9
	// A path is smoothed over smoothRadii of the tube's radius, and over at least smoothGrains voxels of the original mask.
	smoothRadii, smoothGrains = 0.55, 1.8
	// Within endRadii of an end, the path runs straight to it.
	endRadii = 0.7
)

// Centre returns a path with the same ends that runs down the middle of the lumen, smoothly, with its points about a unit
// apart. It leaves the mask only where the line did. Any stretch that doubles back is cut out. Where that took out a whole
// loop, and not only a walk out and back, it returns the place.
func (l *Lumen) Centre(line curve.Curve) (centred curve.Curve, cuts curve.Curve) {
	line = l.unfold(l.resample(line))
	for round := range centringRounds {
		line = l.smooth(l.resample(l.recentre(line)))
		if round%3 == 1 {
			var places curve.Curve
			line, places = l.cutLoops(l.unfold(line))
			cuts = append(cuts, places...)
		}
	}
	return l.resample(l.smooth(l.resample(line))), cuts
}

// resample spaces the points evenly, but keeps a corner that the new line would cut out of the mask.
func (l *Lumen) resample(line curve.Curve) curve.Curve {
	even, arcs := line.Resampled(1), line.Arcs()
	kept, next := curve.Curve{even[0]}, 1
	for i := 1; i < len(even); i++ {
		first := next
		for next < len(line)-1 && arcs[next] < arcs[len(line)-1]*float64(i)/float64(len(even)-1) {
			next++
		}
		if corners := line[first:next]; !l.holdsLine(even[i-1], even[i]) && l.holdsAll(slices.Concat(even[i-1:i], corners, even[i:i+1])) {
			kept = append(kept, corners...)
		}
		kept = append(kept, even[i])
	}
	return kept
}

func (l *Lumen) holdsAll(line curve.Curve) bool {
	for i := 1; i < len(line); i++ {
		if !l.holdsLine(line[i-1], line[i]) {
			return false
		}
	}
	return true
}

func (l *Lumen) smooth(line curve.Curve) curve.Curve {
	radii, _ := l.radii(line)
	return l.moveToward(line, line.Smoothed(func(i int) float64 { return max(smoothRadii*radii[i], smoothGrains*l.grain) }))
}

// moveToward moves each point to its target, or as far as keeps in the mask the lines that were in it.
func (l *Lumen) moveToward(line, targets curve.Curve) curve.Curve {
	moved, shares := slices.Clone(targets), slices.Repeat([]float64{1}, len(line))
	holdBack := func(i int, share float64) {
		if i >= 0 && i < len(line) && share < shares[i] {
			shares[i], moved[i] = share, curve.Between(line[i], targets[i], share)
		}
	}
	for settled := false; !settled; {
		settled = true
		for i := 1; i < len(line); i++ {
			if l.holdsLine(moved[i-1], moved[i]) || !l.holdsLine(line[i-1], line[i]) {
				continue
			}
			// The neighbours are held back less and less, which leaves no kink.
			const fade = 0.25
			settled = false
			share := max(max(shares[i-1], shares[i])-fade, 0)
			for k := range int(1 / fade) {
				holdBack(i-1-k, share+fade*float64(k))
				holdBack(i+k, share+fade*float64(k))
			}
		}
	}
	return moved
}

// recentre moves each point toward the middle of the cross-section there.
func (l *Lumen) recentre(line curve.Curve) curve.Curve {
	radii, typical := l.radii(line)
	var beside [][]neighbour
	if l.Fused {
		beside = neighbours(line, radii)
	}
	last := len(line) - 1
	first, final := min(l.endStretch(radii), last/2), last-min(l.endStretch(reversed(radii)), last/2)
	targets := slices.Clone(line)
	for i := first; i <= final; i++ {
		if i == 0 || i == last || !l.holds(line[i]) {
			continue
		}
		// The section is at right angles to the chord that reaches a radius each way.
		reach := int(math.Ceil(max(radii[i], l.grain)))
		s := section{at: line[i], normal: line.Tangent(i, reach), radius: radii[i], typical: typical}
		k := min(reach, i, last-i)
		s.inward = r3.Sub(curve.Between(line[i-k], line[i+k], 0.5), line[i])
		if l.Fused {
			s.beside = beside[i]
		}
		targets[i] = l.middle(s)
	}
	for i := 1; i < first; i++ {
		targets[i] = curve.Between(line[0], targets[first], float64(i)/float64(first))
	}
	for i := final + 1; i < last; i++ {
		targets[i] = curve.Between(targets[final], line[last], float64(i-final)/float64(last-final))
	}
	return l.moveToward(line, targets)
}

// endStretch returns how many points lead from an end to the middle. An end that lies off the middle gets more.
func (l *Lumen) endStretch(radii []float64) int {
	radius := radii[0]
	for i := 1; i < len(radii) && float64(i) <= 2*radius+l.grain; i++ {
		radius = max(radius, radii[i])
	}
	return int(math.Ceil(endRadii*radius + (radius - radii[0])))
}

func reversed(values []float64) []float64 {
	values = slices.Clone(values)
	slices.Reverse(values)
	return values
}
