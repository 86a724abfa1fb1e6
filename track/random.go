package track

import (
	"context"
	"errors"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/philox"
	"github.com/clew/clew/volume"
)

// wander takes uniform random actions from each of the given ends, under the tracking rules with the default geometry.
func wander(ctx context.Context, c *volume.Case, reversed []bool, seed uint64, device graph.Device) (paths []Path, err error) {
	e, err := env.New([]*volume.Case{c}, env.Tracking(env.Default().Geometry), env.Options{Lanes: 1, Device: device})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	runner, err := env.NewRunner(e)
	if err != nil {
		return nil, err
	}
	for _, back := range reversed {
		p, err := wanderFrom(ctx, runner, c, startAtEnd(c, back), seed)
		if err != nil {
			return nil, err
		}
		paths = append(paths, p)
	}
	return paths, nil
}

func wanderFrom(ctx context.Context, runner *env.Runner, c *volume.Case, start env.Start, seed uint64) (Path, error) {
	if _, err := runner.Reset(start); err != nil {
		return Path{}, err
	}
	r, from := rollout{visits: []visit{{at: start.Voxel}}}, start.Voxel
	for step := uint32(0); ctx.Err() == nil; step++ {
		// With the start in the counter, each case and end gets its own actions, whatever else is evaluated.
		words := philox.Block(seed, [4]uint32{step, uint32(from[0]), uint32(from[1]), uint32(from[2])})
		result, err := runner.Step([]float32{philox.Float32(words[0]), philox.Float32(words[1]), philox.Float32(words[2])})
		if err != nil {
			return Path{}, err
		}
		at := result.Position[0]
		r.visits = append(r.visits, visit{at: volume.Voxel{int(at[0]), int(at[1]), int(at[2])}, dice: float64(result.Dice[0])})
		if r.stop = result.Cause[0]; r.stop != env.Running {
			return r.path(c, start.Reversed), nil
		}
	}
	return Path{}, ctx.Err()
}
