//go:build gpu

package env_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/gpu/gputest"
)

func TestGPUEpisodesEqualTheCPUsBitForBit(t *testing.T) {
	eachRules(t, func(t *testing.T, rules env.Rules) {
		const lanes = 7
		onCPU, a := newRunner(t, rules, env.Options{Lanes: lanes, Seed: 3}, mixedCases()...)
		onGPU, b := newRunner(t, rules, env.Options{Lanes: lanes, Seed: 3, Device: gputest.Device(t)}, mixedCases()...)
		want, err := a.Reset()
		require.NoError(t, err)
		got, err := b.Reset()
		require.NoError(t, err)
		require.Equal(t, want, got)

		random := newRandom(4)
		for step := range 40 {
			actions := randomActions(random, lanes)
			for i := range actions[:len(actions)/2] {
				actions[i] = 0.35 + 0.3*actions[i] // short moves, for longer episodes
			}
			want, err := a.Step(actions)
			require.NoError(t, err)
			got, err := b.Step(actions)
			require.NoError(t, err)
			require.Equal(t, want, got, "step %d", step)

			wantFinal, err := a.FinalObservation()
			require.NoError(t, err)
			gotFinal, err := b.FinalObservation()
			require.NoError(t, err)
			require.True(t, slices.Equal(wantFinal, gotFinal), "step %d", step)
		}
		assert.NotEmpty(t, endings(t, onCPU), "the run includes resets")
		assert.Equal(t, endings(t, onCPU), endings(t, onGPU))
	})
}
