package env_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/env"
)

func TestTrackingGoesOnAfterLeavingTheTube(t *testing.T) {
	w := newWalker(t, env.Tracking(env.Default().Geometry), tube())
	assert.Equal(t, env.Running, w.move(4, 0, 4).Cause[0])
	assert.Equal(t, env.Running, w.move(-4, 0, 4).Cause[0])
	result := w.repeat(0, 0, 4)
	assert.Equal(t, env.Goal, result.Cause[0])
	assert.Zero(t, result.Return[0])
}

func TestTrackingStopsWhenNothingNewIsCovered(t *testing.T) {
	w := newWalker(t, env.Tracking(env.Default().Geometry), tube())
	result := w.move(0, 0, 4)
	for d := -4; result.Cause[0] == env.Running; d = -d {
		result = w.move(0, 0, d)
	}
	assert.Equal(t, env.Stalled, result.Cause[0])
	assert.EqualValues(t, 1+8, result.Steps[0])
}

func TestTrackingsTimeLimitComesFromTheMasksSize(t *testing.T) {
	rules := env.Tracking(env.Default().Geometry)
	rules.SpareSteps, rules.VoxelsPerStep = 2, 100
	result := newWalker(t, rules, tube()).repeat(0, 0, 1)
	assert.Equal(t, env.TimeLimit, result.Cause[0])
	assert.EqualValues(t, 2+19, result.Steps[0]) // 63 discs of 29 voxels
}

func TestTrackingReadsNoPeaksOfAScan(t *testing.T) {
	c := tube()
	c.Seg, c.Peaks[0][0] = nil, 1000
	assert.Equal(t, env.Running, newWalker(t, env.Tracking(env.Default().Geometry), c).move(0, 0, 1).Cause[0])
}
