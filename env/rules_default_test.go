package env_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// plainEpisode is the default rules, written out for one episode with maps in place of masks.
type plainEpisode struct {
	c         *volume.Case
	at        volume.Voxel
	best      float64
	stalled   int
	drawn     map[volume.Voxel]bool
	deadPeaks map[volume.Voxel]bool
}

func distanceSquared(a, b volume.Voxel) int {
	return (a[0]-b[0])*(a[0]-b[0]) + (a[1]-b[1])*(a[1]-b[1]) + (a[2]-b[2])*(a[2]-b[2])
}

func (p *plainEpisode) inTube(v volume.Voxel) bool {
	return p.c.Shape.Contains(v) && p.c.Seg[p.c.Shape.Index(v)]
}

// draw returns the voxels of the tube that it added.
func (p *plainEpisode) draw(centre volume.Voxel) (covered int) {
	for i := range 7 * 7 * 7 {
		v := volume.Voxel{centre[0] + i/49 - 3, centre[1] + i/7%7 - 3, centre[2] + i%7 - 3}
		if p.c.Shape.Contains(v) && distanceSquared(v, centre) <= 9 && !p.drawn[v] {
			if p.drawn[v] = true; p.inTube(v) {
				covered++
			}
		}
	}
	return covered
}

func (p *plainEpisode) dice() float64 {
	both, tube := 0, 0
	for i, inside := range p.c.Seg {
		if inside {
			if tube++; p.drawn[p.c.Shape.Voxel(i)] {
				both++
			}
		}
	}
	return 2 * float64(both) / float64(tube+len(p.drawn))
}

func (p *plainEpisode) step(d [3]int) (map[string]float64, env.Cause) {
	failure := map[string]float64{"failure": -40}
	to := volume.Voxel{p.at[0] + d[0], p.at[1] + d[1], p.at[2] + d[2]}
	longest := max(d[0], -d[0], d[1], -d[1], d[2], -d[2])
	if longest == 0 {
		return failure, env.ZeroMove
	} else if !p.c.Shape.Contains(to) {
		return failure, env.LeftVolume
	}
	line := make([]volume.Voxel, longest)
	for k := range line {
		for axis := range 3 {
			line[k][axis] = int(math.RoundToEven(float64(p.at[axis]) + float64(d[axis]*(k+1))/float64(longest)))
		}
		if !p.inTube(line[k]) {
			return failure, env.LeftTube
		}
	}

	terms, landsInMask, covered := map[string]float64{}, p.drawn[to], 0
	for _, v := range line {
		covered += p.draw(v)
		terms["wall"] = min(terms["wall"], -3*float64(p.c.Wall[p.c.Shape.Index(v)]))
		for _, peak := range p.c.Peaks {
			if distanceSquared(v, peak) <= 1 && !p.deadPeaks[peak] {
				p.deadPeaks[peak] = true
				terms["peaks"]++
			}
		}
	}
	terms["coverage"] = min(float64(covered)/70, 1)
	p.at = to
	p.stalled++
	if here := float64(p.c.GeodesicStart[p.c.Shape.Index(to)]) / p.c.Affine[0][0]; here > p.best {
		terms["progress"] = 3 * min((here-p.best)/2.5, 1)
		p.best, p.stalled = here, 0
	} else if landsInMask {
		terms["revisit"] = -1
	}

	if distanceSquared(to, p.c.End) <= 9 {
		terms["goal"] = 20 * p.dice()
		return terms, env.Goal
	} else if p.stalled == 8 {
		return failure, env.Stalled
	}
	return terms, env.Running
}

func TestDefaultRulesMatchAPlainImplementation(t *testing.T) {
	c := straightTube(volume.Shape{9, 8, 30}, 1.5)
	w, seen := newWalker(t, env.Default(), c), map[env.Cause]bool{}
	for seed := range uint64(300) {
		random := newRandom(seed)
		w.restart(c.Start)
		plain := plainEpisode{c: c, at: c.Start, drawn: map[volume.Voxel]bool{}, deadPeaks: map[volume.Voxel]bool{}}
		plain.draw(c.Start)
		total, forward := 0.0, 2+random.IntN(5)
		for cause := env.Running; cause == env.Running; {
			// A pull toward the axis keeps most episodes alive for a while.
			d := [3]int{(c.Start[0]-plain.at[0])/2 + random.IntN(5) - 2, (c.Start[1]-plain.at[1])/2 + random.IntN(3) - 1, random.IntN(forward+1) - 2}
			got := w.move(d[0], d[1], d[2])
			var terms map[string]float64
			terms, cause = plain.step(d)
			require.Equal(t, cause, got.Cause[0], "seed %d", seed)
			require.Len(t, got.Terms, 7)
			reward := 0.0
			for name, values := range got.Terms {
				require.InDelta(t, terms[name], values[0], 1e-4, "seed %d, term %s", seed, name)
				reward += terms[name]
			}
			total += reward
			require.InDelta(t, reward, got.Reward[0], 1e-4)
			require.InDelta(t, total, got.Return[0], 1e-3)
			require.Equal(t, len(plain.drawn), int(got.PathVoxels[0]))
			require.InDelta(t, plain.dice(), got.Dice[0], 1e-6)
			require.Equal(t, cause != env.Running, got.Terminated[0])
			seen[cause] = true
		}
	}
	for _, cause := range []env.Cause{env.Goal, env.ZeroMove, env.LeftVolume, env.LeftTube, env.Stalled} {
		assert.True(t, seen[cause], "no episode ended with %v", cause)
	}
}

// The first lap may cover new ground. Whatever the loop, going round again must not pay.
func TestNoLoopOfMovesEarnsAnything(t *testing.T) {
	rules := env.Default()
	rules.StallSteps, rules.WallCost, rules.RevisitCost = 1000, 0, 0 // so that no cost can hide an income
	c := tube()
	w := newWalker(t, rules, c)
	var tube []volume.Voxel
	for i, inside := range c.Seg {
		if v := c.Shape.Voxel(i); inside && distanceSquared(v, volume.Voxel{5, 6, 26}) <= 6 {
			tube = append(tube, v)
		}
	}
	repeated := 0
	rapid.Check(t, func(t *rapid.T) {
		loop := rapid.SliceOfNDistinct(rapid.SampledFrom(tube), 2, 6, rapid.ID).Draw(t, "loop")
		w.restart(loop[0])
		for i := range 3 * len(loop) {
			from, to := loop[i%len(loop)], loop[(i+1)%len(loop)]
			result := w.move(to[0]-from[0], to[1]-from[1], to[2]-from[2])
			if i >= len(loop) {
				require.LessOrEqual(t, result.Reward[0], float32(0))
				repeated++
			}
			if result.Cause[0] != env.Running {
				return
			}
		}
	})
	assert.Greater(t, repeated, 100)
}

func TestQuittingIsWorseThanTracking(t *testing.T) {
	// Even a wall map that is at its worst everywhere, on any scale, must not make quitting pay.
	var walkers []walker
	for _, wall := range []float32{0, 0.3, 1, 255} {
		c := tube()
		c.Wall = slices.Repeat([]float32{wall}, len(c.Wall))
		walkers = append(walkers, newWalker(t, env.Default(), c))
	}
	start := tube().Start
	rapid.Check(t, func(t *rapid.T) {
		w := walkers[rapid.IntRange(0, len(walkers)-1).Draw(t, "wall")]
		stride, before := rapid.IntRange(2, 4).Draw(t, "stride"), rapid.IntRange(0, 12).Draw(t, "steps before")
		quit := rapid.SampledFrom([][3]int{{0, 0, 0}, {4, 0, 0}, {0, -4, 0}, {0, 0, -1}}).Draw(t, "quitting move")

		discounted := func(d [3]int) (total float64, cause env.Cause) {
			w.restart(start)
			for range before {
				w.move(0, 0, stride)
			}
			for weight := 1.0; cause == env.Running; weight *= 0.95 {
				result := w.move(d[0], d[1], d[2])
				total, cause = total+weight*float64(result.Reward[0]), result.Cause[0]
			}
			return total, cause
		}
		tracking, cause := discounted([3]int{0, 0, stride})
		require.Equal(t, env.Goal, cause)
		quitting, cause := discounted(quit)
		require.NotEqual(t, env.Goal, cause)
		require.Less(t, quitting, tracking)
	})
}

func TestAShortcutInTheProgressMapFails(t *testing.T) {
	c := tube()
	for i := range c.GeodesicStart {
		if c.Shape.Voxel(i)[2] > 20 {
			c.GeodesicStart[i] += 100
		}
	}
	result := newWalker(t, env.Default(), c).repeat(0, 0, 4)
	assert.Equal(t, env.Jump, result.Cause[0])
	assert.Equal(t, [3]int32{5, 6, 21}, result.Position[0])
	assert.Equal(t, float32(-40), result.Reward[0])
}

func TestTheTimeLimitTruncatesAndGrowsWithTheTube(t *testing.T) {
	rules := env.Default()
	rules.StepsPerVox, rules.SpareSteps = 0.25, 2
	for length, steps := range map[int]int32{40: 12, 80: 22} {
		result := newWalker(t, rules, straightTube(volume.Shape{9, 9, length + 3}, 2)).repeat(0, 0, 1)
		assert.Equal(t, env.TimeLimit, result.Cause[0])
		assert.True(t, result.Truncated[0] && !result.Terminated[0])
		assert.Equal(t, steps, result.Steps[0])
		assert.Equal(t, 2*float32(steps), result.LengthMM[0])
		assert.Positive(t, result.Reward[0], "running out of time is no failure")
	}
}

func TestAStartInsideTheTubeHasATailBehindIt(t *testing.T) {
	c := tube()
	axis := func(observation []float32) []float32 { return observation[2*512+4*64+4*8:][:8] }
	e, r := newRunner(t, env.Default(), env.Options{Lanes: 1}, c)
	for reversed, want := range map[bool][]float32{false: {1, 1, 1, 1, 1, 1, 1, 1}, true: {0, 1, 1, 1, 1, 1, 1, 1}} {
		first, err := r.Reset(env.Start{Voxel: volume.Voxel{5, 6, 31}, Reversed: reversed})
		require.NoError(t, err)
		assert.Equal(t, want, axis(first.Observation))
		assert.EqualValues(t, 123+8*29, first.PathVoxels[0]) // a sphere, and a disc for each voxel of tail
	}

	w := newWalker(t, env.Tracking(e.Geometry()), c)
	assert.EqualValues(t, 123, w.restart(volume.Voxel{5, 6, 31}).PathVoxels[0], "tracking draws no tail")
}
