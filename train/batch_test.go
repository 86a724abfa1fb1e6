package train

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/graph"
)

type gpuInName struct{ graph.Device }

func (gpuInName) IsGPU() bool { return true }

func TestOnlyALongRunOfASmallNetworkOnAGPUGetsALargerBatch(t *testing.T) {
	cpu := graph.NewCPU(1)
	defer cpu.Close()
	for steps, envs := range map[int]int{1000: 128, 1_999_999: 128, 2_000_000: 256, 7_000_000: 512, 1 << 40: 1024} {
		c := DefaultConfig()
		c.Steps = steps
		grown := c.WithBatchFor(gpuInName{})
		assert.Equal(t, [2]int{envs, 2 * envs}, [2]int{grown.PPO.Envs, grown.PPO.Minibatch}, steps)
		assert.NoError(t, grown.Validate())
		assert.Equal(t, c, c.WithBatchFor(cpu))
		c.Network = "strided"
		assert.Equal(t, c, c.WithBatchFor(gpuInName{}))
	}
}
