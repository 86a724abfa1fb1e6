package train

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/volume"
)

func TestTrainingStartsFromAPolicy(t *testing.T) {
	builtIn, err := agent.BuiltIn()
	require.NoError(t, err)
	before, cases, config := sumOfWeights(builtIn), phantoms(t, 2), shortConfig()
	fromScratch := iterate(t, newTrainer(t, cases, config, 1), 4)

	config.Default.MaskBricks, config.PPO.LearningRate = 999, 1e-5
	config, err = config.StartingFrom(builtIn)
	require.NoError(t, err)
	trainer := newTrainer(t, cases, config, 1)
	assert.Equal(t, before, sumOfWeights(trainer.policy))
	assert.Equal(t, builtIn.Scaling, trainer.policy.Scaling)
	assert.Equal(t, builtIn.Geometry.Channels, trainer.policy.Geometry.Channels)
	assert.Equal(t, 999, trainer.policy.Geometry.MaskBricks)
	assert.Greater(t, iterate(t, trainer, 4).Reward, max(fromScratch.Reward, 0)+1)
	assert.NotEqual(t, before, sumOfWeights(trainer.policy))
	assert.Equal(t, before, sumOfWeights(builtIn))

	inHU := *cases[0]
	inHU.Image = slices.Clone(inHU.Image)
	inHU.Image[0] = -1000
	_, err = New([]*volume.Case{&inHU}, config, Options{})
	assert.ErrorContains(t, err, "is not in 0..1")

	config = shortConfig()
	config.Default.PatchVox = [3]int{10, 10, 10}
	_, err = config.StartingFrom(builtIn)
	assert.ErrorContains(t, err, "patch_size_vox is [10 10 10], but the policy to start from has")
}
