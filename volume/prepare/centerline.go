package prepare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

const (
	// leastInside is the share of a centreline that must lie in the mask for the two to be of one tube.
	leastInside = 0.8
	// longestCenterlineMM is over ten times any bowel, and bounds the number of samples.
	longestCenterlineMM = 100_000
)

func (s Subject) centerlineName() string {
	if s.CenterlineFile == "" {
		return "the centreline"
	}
	return "the centreline " + s.CenterlineFile
}

// checkCenterline returns an error unless the subject's centreline runs through the mask.
func checkCenterline(s Subject, whole structure) error {
	if length := curve.Of(s.Centerline).Length(); !(0 < length && length <= longestCenterlineMM) {
		return fmt.Errorf("%s is %.4g mm long; it needs at least two different points, finite and in millimetres", s.centerlineName(), length)
	}
	samples, _ := whole.sample(s.Centerline)
	inside := whole.shareHeld(samples)
	if inside >= leastInside {
		return nil
	}
	mend := "check that it is of this subject, and in RAS millimetres and not voxels"
	for i, w := range samples {
		samples[i] = volume.World{-w[0], -w[1], w[2]}
	}
	if whole.shareHeld(samples) >= leastInside {
		mend = "it fits with x and y negated, so LPS and RAS have been confused; negate them in the file"
	}
	return fmt.Errorf("%s misses the mask: only %.0f%% of it lies inside; %s", s.centerlineName(), math.Floor(100*inside), mend)
}

// mostFollowed returns the number of the piece that holds the most of a line.
func mostFollowed(line []volume.World, whole structure, labels []int32, pieces int) int32 {
	counts := make([]int, pieces)
	samples, _ := whole.sample(line)
	for _, w := range samples {
		if whole.holds(w) {
			counts[labels[whole.index(w)]-1]++
		}
	}
	return int32(1 + slices.Index(counts, slices.Max(counts)))
}

// followCenterline keeps the stretch of the subject's centreline that runs from its start to its end. Where it has
// no such end, the stretch goes as far as the piece does.
func (m *member) followCenterline(s Subject, piece structure) error {
	samples, corner := piece.sample(s.Centerline)
	var held []int
	for i, w := range samples {
		if piece.holds(w) {
			held = append(held, i)
		}
	}
	if len(held) == 0 {
		return fmt.Errorf("%s misses the piece of the mask that holds the given start or end", s.centerlineName())
	}
	nearest := func(to volume.World) int {
		return slices.MinFunc(held, func(a, b int) int { return cmp.Compare(distance(samples[a], to), distance(samples[b], to)) })
	}
	first, last := held[0], held[len(held)-1]
	farthest := func(from int) int {
		if from-held[0] > held[len(held)-1]-from {
			return held[0]
		}
		return held[len(held)-1]
	}
	switch {
	case s.Start != nil && s.End != nil:
		first, last = nearest(*s.Start), nearest(*s.End)
	case s.Start != nil:
		first = nearest(*s.Start)
		last = farthest(first)
	case s.End != nil:
		last = nearest(*s.End)
		first = farthest(last)
	}
	if first == last {
		return fmt.Errorf("the start and the end are nearest to one point of %s; they must lie apart along it", s.centerlineName())
	}

	lo, hi := min(first, last), max(first, last)
	for i := lo; i <= hi; i++ {
		if i == lo || i == hi || corner[i] {
			m.centerline = append(m.centerline, samples[i])
		}
	}
	if first > last {
		slices.Reverse(m.centerline)
	}
	m.CenterlineFile, m.CenterlineMM = s.CenterlineFile, curve.Of(m.centerline).Length()
	if whole := curve.Of(s.Centerline).Length(); m.CenterlineMM < 0.95*whole {
		m.warnf("%s: %s is cut from %.0f to %.0f mm, the part between the ends in the kept piece of the mask", m.Seg, s.centerlineName(), whole, m.CenterlineMM)
	}
	if inside := piece.shareHeld(samples[lo : hi+1]); inside < 0.95 {
		m.warnf("%s: %.0f%% of %s lies outside the mask", m.Seg, 100*(1-inside), s.centerlineName())
	}
	return nil
}

// drawCenterline sets the case's Centerline, with its points at most a voxel apart, and its TruePath.
func drawCenterline(c *volume.Case, line []volume.World) {
	if line == nil {
		return
	}
	c.TruePath = make([]bool, c.Shape.Len())
	points, _ := subdivide(line, c.Preparation.SpacingMM)
	for _, w := range points {
		p := c.Affine.ToVoxel(w)
		if c.Centerline = append(c.Centerline, p); c.Shape.Contains(p.Voxel()) {
			c.TruePath[c.Shape.Index(p.Voxel())] = true
		}
	}
}
