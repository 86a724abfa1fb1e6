//go:build !noasm

package acceptance

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// followVia also checks that the path reaches the end, and has the points among its own.
func followVia(t *testing.T, tracker track.Tracker, c *volume.Case, via ...volume.World) result {
	t.Helper()
	p, err := tracker.FollowVia(t.Context(), c, via)
	require.NoError(t, err)
	r := result{Path: p, world: p.World(c.Affine), line: curve.Of(p.World(c.Affine))}
	assert.Equal(t, env.Goal, p.Stop)
	for _, w := range via {
		_, apart := r.line.Nearest(curve.Vec(w))
		assert.Less(t, apart, 1e-6)
	}
	return r
}

func onRing(degrees float64) volume.World {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return volume.World{45 + 30*cos, 45 + 30*sin, 16}
}

func ringBetween(t *testing.T, from, to float64) *volume.Case {
	ring := synthetic.Trace(func(t float64) (r3.Vec, float64) { return curve.Vec(onRing(360 * t)), 5 })
	s := subjectOf(synthetic.Vessels(volume.Shape{32, 90, 90}, synthetic.Grid(1, 1, 1), 1, ring), synthetic.Tube{})
	s.Start, s.End = new(onRing(from)), new(onRing(to))
	return prepared(t, s, "")
}

func TestAViaPointChoosesTheWayRoundARingByEveryMethod(t *testing.T) {
	c := ringBetween(t, 0, 80)
	for _, method := range track.Methods() {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			tracker := track.Tracker{Method: track.Method(method)}
			if tracker.Method == track.ByPolicy {
				tracker = byPolicy(t)
			}
			// The shortest way to the second point runs through the end, and that from the third through the start.
			for via, degrees := range map[float64]float64{40: 80, 120: 280, 330: 280} {
				r := followVia(t, tracker, c, onRing(via))
				assert.InEpsilon(t, 30*degrees*math.Pi/180, r.line.Length(), 0.03, via)
				assert.Empty(t, r.reasons(), via)
			}
		})
	}
	whole := followVia(t, track.Tracker{}, ringBetween(t, 0, 8), onRing(240), onRing(120))
	assert.InEpsilon(t, 30*352*math.Pi/180, whole.line.Length(), 0.03)
}

func TestViaPointsInACleanTube(t *testing.T) {
	s := cylinder{r3.Vec{X: 1}, round(7), 300}.subject(1)
	at := func(x, y float64) volume.World { return curve.World(r3.Add(cylinderMiddle, r3.Vec{X: x, Y: y})) }
	s.Start, s.End = new(at(-40, 0)), new(at(40, 0))
	c := prepared(t, s, "")

	r := followVia(t, track.Tracker{}, c, at(-40, 0), at(0, 4), at(0, 4), at(40, 0))
	assert.Empty(t, r.reasons(), "a point off the middle, given twice, and the ends")
	assert.InDelta(t, 81, r.line.Length(), 1)
	assert.Less(t, sharpestTurn(r.line), 15.0)

	r = followVia(t, track.Tracker{}, c, at(20, 0), at(0, 0), at(-20, 0))
	assert.InDelta(t, 80, r.line.Length(), 0.5)
	assert.Contains(t, r.Why, "last to first")

	var dense []volume.World
	for x := -39.0; x < 40; x += 0.5 {
		dense = append(dense, at(x, 0))
	}
	assert.InDelta(t, 80, followVia(t, track.Tracker{}, c, dense...).line.Length(), 0.5)

	assert.Contains(t, followVia(t, track.Tracker{}, c, at(-30, 0), at(20, 0), at(-10, 0), at(30, 0)).reasons(), track.Revisits)
	for _, method := range []track.Method{track.ByGeodesic, track.BySearch} {
		assert.Contains(t, followVia(t, track.Tracker{Method: method}, c, at(0, 16)).reasons(), track.LeavesMask, method)
	}

	for want, via := range map[string][]volume.World{
		"via point 2, [65.2 94.6 65.3], is over 15 mm from the mask": {at(0, 0), at(0, 30)},
		"LPS":               {{-65, -65, 65}},
		"via point 1":       {{math.NaN()}},
		"the limit is 1000": make([]volume.World, 1001),
	} {
		_, err := track.Tracker{}.FollowVia(t.Context(), c, via)
		assert.ErrorContains(t, err, want)
	}
}

func TestViaPointsTakeTheGeodesicRoundAFusedHairpin(t *testing.T) {
	scan, truth := synthetic.BowelAlong(*firstSeed, contacts["a hairpin on two legs"], 10)
	c := prepared(t, subjectOf(scan, truth), "")
	r := followVia(t, track.Tracker{Method: track.ByGeodesic}, c, volume.World{70, 70, 80}, volume.World{115, 70, 80}, volume.World{134, 79, 80}, volume.World{115, 88, 80}, volume.World{70, 88, 80})
	assert.Greater(t, truth.Followed(r.world), 0.95)
}

// At the first error, a user puts six points 12 mm apart down the right way, and runs again.
func TestWrongTurnsInSixMetresAreMendedByViaPoints(t *testing.T) {
	if *scans == 0 {
		t.Skip("each round takes some seconds: give -scans")
	}
	const mostRounds = 8
	var before, after shares
	for i := range uint64(*scans / 4) {
		scan, truth := simulated(t, 6000)(*firstSeed + i)
		cases, _, err := prepare.Cases(t.Context(), []prepare.Subject{subjectOf(scan, truth)}, prepare.Options{})
		if err != nil {
			continue
		}
		history := []float64{truth.Followed(follow(t, track.Tracker{}, cases[0]).world)}
		arcs, chosen := truth.Axis.Arcs(), []int{}
		for len(history) <= mostRounds && history[len(history)-1] < 0.95 {
			for _, aheadMM := range []float64{-15, -3, 9, 21, 33, 45} {
				k, _ := slices.BinarySearch(arcs, history[len(history)-1]*arcs[len(arcs)-1]+aheadMM)
				chosen = append(chosen, k)
			}
			slices.Sort(chosen)
			var via []volume.World
			for _, k := range chosen {
				via = append(via, curve.World(truth.Axis[k]))
			}
			p, err := track.Tracker{}.FollowVia(t.Context(), cases[0], via)
			if err != nil { // the tube runs through a piece that was dropped
				t.Log(err)
				break
			}
			history = append(history, truth.Followed(p.World(cases[0].Affine)))
		}
		t.Logf("seed %d: %.2f", *firstSeed+i, history)
		if history[0] < 0.95 {
			before, after = append(before, history[0]), append(after, history[len(history)-1])
		}
	}
	t.Logf("of those that went wrong: %v; corrected: %v", before, after)
	assert.Greater(t, after.median(), 2*before.median())
}
