package benchmark

import (
	"context"
	"fmt"
	"time"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// EnvMemory steps lanes at random on one case, under the default rules at patch 32³. It returns the whole
// process's peak resident bytes, or 0 if the system does not tell. Random episodes are short and touch little of
// their masks, so it also returns the most that all the lanes' state could take.
func EnvMemory(ctx context.Context, shape volume.Shape, lanes int, minTime time.Duration, device graph.Device) (peakBytes, maxLaneBytes int, err error) {
	if err := checkEnvFits(shape, lanes); err != nil {
		return 0, 0, fmt.Errorf("--shape %d,%d,%d with --batch %d: %w", shape[2], shape[1], shape[0], lanes, err)
	}
	rules := env.Default()
	rules.PatchVox = [3]int{32, 32, 32}
	e, err := env.New([]*volume.Case{ball(shape)}, rules, env.Options{Lanes: lanes, Device: device})
	if err != nil {
		return 0, 0, err
	}
	defer e.Close()
	_, err = secondsPerRandomStep(ctx, e, minTime, device)
	return residentBytes(residentPeak), lanes * e.BytesPerLane(), err
}

// TransitionBytes returns what the rollout stores for one transition at patch 32³: the growth of the compiled
// program's state when the rollout is made longer.
func TransitionBytes(ctx context.Context, device graph.Device) (float64, error) {
	const envs, extraSteps = 4, 16
	config := train.DefaultConfig()
	config.Default.PatchVox = [3]int{32, 32, 32}
	config.PPO.Envs, config.PPO.Minibatch = envs, envs
	var stateBytes [2]int
	for i := range stateBytes {
		config.PPO.RolloutSteps = (i + 1) * extraSteps
		trainer, err := trainerOnPhantoms(ctx, 1, config, device)
		if err != nil {
			return 0, err
		}
		rollout, _ := trainer.Programs()
		stateBytes[i] = rollout.Report().StateBytes
		if err := trainer.Close(); err != nil {
			return 0, err
		}
	}
	return float64(stateBytes[1]-stateBytes[0]) / (envs * extraSteps), nil
}
