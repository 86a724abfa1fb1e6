package track

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func policyLines(t *testing.T, policy *agent.Policy, c *volume.Case, o PropagatorOptions, seeds ...volume.World) []Streamline {
	getter, err := NewPolicyGetter(policy, c)
	require.NoError(t, err)
	o.SeedCount = len(seeds)
	return collect(t, newPropagator(t, getter, o), seeds)
}

func gap(a, b volume.Point) float64 {
	return math.Sqrt(math.Pow(a[0]-b[0], 2) + math.Pow(a[1]-b[1], 2) + math.Pow(a[2]-b[2], 2))
}

func TestSeedsAnywhereInAPhantomTrackToBothEnds(t *testing.T) {
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	c, err := phantom.Generate(phantom.Options{Size: 48, Seed: 1})
	require.NoError(t, err)
	seeds := []volume.World{c.Affine.ToWorld(c.Shape.Voxel(slices.Index(c.Seg, false)).Point())}
	lengthVox, last := 0.0, len(c.Centerline)-1
	for i := range 4 {
		seeds = append(seeds, c.Affine.ToWorld(c.Centerline[i*last/3]))
	}
	for i := range last {
		lengthVox += gap(c.Centerline[i], c.Centerline[i+1])
	}

	lines := policyLines(t, policy, c, PropagatorOptions{}, seeds...)
	require.Len(t, lines, 4, "the seed outside the mask starts none")
	for i, s := range lines {
		var points []volume.Point
		trackedVox := 0.0
		for j, w := range s.Points {
			points = append(points, c.Affine.ToVoxel(volume.World{float64(w[0]), float64(w[1]), float64(w[2])}))
			trackedVox += gap(points[max(j-1, 0)], points[j])
			require.True(t, c.Seg[c.Shape.Index(points[j].Voxel())])
		}
		assert.EqualValues(t, i+1, s.Seed)
		assert.InEpsilon(t, lengthVox, trackedVox, 0.15)
		for _, end := range []volume.Point{c.Centerline[0], c.Centerline[last]} {
			assert.Less(t, min(gap(end, points[0]), gap(end, points[len(points)-1])), 7.0)
		}
	}
}

func TestPolicyStreamlinesDoNotDependOnTheSplit(t *testing.T) {
	var seeds []volume.World
	for i := range 12 {
		seeds = append(seeds, volume.World{5.2 + float64(i%3), 5, 2.7 * float64(i)})
	}
	want := policyLines(t, rodPolicy(t), rod(), PropagatorOptions{}, seeds...)
	require.Greater(t, len(want), 6)
	for _, o := range []PropagatorOptions{{Threads: 1, Lanes: 1}, {Threads: 3, Chunk: 5, Lanes: 2}, {PoolPoints: 9}} {
		assert.Equal(t, want, policyLines(t, rodPolicy(t), rod(), o, seeds...), "%+v", o)
	}
}

func TestWithNoMaskWallsGiveTheFirstDirectionAndTheEnds(t *testing.T) {
	c := rod()
	for i, inside := range c.Seg {
		if !inside {
			c.Wall[i] = 1
		}
	}
	c.Seg = nil
	lines := policyLines(t, rodPolicy(t), c, PropagatorOptions{}, volume.World{6, 5, 17})
	require.Len(t, lines, 1)
	var z []float64
	for _, p := range lines[0].Points {
		assert.Equal(t, []float32{6, 5}, p[:2])
		z = append(z, float64(p[2]))
	}
	assert.InDelta(t, 2, slices.Min(z), 5)
	assert.InDelta(t, 32, slices.Max(z), 5)
}

func TestPolicyGetterRefusesWhatItCannotTrack(t *testing.T) {
	_, err := NewPolicyGetter(nil, rod())
	assert.ErrorContains(t, err, "no network")
	_, err = NewPolicyGetter(rodPolicy(t), nil)
	assert.Error(t, err)

	policy, c := rodPolicy(t), rod()
	policy.Geometry.Channels, c.Seg = []string{"image", "wall", "mask"}, nil
	_, err = NewPolicyGetter(policy, c)
	assert.ErrorContains(t, err, "has no mask")
}

func TestTheCriticEndsAStreamlineInAFusedMask(t *testing.T) {
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	c, err := phantom.Generate(phantom.Options{Kind: phantom.Fused, Size: 48, Seed: 1})
	require.NoError(t, err)
	lines := policyLines(t, policy, c, PropagatorOptions{}, c.Affine.ToWorld(c.Centerline[len(c.Centerline)/3]))
	require.Len(t, lines, 1)
	assert.Contains(t, lines[0].Stops, env.DeadEnd)
	lengthMM := 0.0
	for i, p := range lines[0].Points[1:] {
		q := lines[0].Points[i]
		lengthMM += gap(volume.Point{float64(p[0] - q[0]), float64(p[1] - q[1]), float64(p[2] - q[2])}, volume.Point{})
	}
	assert.InEpsilon(t, 1.5*float64(len(c.Centerline)), lengthMM, 0.15)
}
