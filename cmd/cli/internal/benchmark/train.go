package benchmark

import (
	"context"
	"time"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

const trainingCases = 32

// Train returns environment steps per second over whole PPO iterations on phantoms, and the useful arithmetic
// for each step.
func Train(ctx context.Context, config train.Config, minTime time.Duration, device graph.Device) (stepsPerS, flopsPerStep float64, err error) {
	trainer, err := trainerOnPhantoms(ctx, trainingCases, config, device)
	if err != nil {
		return 0, 0, err
	}
	defer trainer.Close()
	policy, err := trainer.Policy()
	if err != nil {
		return 0, 0, err
	}
	count, err := networkFLOPs(policy.Network, policy.Geometry.PatchVox, true)
	if err != nil {
		return 0, 0, err
	}
	// PPO needs one forward pass for each step and one more to bootstrap from; any others earn no credit.
	p := config.PPO
	flopsPerStep = float64(count.forward*(p.RolloutSteps+1))/float64(p.RolloutSteps) + float64(p.Epochs*count.forwardBackward)

	seconds, err := medianSeconds(ctx, minTime, func() error {
		_, err := trainer.Iterate(ctx)
		return err
	})
	return float64(p.Envs*p.RolloutSteps) / seconds, flopsPerStep, err
}

func trainerOnPhantoms(ctx context.Context, count int, config train.Config, device graph.Device) (*train.Trainer, error) {
	var cases []*volume.Case
	for c, err := range phantom.Set(ctx, phantom.Options{}, count) {
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return train.New(cases, config, train.Options{Device: device})
}
