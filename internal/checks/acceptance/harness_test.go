//go:build !noasm

package acceptance

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A result is a path with its points in RAS millimetres.
type result struct {
	track.Path
	world []volume.World
	line  curve.Curve
}

func (r result) reasons() (reasons []track.Reason) {
	for _, d := range r.Doubts {
		reasons = append(reasons, d.Reason)
	}
	return reasons
}

func prepared(t *testing.T, s prepare.Subject, label string) *volume.Case {
	t.Helper()
	cases, _, err := prepare.Cases(t.Context(), []prepare.Subject{s}, prepare.Options{Label: label})
	require.NoError(t, err)
	return cases[0]
}

func subjectOf(s synthetic.Scan, ends synthetic.Tube) prepare.Subject {
	subject := prepare.Subject{CTVolume: s.CT, SegVolume: s.Mask}
	if ends.Axis != nil {
		subject.Start, subject.End = ends.Ends()
	}
	return subject
}

// follow tracks a case, and checks what must hold of every path.
func follow(t *testing.T, tracker track.Tracker, c *volume.Case) result {
	t.Helper()
	p, err := tracker.Follow(t.Context(), c)
	require.NoError(t, err)
	r := result{Path: p, world: p.World(c.Affine)}
	r.line = curve.Of(r.world)
	assert.InDelta(t, r.line.Length(), p.Metrics.LengthMM, 1e-6)
	assert.Equal(t, len(p.Doubts) == 0, p.Verdict == track.Sure)
	for _, d := range p.Doubts {
		i, apart := r.line.Nearest(curve.Vec(d.Position))
		assert.Zero(t, apart)
		assert.InDelta(t, r.line.Arcs()[i], d.AtMM, 1e-6)
	}
	return r
}

func byDefault(t *testing.T, s prepare.Subject, label string) result {
	t.Helper()
	return follow(t, track.Tracker{}, prepared(t, s, label))
}

// sharpestTurn returns the greatest angle between two successive steps, in degrees.
func sharpestTurn(line curve.Curve) (degrees float64) {
	for i := 1; i < len(line)-1; i++ {
		degrees = max(degrees, math.Acos(min(r3.Cos(r3.Sub(line[i], line[i-1]), r3.Sub(line[i+1], line[i])), 1))*180/math.Pi)
	}
	return degrees
}

// assertSmoothAndEven checks that the steps are of one length, and that none turns by more than 30°, or than a truth does.
func assertSmoothAndEven(t *testing.T, line curve.Curve, truths ...curve.Curve) {
	t.Helper()
	step, sharpest, shortest, longest := line.Length()/float64(len(line)-1), 30.0, 1.0, 1.0
	for i := 1; i < len(line); i++ {
		share := curve.Distance(line[i-1], line[i]) / step
		shortest, longest = min(shortest, share), max(longest, share)
	}
	for _, truth := range truths {
		sharpest = max(sharpest, sharpestTurn(truth.Resampled(step)))
	}
	assert.Less(t, sharpestTurn(line), sharpest)
	assert.InDeltaSlice(t, []float64{1, 1}, []float64{shortest, longest}, 0.05)
}

// distances returns how far each of the even samples of a line is from another line.
func distances(from, to curve.Curve) (all []float64) {
	fine := to.Resampled(0.1)
	for _, p := range from.Resampled(0.5) {
		_, apart := fine.Nearest(p)
		all = append(all, apart)
	}
	return all
}

func byPolicy(t *testing.T) track.Tracker {
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	return track.Tracker{Policy: policy}
}
