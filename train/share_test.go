package train

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
)

// lastGradient reads AdamW's first moments, which are the gradient if adam_beta1 is 0 and nothing is clipped.
func lastGradient(t *testing.T, trainer *Trainer) []float32 {
	s, err := trainer.snapshot()
	require.NoError(t, err)
	moments := s.sortedArrays(func(name string) bool { return strings.Contains(name, "moments") })
	require.Len(t, moments, 1)
	return memory.As[float32](moments[0].Data)[:moments[0].Shape[1]]
}

func distance(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]-b[i]) * float64(a[i]-b[i])
	}
	return math.Sqrt(sum)
}

// checkAgainstTheJoinedBatch gives one process, on the CPU, the transitions that the ranks have collected. Both then make
// three updates on all of them, of which the later ones clip some ratios.
func checkAgainstTheJoinedBatch(t *testing.T, g *ranks.Group, device graph.Device) {
	config, cases := DefaultConfig(), phantoms(t, 2)
	p := &config.PPO
	p.Envs, p.RolloutSteps, p.Minibatch, p.Epochs = 7, 4, 28, 3
	p.AdamBeta1, p.MaxGradNorm, p.EntropyWeight, p.Clip = 0, 1e9, 0.003, 0.02
	part, err := newFrom(nil, cases, config, Options{device, (*cluster.Group)(g)})
	require.NoError(t, err)
	defer part.Close()
	start, err := part.gatherSnapshot()
	require.NoError(t, err)

	require.NoError(t, part.rollout.Run(t.Context(), p.RolloutSteps))
	var stored [][]byte
	for _, dense := range part.storage.tensors {
		require.NoError(t, part.device.Fetch(dense))
		stored = append(stored, dense.Header.Raw)
	}
	byRank, err := ranks.Gather(g, stored)
	require.NoError(t, err)
	require.NoError(t, part.update.Run(t.Context(), p.Epochs))
	got := lastGradient(t, part)
	metrics, err := part.readMetrics()
	require.NoError(t, err)
	gradients, err := ranks.Gather(g, got)
	require.NoError(t, err)
	if g.Rank() > 0 {
		return
	}

	whole, err := newFrom(&start, cases, config, Options{})
	require.NoError(t, err)
	defer whole.Close()
	for i, dense := range whole.storage.tensors {
		joined := dense.Header.Raw[:0]
		for step := range p.RolloutSteps {
			for _, theirs := range byRank {
				row := len(theirs[i]) / p.RolloutSteps
				joined = append(joined, theirs[i][step*row:][:row]...)
			}
		}
		require.Len(t, joined, len(dense.Header.Raw))
	}
	require.NoError(t, whole.update.Run(t.Context(), p.Epochs))
	want := lastGradient(t, whole)
	wantMetrics, err := whole.readMetrics()
	require.NoError(t, err)

	gap := distance(want, got) / distance(want, make([]float32, len(want)))
	t.Logf("the gradients differ by %.2g of their norm", gap)
	assert.Less(t, gap, 1e-4)
	assert.Positive(t, wantMetrics.ClippedShare)
	assert.InDeltaSlice(t,
		[]float64{wantMetrics.PolicyLoss, wantMetrics.ValueLoss, wantMetrics.GradNorm, wantMetrics.ClippedShare, wantMetrics.ExplainedVariance},
		[]float64{metrics.PolicyLoss, metrics.ValueLoss, metrics.GradNorm, metrics.ClippedShare, metrics.ExplainedVariance}, 1e-4)
	for rank := 1; rank < g.Size(); rank++ {
		assert.True(t, slices.Equal(got, gradients[rank]), "rank %d has the same bits", rank)
		assert.NotEqual(t, byRank[rank-1], byRank[rank], "rank %d has episodes of its own", rank)
	}
}

func TestRanksAverageToTheGradientOfTheJoinedBatch(t *testing.T) {
	for _, size := range []int{2, 3} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			rankstest.Run(t, size, func(g *ranks.Group) { checkAgainstTheJoinedBatch(t, g, nil) })
		})
	}
}

func TestRanksRefuseSettingsThatTheyCannotDivide(t *testing.T) {
	rankstest.Run(t, 3, func(g *ranks.Group) {
		c := DefaultConfig()
		own, err := c.recipe().shareOf((*cluster.Group)(g))
		require.NoError(t, err)
		assert.Equal(t, [][]int{{43, 86}, {43, 86}, {42, 84}}[g.Rank()], []int{own.envs, own.minibatch})
		c.PPO.Minibatch = 64
		_, err = c.CheckMemory(nil, nil, (*cluster.Group)(g))
		assert.ErrorContains(t, err, "minibatch is 64, and a rank with 43 of the 128 envs cannot take its part")
		c.PPO.Envs, c.PPO.Minibatch = 2, 4
		_, err = c.CheckMemory(nil, nil, (*cluster.Group)(g))
		assert.ErrorContains(t, err, "envs is 2, which leaves some of the 3 ranks with none")
	})
}
