package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/env"
)

func TestTermsAndEndingsAddUp(t *testing.T) {
	trainer, endings := newTrainer(t, phantoms(t, 1), shortConfig(), 1), map[env.Cause]int{}
	for range 4 {
		m, sum := iterate(t, trainer, 1), 0.0
		for _, mean := range trainer.RewardTerms() {
			sum += mean
		}
		assert.InDelta(t, m.Reward, sum, 1e-4)
		for _, cause := range env.Causes() {
			if n := m.Endings(cause); n > 0 {
				endings[cause] += n
			}
		}
	}
	want, err := trainer.env.Endings()
	require.NoError(t, err)
	assert.NotEmpty(t, want)
	assert.Equal(t, want, endings)
}

// With gamma 0 a return is its reward.
func TestExplainedVarianceIsOverTheWholeRollout(t *testing.T) {
	config := shortConfig()
	config.PPO.Gamma = 0
	trainer := newTrainer(t, phantoms(t, 1), config, 1)
	m := iterate(t, trainer, 2)
	parts := trainer.storage.tensors[len(trainer.storage.tensors)-5:]
	var returns, errors []float64
	for i, r := range parts[0].Float32s() {
		returns, errors = append(returns, float64(r)), append(errors, float64(r-parts[1].Float32s()[i]))
	}
	assert.InEpsilon(t, 1-stat.Variance(errors, nil)/stat.Variance(returns, nil), m.ExplainedVariance, 1e-3)
}
