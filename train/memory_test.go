package train

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

func TestTooManyCasesAreRefusedWithTheSizes(t *testing.T) {
	if memory.CheckFits(1<<42) == nil {
		t.Skip("this machine's memory is unknown, or enough")
	}
	scans := slices.Repeat([]volume.Shape{{1000, 500, 500}}, 1000)
	_, err := DefaultConfig().CheckMemory(scans, scans[:100], nil)
	assert.Regexp(t, `^the run does not fit: it needs about 559\d\.\d GB, which is more than .*B of memory.* \(cases 5325.0 GB, masks .* MB, storage .* MB, `+
		`network .* MB, rollout .* MB, update .* MB\); there are 1100 cases: use fewer`, err)
}

func TestTheEstimateIsNearWhatATrainerTakes(t *testing.T) {
	config, cases := DefaultConfig(), phantoms(t, 1)
	config.Default.PatchVox = [3]int{16, 16, 16}
	trainer := newTrainer(t, cases, config, 1)
	needs, err := config.needs(shapesOf(cases), nil, trainer.share)
	require.NoError(t, err)
	bytes := map[string]int{}
	for _, n := range needs {
		bytes[n.part] = n.bytes
	}
	assert.InEpsilon(t, trainer.env.Masks()["path mask"].BytesPerLane()*config.PPO.Envs, bytes["masks"], 0.1)
	observation := 4 * config.PPO.Envs * len(config.Default.Channels) * 16 * 16 * 16
	assert.InEpsilon(t, observation+trainer.rollout.Report().ArenaBytes, bytes["rollout"], 0.2)
	assert.InEpsilon(t, trainer.update.Report().ArenaBytes, bytes["update"], 0.5)
}
