package tracer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

const (
	beamWidth, maxSteps = 12, 2000
	stepRadii           = 0.6
	// A step gains its fit less poorFit, and pays for the square of its turn in radians, and for a change of radius.
	poorFit, turnCost, resizeCost = 0.5, 0.8, 0.02
	resize                        = 1.1
	// A branch is given up when it has lost this much against the best trace so far.
	patience = 2
	// drift is the share by which a step takes the levels toward its own.
	drift = 0.1
)

// A step is the last cylinder of a trace.
type step struct {
	cylinder
	levels
	gain   float64 // of the whole trace
	before *step
}

// follow returns the end of the trace from a seed that gains the most.
func (im *image) follow(ctx context.Context, from seed) *step {
	best := &step{cylinder: from.cylinder, levels: from.levels}
	beam := []*step{best}
	for n := 0; n < maxSteps && len(beam) > 0 && ctx.Err() == nil; n++ {
		var offers []*step
		for _, s := range beam {
			offers = im.appendNext(offers, s, from.radius)
		}
		slices.SortStableFunc(offers, func(a, b *step) int { return cmp.Compare(b.gain, a.gain) })
		beam = nil
		for _, s := range offers {
			if len(beam) == beamWidth || s.gain < best.gain-patience {
				break
			}
			if !slices.ContainsFunc(beam, s.isLike) && !s.comesBack() {
				im.adapt(s, from.levels)
				beam = append(beam, s)
			}
		}
		if len(beam) > 0 && beam[0].gain > best.gain {
			best = beam[0]
		}
	}
	return best
}

// appendNext appends the steps that may follow s.
func (im *image) appendNext(next []*step, s *step, firstRadius float64) []*step {
	for _, turn := range slices.Concat([]r3.Vec{{}}, ring(s.heading, 6, 0.15), ring(s.heading, 8, 0.35)) {
		heading := r3.Unit(r3.Add(s.heading, turn))
		for _, factor := range []float64{1, resize, 1 / resize} {
			radius := min(max(s.radius*factor, leastRadiusVox*im.voxelMM, firstRadius/3), 2*firstRadius)
			c := cylinder{r3.Add(s.centre, r3.Scale(stepRadii*radius, heading)), heading, radius}
			if !im.contains(c.centre) {
				continue
			}
			samples := im.sample(c)
			gain := s.gain + samples.fit(s.levels) - poorFit - turnCost*r3.Norm2(turn)
			if factor != 1 {
				gain -= resizeCost
			}
			next = append(next, &step{c, s.levels, gain, s})
		}
	}
	return next
}

// adapt lets a step's levels drift, but keeps half of the first contrast: with none, noise would fit.
func (im *image) adapt(s *step, first levels) {
	samples := im.sample(s.cylinder)
	own := samples.levels()
	s.inside += drift * (own.inside - s.inside)
	s.outside += drift * (own.outside - s.outside)
	s.outside = s.inside - first.contrast()*max(s.contrast()/first.contrast(), 0.5)
}

func (s *step) isLike(other *step) bool {
	return curve.Distance(s.centre, other.centre) < 0.15*s.radius && r3.Dot(s.heading, other.heading) > 0.98 &&
		math.Abs(s.radius/other.radius-1) < 0.15
}

// comesBack reports whether a step enters its own trace.
func (s *step) comesBack() bool {
	const neighbours = 6
	for earlier, n := s.before, 1; earlier != nil; earlier, n = earlier.before, n+1 {
		if n > neighbours && curve.Distance(s.centre, earlier.centre) < earlier.radius {
			return true
		}
	}
	return false
}
