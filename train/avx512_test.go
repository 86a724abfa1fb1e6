package train

import (
	"crypto/sha256"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

func TestAVX512TrainsTheWeightsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	cases, config := phantoms(t, 1), DefaultConfig()
	config.PPO.Envs, config.PPO.RolloutSteps, config.PPO.Minibatch, config.PPO.Epochs = 11, 2, 11, 1
	train := func() [sha256.Size]byte {
		trainer := newTrainer(t, cases, config, 1)
		iterate(t, trainer, 1)
		return sha256.Sum256(policyBytes(t, trainer))
	}
	require.Equal(t, kerneltest.WithoutAVX512(train), train())
}
