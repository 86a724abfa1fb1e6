package benchmark

import (
	"context"
	"time"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// Train returns environment steps per second over whole PPO iterations on 32 phantoms.
func Train(ctx context.Context, config train.Config, minTime time.Duration, device graph.Device) (float64, error) {
	var cases []*volume.Case
	for c, err := range phantom.Set(ctx, phantom.Options{}, 32) {
		if err != nil {
			return 0, err
		}
		cases = append(cases, c)
	}
	trainer, err := train.New(cases, config, device)
	if err != nil {
		return 0, err
	}
	defer trainer.Close()
	seconds, err := medianSeconds(ctx, minTime, func() error {
		_, err := trainer.Iterate(ctx)
		return err
	})
	return float64(config.PPO.Envs*config.PPO.RolloutSteps) / seconds, err
}
