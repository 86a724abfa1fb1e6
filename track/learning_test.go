// The pure-Go kernels would take minutes.

//go:build amd64 && !noasm

package track_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func TestTrainingLearnsToTrackUnseenPhantoms(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains for several seconds")
	}
	var cases []*volume.Case
	for c, err := range phantom.Set(t.Context(), phantom.Options{Size: 40}, 20) {
		require.NoError(t, err)
		cases = append(cases, c)
	}
	seen, unseen := cases[:12], cases[12:]

	trackedFraction := func(steps int) (mean float64) {
		config := train.DefaultConfig()
		config.Steps = steps
		policy, err := train.Run(t.Context(), t.TempDir(), seen, config, train.RunOptions{})
		require.NoError(t, err)
		for _, c := range unseen {
			paths, err := track.Tracker{Policy: policy, Rollouts: 1}.Evaluate(t.Context(), c)
			require.NoError(t, err)
			for _, p := range paths {
				mean += *p.Metrics.TrackedFraction / float64(len(paths)*len(unseen))
			}
		}
		return mean
	}
	before, after := trackedFraction(1), trackedFraction(150_000)
	t.Logf("tracked %.3f of the centreline after one iteration, and %.3f after training", before, after)
	assert.Less(t, before, 0.05)
	assert.Greater(t, after, 0.5)
}
