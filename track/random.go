package track

import (
	"context"
	"errors"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/volume"
)

// wander takes uniform random actions from each end, under the tracking rules with the default geometry.
func wander(ctx context.Context, t *tube, seed uint64, device graph.Device) (both [2]*candidate, err error) {
	geometry := env.Default().Geometry
	e, err := env.New([]*volume.Case{t.Case}, env.Tracking(geometry), env.Options{Lanes: 1, Device: device})
	if err != nil {
		return both, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	runner, err := env.NewRunner(e)
	if err != nil {
		return both, err
	}
	for i, backward := range []bool{false, true} {
		r, err := wanderFrom(ctx, runner, startAtEnd(t.Case, backward), seed)
		if err != nil {
			return both, err
		}
		both[i] = r.candidate(t.Case, ByRandom, geometry, backward).examine(t.Case, t.lumen)
	}
	both[0].compare(both[1:])
	both[1].compare(both[:1])
	return both, nil
}

func wanderFrom(ctx context.Context, runner *env.Runner, start env.Start, seed uint64) (rollout, error) {
	if _, err := runner.Reset(start); err != nil {
		return rollout{}, err
	}
	r, from := rollout{visits: []visit{{at: start.Voxel}}}, start.Voxel
	for step := uint32(0); ctx.Err() == nil; step++ {
		// With the start in the counter, each case and end gets its own actions, whatever else is evaluated.
		words := philox.Block(seed, [4]uint32{step, uint32(from[0]), uint32(from[1]), uint32(from[2])})
		result, err := runner.Step([]float32{philox.Float32(words[0]), philox.Float32(words[1]), philox.Float32(words[2])})
		if err != nil {
			return rollout{}, err
		}
		at := result.Position[0]
		r.visits = append(r.visits, visit{at: volume.Voxel{int(at[0]), int(at[1]), int(at[2])}})
		if r.stop = result.Cause[0]; r.stop != env.Running {
			return r, nil
		}
	}
	return rollout{}, ctx.Err()
}
