package train

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cluster"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
	"github.com/clew/clew/volume"
)

// onRanks is until for several ranks, of which only the last is interrupted. It returns rank 0's error. A rank's own
// copy of the trial goes through vary, if that is not nil.
func (r *trial) onRanks(t *testing.T, size, step int, vary func(rank int, own *trial)) error {
	last, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r.said = nil
	errs := rankstest.Goroutines(rankstest.Loopback(size), time.Minute, func(g *ranks.Group) error {
		own, ctx := trial{Folder: r.Folder, cases: r.cases, config: r.config, o: r.o}, t.Context()
		if g.Rank() == size-1 {
			ctx = last
		}
		if g.Rank() > 0 {
			own.Folder = "/not/there"
		}
		if vary != nil {
			vary(g.Rank(), &own)
		}
		own.o.Group, own.o.Progress = (*cluster.Group)(g), func(m Metrics, _ int) {
			if m.Steps == step {
				interrupt() // the last rank may already have agreed to one more iteration
			}
		}
		policy, err := Run(ctx, string(own.Folder), own.cases, own.config, own.o)
		assert.Equal(t, err == nil && g.Rank() == 0, policy != nil)
		if step > 0 {
			assert.ErrorIs(t, err, context.Canceled, "rank %d", g.Rank())
			assert.NoError(t, ranks.Sum(g, []float32{1}), "the ranks are still in step")
		}
		return err
	})
	for _, err := range errs {
		assert.Equal(t, errs[0] == nil, err == nil)
	}
	r.o.Resume = true
	return errs[0]
}

func TestRanksResumeToTheSameWeightsAndLogs(t *testing.T) {
	cases := phantoms(t, 2)
	whole, broken := newTrial(t, cases), newTrial(t, cases)
	require.NoError(t, whole.onRanks(t, 3, 0, nil))
	assert.Equal(t, []string{"64", "128", "192", "256", "320", "384"}, whole.table(t)["steps"])

	require.ErrorIs(t, broken.onRanks(t, 3, 192, nil), context.Canceled)
	assert.Regexp(t, `saved .* at step (192|256) of 384`, broken.said)
	require.NoError(t, broken.onRanks(t, 3, 0, func(rank int, own *trial) {
		if rank == 1 {
			own.cases = []*volume.Case{cases[1], cases[0]}
		}
	}))
	assert.Equal(t, whole.read(t, agent.PolicyFile), broken.read(t, agent.PolicyFile))
	assert.Equal(t, whole.table(t), broken.table(t))

	require.NoError(t, broken.onRanks(t, 2, 0, nil))
	assert.Regexp(t, "already finished", broken.said)
}

func TestARunGoesOnWithAnotherNumberOfRanks(t *testing.T) {
	r := newTrial(t, phantoms(t, 2))
	require.ErrorIs(t, r.until(t, 64), context.Canceled)
	require.ErrorIs(t, r.onRanks(t, 2, 128, nil), context.Canceled)
	assert.Contains(t, r.said, "the number of ranks was 1, and is now 2, so the episodes under way start afresh")

	saved, err := readCheckpoint(r.Folder)
	require.NoError(t, err)
	alone, err := newFrom(&saved.snapshot, r.cases, r.config, Options{})
	require.NoError(t, err)
	defer alone.Close()
	again, err := alone.snapshot()
	require.NoError(t, err)
	for _, state := range alone.update.State() {
		assert.Equal(t, saved.arrays[state.Name()].Data, again.arrays[state.Name()].Data, state.Name())
	}
	assert.EqualValues(t, saved.Steps/r.config.PPO.Envs, alone.rolloutClock)

	require.NoError(t, r.until(t, 0))
	assert.Len(t, r.table(t)["steps"], 6)
}

func TestRanksWithOtherCasesOrSettingsAreRefused(t *testing.T) {
	cases := phantoms(t, 2)
	r := newTrial(t, cases)
	err := r.onRanks(t, 2, 0, func(rank int, own *trial) {
		own.cases, own.config.Seed = cases[:2-rank], uint64(rank)
	})
	assert.Regexp(t, `(?s)^rank 1: every rank needs the same cases and settings.*seed was 0, and is now 1.*is not given now`, err)
	assert.NoDirExists(t, string(r.Folder))
}

func TestRanksThatDivergeKeepTheLastGoodWeights(t *testing.T) {
	r := newTrial(t, phantoms(t, 1))
	r.config.Terms = []env.Term{spoiltAfter(3 * r.config.PPO.RolloutSteps)}
	err := r.onRanks(t, 2, 0, nil)
	assert.ErrorIs(t, err, ErrDiverged)
	assert.ErrorContains(t, err, "The last good weights, of step 192, are in")
}

func TestACheckpointRefusesRanksWhoseWeightsDiffer(t *testing.T) {
	cases := phantoms(t, 1)
	errs := rankstest.Goroutines(rankstest.Loopback(2), time.Minute, func(g *ranks.Group) error {
		trainer, err := newFrom(nil, cases, shortConfig(), Options{nil, (*cluster.Group)(g)})
		require.NoError(t, err)
		weights := graph.DataOf(trainer.weights[1]).([]float32)
		weights[0] = math.Nextafter32(weights[0], float32(1-2*g.Rank()))
		_, err = trainer.gatherSnapshot()
		return errors.Join(err, trainer.Close())
	})
	assert.Error(t, errs[1])
	assert.ErrorContains(t, errs[0], "rank 1 no longer has the weights of rank 0")
}
