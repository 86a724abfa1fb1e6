package train

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// generated holds the phantoms by their count, since making one takes most of a second under the race detector.
var generated sync.Map

// phantoms returns cases whose fields, image and wall map a test may change.
func phantoms(t testing.TB, count int) (cases []*volume.Case) {
	if _, known := generated.Load(count); !known {
		var set []*volume.Case
		for c, err := range phantom.Set(t.Context(), phantom.Options{Size: 40}, count) {
			require.NoError(t, err)
			set = append(set, c)
		}
		generated.Store(count, set)
	}
	set, _ := generated.Load(count)
	for _, c := range set.([]*volume.Case) {
		own := *c
		own.Image, own.Wall = slices.Clone(c.Image), slices.Clone(c.Wall)
		cases = append(cases, &own)
	}
	return cases
}

// shortConfig is the default recipe with small iterations.
func shortConfig() Config {
	c := DefaultConfig()
	c.Steps, c.PPO.Envs, c.PPO.RolloutSteps, c.PPO.Minibatch = 256, 16, 4, 32
	return c
}

func newTrainer(t *testing.T, cases []*volume.Case, config Config, threads int) *Trainer {
	device := graph.NewCPU(threads)
	t.Cleanup(func() { device.Close() })
	trainer, err := New(cases, config, Options{Device: device})
	require.NoError(t, err)
	return trainer
}

func iterate(t *testing.T, trainer *Trainer, times int) (last Metrics) {
	for range times {
		var err error
		last, err = trainer.Iterate(t.Context())
		require.NoError(t, err)
	}
	return last
}

func policyBytes(t *testing.T, trainer *Trainer) []byte {
	path := filepath.Join(t.TempDir(), "policy")
	policy, err := trainer.Policy()
	require.NoError(t, err)
	require.NoError(t, policy.Write(path))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func eachRecipe(t *testing.T, test func(t *testing.T, config Config)) {
	for network, rules := range map[string]string{"small": "default", "strided": "reference", "navigator": "default", "gru": "default"} {
		t.Run(network, func(t *testing.T) {
			c := shortConfig()
			c.Network, c.Rules, c.Reference.PatchVox = network, rules, [3]int{9, 12, 10}
			if network == "navigator" {
				c.PPO.Envs, c.PPO.RolloutSteps, c.PPO.Minibatch, c.PPO.Epochs, c.PPO.EntropyWeight = 4, 2, 4, 1, 0.003
			}
			if network == "gru" {
				c.Default.Vector = []string{"last_move", "goal"}
			}
			test(t, c)
		})
	}
}

func TestProgramsAllocateNothingAndCopyNoState(t *testing.T) {
	cases := phantoms(t, 2)
	eachRecipe(t, func(t *testing.T, config Config) {
		trainer := newTrainer(t, cases, config, 2)
		for name, program := range map[string]*graph.Program{"rollout": trainer.rollout, "update": trainer.update} {
			assert.Zero(t, program.Report().StateCopies, name)
			assert.Empty(t, program.Report().Fallbacks, name)
			assert.Positive(t, program.Report().StateBytes, name)
		}
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			if _, err := trainer.Iterate(context.Background()); err != nil {
				t.Error(err)
			}
		}))
	})
}

func TestOneSeedGivesTheSameWeightsOnAnyThreads(t *testing.T) {
	cases := phantoms(t, 2)
	eachRecipe(t, func(t *testing.T, config Config) {
		weights := func(seed uint64, threads, iterations int) []byte {
			config.Seed = seed
			trainer := newTrainer(t, cases, config, threads)
			iterate(t, trainer, iterations)
			return policyBytes(t, trainer)
		}
		want := weights(1, 1, 3)
		assert.True(t, slices.Equal(want, weights(1, 2, 3)), "2 threads")
		assert.False(t, slices.Equal(want, weights(1, 1, 2)), "an iteration changes the weights")
		assert.False(t, slices.Equal(want, weights(2, 1, 3)), "another seed")
	})
}

// With one pass over one minibatch, the update sees the weights that acted. So if storage gives back what the
// rollout saw, every probability ratio is 1.
func TestTheUpdateSeesWhatTheRolloutSaw(t *testing.T) {
	for network, vector := range map[string][]string{"small": nil, "gru": {"last_move", "goal"}} {
		config := shortConfig()
		config.Network, config.Default.Vector = network, vector
		config.Steps, config.PPO.Epochs, config.PPO.Minibatch, config.PPO.LearningRate = 1e6, 1, 64, 0.003
		trainer := newTrainer(t, phantoms(t, 2), config, 1)
		m := iterate(t, trainer, 20) // by when the policy depends on the observation
		assert.InDelta(t, 0, m.Divergence, 1e-7, network)
		assert.InDelta(t, 0, m.OldDivergence, 1e-5, network)
		assert.Positive(t, m.Episodes, "so a state has been reset")

		config.PPO.Epochs = 2
		assert.Greater(t, iterate(t, newTrainer(t, phantoms(t, 2), config, 1), 20).Divergence, 1e-5, network)
	}
}

func TestNextValuesAreOfTheObservationBeforeTheReset(t *testing.T) {
	stored := func(limit int) (values, next []float32, truncated, terminated []bool) {
		config := shortConfig()
		config.Default.StepsPerVox, config.Default.SpareSteps = 0, limit
		trainer := newTrainer(t, phantoms(t, 1), config, 1)
		require.NoError(t, trainer.rollout.Run(t.Context(), config.PPO.RolloutSteps))
		last := trainer.storage.tensors[len(trainer.storage.tensors)-4:]
		return last[0].Float32s(), last[1].Float32s(), last[3].Bools(), last[2].Bools()
	}
	// The same first step, in episodes that go on and in episodes that are cut off after it.
	goesOn, _, _, _ := stored(100)
	values, next, truncated, terminated := stored(1)
	const envs = 16
	require.Contains(t, truncated[:envs], true)
	for lane := range envs {
		require.NotEqual(t, terminated[lane], truncated[lane])
		if truncated[lane] {
			assert.Equal(t, goesOn[envs+lane], next[lane])
			assert.NotEqual(t, values[envs+lane], next[lane])
		}
	}
}

// A rollout of twice the length takes the same steps, and shows the value that follows the shorter one's last.
func TestNextValuesAreThoseOfTheFollowingStep(t *testing.T) {
	const envs, steps = 16, 4
	rolled := func(steps int) *Trainer {
		config := shortConfig()
		config.PPO.RolloutSteps = steps
		trainer := newTrainer(t, phantoms(t, 1), config, 1)
		require.NoError(t, trainer.rollout.Run(t.Context(), steps))
		return trainer
	}
	s, short, long := expr.In(G.NewGraph()), rolled(steps), rolled(2*steps)
	next, all := short.storage.nextValues(s, short.storage.nodes(s)).Node, long.storage.nodes(s)
	program, err := short.compile(s, []*G.Node{next})
	require.NoError(t, err)
	require.NoError(t, program.RunAll())

	compared := map[int]bool{}
	for i, got := range graph.DataOf(next.Value()).([]float32) {
		if !graph.DataOf(all.terminated.Node.Value()).([]bool)[i] {
			assert.Equal(t, graph.DataOf(all.value.Node.Value()).([]float32)[i+envs], got, "transition %d", i)
			compared[i/envs] = true
		}
	}
	assert.Len(t, compared, steps)
}

func TestMetricsAgreeWithStorage(t *testing.T) {
	config := shortConfig()
	config.PPO.FinalRateShare = 0.2
	trainer := newTrainer(t, phantoms(t, 1), config, 1)
	for i, rate := range []float64{1e-3, 0.8e-3, 0.6e-3, 0.4e-3} {
		m := iterate(t, trainer, 1)
		parts := trainer.storage.tensors[len(trainer.storage.tensors)-5:]
		reward, ended := 0.0, 0
		for j, r := range parts[0].Float32s() {
			reward += float64(r) / config.PPO.RewardScale / 64
			if parts[3].Bools()[j] || parts[4].Bools()[j] {
				ended++
			}
		}
		assert.Equal(t, 64*(i+1), m.Steps)
		assert.InDelta(t, reward, m.Reward, 1e-4)
		assert.Equal(t, ended, m.Episodes)
		assert.InEpsilon(t, rate, m.LearningRate, 1e-5)
	}
}

func TestStorageTakesUnder5KBATransitionAtPatch32(t *testing.T) {
	config := shortConfig()
	config.Rules, config.PPO.Envs, config.PPO.Minibatch = "reference", 128, 2
	trainer, bytes := newTrainer(t, phantoms(t, 1), config, 2), 0
	for _, part := range trainer.storage.tensors {
		bytes += int(part.MemSize())
	}
	assert.Equal(t, "strided", trainer.Config().Network)
	assert.Equal(t, 4096+50, bytes/config.PPO.transitions())
}

func TestScalingFollowsTheIntensityScale(t *testing.T) {
	c := phantoms(t, 1)[0]
	want := newTrainer(t, []*volume.Case{c}, shortConfig(), 1).policy.Scaling
	for i := range c.Image {
		c.Image[i], c.Wall[i] = 400*c.Image[i], 0
	}
	got := newTrainer(t, []*volume.Case{c}, shortConfig(), 1).policy.Scaling
	assert.InEpsilon(t, 400*want.Mean[0], got.Mean[0], 1e-4)
	assert.InEpsilon(t, 400*want.Std[0], got.Std[0], 1e-4)
	assert.Equal(t, float32(1), got.Std[1], "a constant channel is left unscaled")
}

func TestDivergenceAndCancellationAreErrors(t *testing.T) {
	config := shortConfig()
	config.PPO.RewardScale = math.MaxFloat32
	_, err := newTrainer(t, phantoms(t, 1), config, 1).Iterate(t.Context())
	assert.ErrorContains(t, err, "training diverged by step 64")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = newTrainer(t, phantoms(t, 1), shortConfig(), 1).Iterate(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}
