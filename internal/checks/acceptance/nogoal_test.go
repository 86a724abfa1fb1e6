//go:build !noasm

package acceptance

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// spans reports whether a line runs from near one end of a phantom to near the other, and is about as long as its tube.
func spans(c *volume.Case, line curve.Curve) bool {
	const nearMM = 12
	truth := curve.Of(track.Path{Points: c.Centerline}.World(c.Affine))
	joins := func(line curve.Curve) bool {
		return curve.Distance(line[0], truth[0]) < nearMM && curve.Distance(line[len(line)-1], truth[len(truth)-1]) < nearMM
	}
	return (joins(line) || joins(line.Reversed())) && math.Abs(line.Length()/truth.Length()-1) < 0.15
}

func TestWithNoGoalAPolicyFindsTheEndsOfAFusedTube(t *testing.T) {
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	count := cmp.Or(*scans, 2)
	for name, kind := range map[string]phantom.Kind{"fused": phantom.Fused, "hard": phantom.Hard} {
		var fromEnds, fromSeeds int
		for c, err := range phantom.Set(t.Context(), phantom.Options{Kind: kind, Seed: *firstSeed}, count) {
			require.NoError(t, err)
			path, err := track.Tracker{}.Explore(t.Context(), c, c.Start)
			require.NoError(t, err)
			if spans(c, curve.Of(path.World(c.Affine))) {
				fromEnds++
			}
			for _, line := range streamlinesAlong(t, policy, c) {
				if spans(c, line) {
					fromSeeds++
				}
			}
		}
		t.Logf("%s: whole from %d of %d ends, and %d of %d seeds", name, fromEnds, count, fromSeeds, 4*count)
		assert.GreaterOrEqual(t, fromEnds, count*3/4, name)
		assert.GreaterOrEqual(t, fromSeeds, count, name)
	}
}

// streamlinesAlong returns those of four seeds that are spread along the tube.
func streamlinesAlong(t *testing.T, policy *agent.Policy, c *volume.Case) (lines []curve.Curve) {
	var seeds []volume.World
	for i := range 4 {
		seeds = append(seeds, c.Affine.ToWorld(c.Centerline[(2*i+1)*len(c.Centerline)/8]))
	}
	getter, err := track.NewPolicyGetter(policy, c)
	require.NoError(t, err)
	p, err := track.NewPropagator(getter, track.PropagatorOptions{SeedCount: len(seeds)})
	require.NoError(t, err)
	defer p.Close()
	for s, err := range p.Streamlines(t.Context(), track.SeedsAt(seeds...)) {
		require.NoError(t, err)
		var line curve.Curve
		for _, w := range s.Points {
			line = append(line, curve.Vec(volume.World{float64(w[0]), float64(w[1]), float64(w[2])}))
		}
		lines = append(lines, line)
	}
	return lines
}
