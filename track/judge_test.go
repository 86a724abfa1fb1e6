package track

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// alongRod returns a path at the given heights on the rod's axis.
func alongRod(zs ...float64) (path []volume.World) {
	for _, z := range zs {
		path = append(path, volume.World{6, 5, z})
	}
	return path
}

func TestAGivenPathIsScoredAsAMethodsOwnWhicheverWayItRuns(t *testing.T) {
	c, err := phantom.Generate(phantom.Options{Size: 48, Seed: 1})
	require.NoError(t, err)
	want, err := Tracker{Method: ByGeodesic}.Evaluate(t.Context(), c)
	require.NoError(t, err)
	for _, own := range want {
		got, err := Judge(t.Context(), c, own.World(c.Affine))
		require.NoError(t, err)
		require.Len(t, got, 2)
		for i, p := range got {
			assert.Equal(t, []any{i == 1, Given, env.Goal, Sure, true}, []any{p.Reversed, p.Method, p.Stop, p.Verdict, p.Metrics.Success})
			assert.InDelta(t, want[i].Metrics.LengthMM, p.Metrics.LengthMM, 1e-6)
			assert.InDelta(t, *want[i].Metrics.TrackedFraction, *p.Metrics.TrackedFraction, 1e-6)
			assert.InDelta(t, *want[i].Metrics.CurveDistanceMM, *p.Metrics.CurveDistanceMM, 1e-3)
			assert.InDelta(t, want[i].Metrics.Dice, p.Metrics.Dice, 0.01)
		}
	}

	shortcut, err := Judge(t.Context(), c, []volume.World{c.Affine.ToWorld(c.Start.Point()), c.Affine.ToWorld(c.End.Point())})
	require.NoError(t, err)
	assert.Equal(t, []any{true, false, Doubtful}, []any{shortcut[0].Metrics.ReachedGoal, shortcut[0].Metrics.Success, shortcut[0].Verdict})
}

func TestAGivenPathThatMissesAnEndIsNoSuccessFromEither(t *testing.T) {
	paths, err := Judge(t.Context(), rod(), alongRod(32, 17))
	require.NoError(t, err)
	for i, p := range paths {
		assert.Equal(t, env.FellShort, p.Stop)
		assert.False(t, p.Metrics.Success)
		assert.InDelta(t, 0.5, *p.Metrics.TrackedFraction, 1e-9)
		short := slices.IndexFunc(p.Doubts, func(d Doubt) bool { return d.Reason == StoppedShort })
		require.GreaterOrEqual(t, short, 0)
		assert.InDeltaSlice(t, []float64{6, 5, 17}, p.Doubts[short].Position[:], 1e-9)
		assert.InDelta(t, 15*float64(i), p.Doubts[short].AtMM, 1e-9)
	}
}

func TestAGivenPathInAnotherFrameIsRefused(t *testing.T) {
	for want, path := range map[string][]volume.World{
		"LPS and RAS have been confused": {{-6, -5, 2}, {-6, -5, 32}},
		"point 2 of the path":            alongRod(2, 1e12),
		"point 1 of the path":            alongRod(math.NaN(), 32),
		"no points":                      nil,
	} {
		_, err := Judge(t.Context(), rod(), path)
		assert.ErrorContains(t, err, want)
	}
	for _, poor := range [][]volume.World{alongRod(9), {{40, 5, 2}, {70, -3, 32}}} {
		paths, err := Judge(t.Context(), rod(), poor)
		require.NoError(t, err)
		assert.Equal(t, Doubtful, paths[0].Verdict, "a poor path is scored")
	}
}
