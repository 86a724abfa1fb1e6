package env_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

func smallReference() env.ReferenceRules {
	r := env.Reference()
	r.PatchVox, r.MaxStepVox = [3]int{7, 8, 9}, 3
	return r
}

func eachRules(t *testing.T, test func(t *testing.T, rules env.Rules)) {
	t.Run("default", func(t *testing.T) { test(t, env.Default()) })
	t.Run("reference", func(t *testing.T) { test(t, smallReference()) })
	t.Run("tracking", func(t *testing.T) { test(t, env.Tracking(env.Default().Geometry)) })
}

func mixedCases() []*volume.Case {
	return []*volume.Case{tube(), straightTube(volume.Shape{20, 9, 25}, 1), straightTube(volume.Shape{8, 17, 40}, 3)}
}

func TestALaneDependsOnNeitherTheOtherLanesNorTheThreads(t *testing.T) {
	eachRules(t, func(t *testing.T, rules env.Rules) {
		few, a := newRunner(t, rules, env.Options{Lanes: 3, Seed: 5}, mixedCases()...)
		_, b := newRunner(t, rules, env.Options{Lanes: 40, Seed: 5, Device: cpu(t, 3)}, mixedCases()...)
		random := newRandom(1)
		for range 100 {
			actions := randomActions(random, 40)
			want, err := a.Step(actions[:9])
			require.NoError(t, err)
			got, err := b.Step(actions)
			require.NoError(t, err)
			require.Equal(t, want.Reward, got.Reward[:3])
			require.Equal(t, want.Cause, got.Cause[:3])
			require.True(t, slices.Equal(want.Observation, got.Observation[:len(want.Observation)]))
		}
		assert.Positive(t, endings(t, few)[env.LeftVolume], "the run includes resets")
	})
}

func TestAStepAllocatesNothing(t *testing.T) {
	eachRules(t, func(t *testing.T, rules env.Rules) {
		_, r := newRunner(t, rules, env.Options{Lanes: 16, Device: cpu(t, 2)}, mixedCases()...)
		actions := randomActions(newRandom(0), 16)
		assert.Zero(t, testing.AllocsPerRun(50, func() {
			if _, err := r.Step(actions); err != nil {
				t.Error(err)
			}
		}))
	})
}

func TestANaNActionEndsItsOwnEpisodeAndIsCounted(t *testing.T) {
	eachRules(t, func(t *testing.T, rules env.Rules) {
		c := tube()
		e, r := newRunner(t, rules, env.Options{Lanes: 3}, c)
		_, err := r.Reset(slices.Repeat([]env.Start{{Voxel: c.Start}}, 3)...)
		require.NoError(t, err)
		result, err := r.Step([]float32{0.5, 0.5, 1, 0.5, float32(math.NaN()), 1, 0.5, 0.5, float32(math.Inf(1))})
		require.NoError(t, err)

		assert.Equal(t, []env.Cause{env.Running, env.NaNAction, env.Running}, result.Cause)
		assert.Equal(t, []bool{false, true, false}, result.Terminated)
		assert.Equal(t, result.Position[0], result.Position[2], "infinity is clamped")
		assert.Equal(t, map[env.Cause]int{env.NaNAction: 1}, endings(t, e))
		for _, x := range slices.Concat(result.Reward, result.Return, result.Observation) {
			require.False(t, math.IsNaN(float64(x)))
		}
	})
}

func TestAResetInTheSameStepKeepsTheFinalObservation(t *testing.T) {
	rules := env.Default()
	rules.StepsPerVox, rules.SpareSteps, rules.EndStartShare, rules.SymmetryShare = 0, 3, 1, 0
	c := tube()
	limited, unlimited := newWalker(t, rules, c), newWalker(t, env.Default(), c)
	_, err := limited.runner.FinalObservation()
	require.ErrorContains(t, err, "before the first step")

	var goesOn []float32
	for range 3 {
		goesOn = unlimited.move(0, 0, 4).Observation
	}
	result := limited.repeat(0, 0, 4)
	require.Equal(t, env.TimeLimit, result.Cause[0])
	next := slices.Clone(result.Observation)
	final, err := limited.runner.FinalObservation()
	require.NoError(t, err)
	assert.Equal(t, goesOn, final)

	// The next observation is that of a fresh episode at one of the ends, with nothing left of the old path.
	fromStart := slices.Clone(unlimited.restart(c.Start).Observation)
	fromEnd, err := unlimited.runner.Reset(env.Start{Voxel: c.End, Reversed: true})
	require.NoError(t, err)
	assert.True(t, slices.Equal(next, fromStart) || slices.Equal(next, fromEnd.Observation))
	assert.EqualValues(t, 1, limited.move(0, 1, 0).Steps[0])
}

// Whichever symmetry an episode has, a move toward an element of the patch lands on the voxel shown there.
func TestMovesAndPatchesShareTheEpisodesSymmetry(t *testing.T) {
	const lanes = 400
	c := tube()
	_, r := newRunner(t, env.Default(), env.Options{Lanes: lanes}, c)
	first, err := r.Reset()
	require.NoError(t, err)
	seen := slices.Clone(first.Observation)
	result, err := r.Step(slices.Repeat([]float32{0.625, 0.25, 0.5}, lanes)) // the move (1, -2, 0)
	require.NoError(t, err)

	moves := map[[3]int32]bool{}
	for lane, p := range result.Position {
		want := float32(0)
		if v := (volume.Voxel{int(p[0]), int(p[1]), int(p[2])}); c.Shape.Contains(v) {
			want = c.Image[c.Shape.Index(v)]
		}
		require.Equal(t, want, seen[lane*3*512+5*64+2*8+4], "lane %d", lane)
		moves[[3]int32{p[0] - 5, p[1] - 6, (p[2]+1)%5 - 2}] = true // every start has x%5 = 1
	}
	assert.Len(t, moves, 24, "the ways to turn and mirror that move")
}

func TestStartsAreDrawnInTheStatedShares(t *testing.T) {
	const lanes = 4000
	c := tube()
	for name, test := range map[string]struct {
		rules env.Rules
		ends  float64
	}{"default": {env.Default(), 0.4}, "reference": {smallReference(), 0.8}} {
		_, r := newRunner(t, test.rules, env.Options{Lanes: lanes}, c)
		result, err := r.Step(slices.Repeat([]float32{0.5}, 3*lanes))
		require.NoError(t, err)
		share := map[volume.Voxel]float64{}
		for _, p := range result.Position {
			share[volume.Voxel{int(p[0]), int(p[1]), int(p[2])}] += 1.0 / lanes
		}
		assert.InDelta(t, test.ends/2, share[c.Start], 0.03, name)
		assert.InDelta(t, test.ends/2, share[c.End], 0.03, name)
		for _, peak := range c.Peaks {
			assert.InDelta(t, (1-test.ends)/float64(len(c.Peaks)), share[peak], 0.015, name)
		}
	}
}

func TestAFullMaskTruncates(t *testing.T) {
	rules := env.Default()
	rules.MaskBricks = 9
	w := newWalker(t, rules, tube())
	result := w.repeat(0, 0, 4)
	assert.Equal(t, env.MaskFull, result.Cause[0])
	assert.True(t, result.Truncated[0])
	assert.Equal(t, map[env.Cause]int{env.MaskFull: 1}, endings(t, w.env))
}

func TestALaneTakesUnder3MBOnALargeCase(t *testing.T) {
	if testing.Short() {
		t.Skip("the case is 400 MB of address space")
	}
	shape := volume.Shape{400, 512, 512}
	zeros := make([]float32, shape.Len())
	c := &volume.Case{
		Shape: shape, Affine: volume.Identity(), Image: zeros, Wall: zeros, GeodesicStart: zeros, GeodesicEnd: zeros,
		Seg: make([]bool, shape.Len()), End: volume.Voxel{0, 0, 9},
	}
	for i := range 5000 {
		c.Seg[i], c.Peaks = true, append(c.Peaks, shape.Voxel(i))
	}
	e, _ := newRunner(t, env.Reference(), env.Options{Lanes: 2}, c)
	assert.Less(t, e.BytesPerLane(), 3_000_000)
	assert.Greater(t, e.BytesPerLane(), 2_000_000, "the count includes the pools")
}

func TestTheTapeMachineStepsAsAProgramDoes(t *testing.T) {
	eachRules(t, func(t *testing.T, rules env.Rules) {
		const lanes = 4
		_, r := newRunner(t, rules, env.Options{Lanes: lanes}, mixedCases()...)
		e, _ := newRunner(t, rules, env.Options{Lanes: lanes}, mixedCases()...)
		g, actions := G.NewGraph(), make([]float32, 3*lanes)
		batch, err := e.Nodes(g)
		require.NoError(t, err)
		step, err := batch.Step(graph.Input(g, "actions", tensor.New(tensor.WithShape(lanes, 3), tensor.WithBacking(actions))))
		require.NoError(t, err)
		glimpse, err := batch.Glimpse()
		require.NoError(t, err)
		observation, err := e.Observe(glimpse, env.Scaling{})
		require.NoError(t, err)

		machine, random := G.NewTapeMachine(g), newRandom(2)
		defer machine.Close()
		for range 8 {
			copy(actions, randomActions(random, lanes))
			want, err := r.Step(actions)
			require.NoError(t, err)
			require.NoError(t, machine.RunAll())
			require.Equal(t, want.Reward, graph.DataOf(step.Reward.Value()))
			require.Equal(t, want.Observation, graph.DataOf(observation.Value()))
			machine.Reset()
		}
	})
}

func TestBadInputIsNamed(t *testing.T) {
	build := func(rules env.Rules, lanes int, cases ...*volume.Case) error {
		_, err := env.New(cases, rules, env.Options{Lanes: lanes})
		return err
	}
	assert.ErrorContains(t, build(env.Default(), 1), "no cases")
	assert.ErrorContains(t, build(nil, 1, tube()), "rules are nil")
	assert.ErrorContains(t, build(env.Default(), 0, tube()), "lanes is 0")
	assert.ErrorContains(t, build(env.Reference(), 1, tube()), "case tube: patch_size_vox [32 32 32] is larger than its shape [11 12 63]")
	assert.ErrorContains(t, build(env.DefaultRules{}, 1, tube()), "max_step_vox is 0")
	broken := tube()
	broken.Image[7] = float32(math.NaN())
	assert.ErrorContains(t, build(env.Default(), 1, broken), "NaN")

	e, r := newRunner(t, env.Default(), env.Options{Lanes: 1}, tube())
	assert.ErrorContains(t, e.Reset(env.Start{Voxel: volume.Voxel{0, 0, 0}}), "outside the tube")
	assert.ErrorContains(t, e.Reset(env.Start{Case: 1}), "there are 1 cases")
	assert.ErrorContains(t, e.Reset(env.Start{}, env.Start{}), "2 starts for 1 lanes")
	_, err := r.Step([]float32{1})
	assert.ErrorContains(t, err, "want 3 for each of 1 lanes")

	g := G.NewGraph()
	batch, err := e.Nodes(g)
	require.NoError(t, err)
	_, err = batch.Step(G.NewMatrix(g, tensor.Float64, G.WithShape(1, 3), G.WithName("actions")))
	assert.ErrorContains(t, err, "want float32 of shape (1, 3)")
}
