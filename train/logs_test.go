package train

import (
	"os"
	"strings"
	"testing"

	"github.com/clew/clew/train/internal/run"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheColumnsHaveCleanRLsTags(t *testing.T) {
	r := row{stepsPerS: 4, terms: []float64{12}, Metrics: Metrics{
		EpisodeReturn: 1, EpisodeSteps: 2, LearningRate: 3, ValueLoss: 5, PolicyLoss: 6, Entropy: 7,
		OldDivergence: 8, Divergence: 9, ClippedShare: 10, ExplainedVariance: 11,
	}}
	r.endings[1] = 13
	values := map[string]float64{}
	for _, c := range columnsFor([]string{"mine"}, false) {
		values[c.Tag] = c.Value(&r)
	}
	for i, tag := range strings.Fields(`charts/episodic_return charts/episodic_length charts/learning_rate charts/SPS
		losses/value_loss losses/policy_loss losses/entropy losses/old_approx_kl losses/approx_kl losses/clipfrac
		losses/explained_variance reward/mine endings/goal`) {
		assert.Equal(t, float64(i+1), values[tag], tag)
	}
}

func TestARowAllocatesNothing(t *testing.T) {
	l, err := run.OpenLogs(run.Folder(t.TempDir()), columnsFor([]string{"mine"}, true), 0, 0)
	require.NoError(t, err)
	defer l.Close()
	r := row{Metrics: Metrics{Steps: 64, Reward: 0.1}, terms: []float64{0.1}}
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		if err := l.Append(r); err != nil {
			t.Error(err)
		}
	}))
}

func TestAnOlderTableKeepsItsRowsByName(t *testing.T) {
	f := run.Folder(t.TempDir())
	require.NoError(t, os.WriteFile(f.Path(run.Metrics), []byte("episodes,gone,steps\n3,x,64\n4,y,128\n5,z,192\n6"), 0o666))
	l, err := run.OpenLogs(f, columnsFor(nil, false)[:3], 128, 2)
	require.NoError(t, err)
	assert.False(t, l.Whole, "there are no events")
	require.NoError(t, l.Append(row{Metrics: Metrics{Steps: 192, Reward: 0.5, Episodes: 7}}))
	require.NoError(t, l.Close())
	text, err := os.ReadFile(f.Path(run.Metrics))
	require.NoError(t, err)
	assert.Equal(t, "steps,reward,episodes\n64,,3\n128,,4\n192,0.5,7\n", string(text))
}
