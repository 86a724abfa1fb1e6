package train

import (
	"slices"

	"github.com/clew/clew/graph"
)

// maxBatchGrowth takes the default to 1,024 environments.
const maxBatchGrowth = 8

// WithBatchFor returns the settings with the batch that suits a device, as clew train chooses it when it has no --config.
// On a GPU, launches set the time of an iteration of the networks small and gru. So their environments and minibatch
// double, up to 8 times the default's, for as long as the run still makes as many updates as the default's does.
func (c Config) WithBatchFor(device graph.Device) Config {
	if !device.IsGPU() || !slices.Contains([]string{"small", "gru"}, c.resolved().Network) {
		return c
	}
	defaults, growth := DefaultConfig(), 1
	for 2*growth <= min(maxBatchGrowth, c.Steps/defaults.Steps) {
		growth *= 2
	}
	c.PPO.Envs, c.PPO.Minibatch = growth*defaults.PPO.Envs, growth*defaults.PPO.Minibatch
	return c
}
