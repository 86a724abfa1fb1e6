package benchmark

import (
	"context"
	"errors"
	"fmt"
	"time"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

// ObservationBytes is the size of one lane's float32 observation at patch 32³.
const ObservationBytes = floatBytes * channels * 32 * 32 * 32

// Env returns environment steps per second under the reference rules, with random actions, resets included and
// the float32 observation written, on a cubic case of the given size.
func Env(ctx context.Context, size, lanes int, minTime time.Duration, device graph.Device) (float64, error) {
	shape := volume.Shape{size, size, size}
	if err := checkEnvFits(shape, lanes); err != nil {
		return 0, fmt.Errorf("--size %d with --batch %d: %w", size, lanes, err)
	}
	e, err := env.New([]*volume.Case{ball(shape)}, env.Reference(), env.Options{Lanes: lanes, Device: device})
	if err != nil {
		return 0, err
	}
	defer e.Close()
	seconds, err := secondsPerRandomStep(ctx, e, minTime, device)
	return float64(lanes) / seconds, err
}

func checkEnvFits(shape volume.Shape, lanes int) error {
	const (
		voxelBytes   = 4*floatBytes + 3 // the case's volumes and masks
		maxMaskBytes = 3 << 20
	)
	return memory.CheckFits(shape.Len()*voxelBytes + lanes*(ObservationBytes+min(shape.Len()/4, maxMaskBytes)))
}

// secondsPerRandomStep times one step of every lane, with the observation that follows it.
func secondsPerRandomStep(ctx context.Context, e *env.Env, minTime time.Duration, device graph.Device) (float64, error) {
	s := expr.In(G.NewGraph())
	batch, err := e.Nodes(s.Graph)
	if err != nil {
		return 0, err
	}
	clock := s.State("action clock", new(G.I64))
	step, err := batch.Step(s.Of(ops.Uniform(ops.Stream{ID: 1}, clock.Node, e.Lanes(), 3)).Node)
	if err != nil {
		return 0, errors.Join(s.Err(), err)
	}
	glimpse, err := batch.Glimpse()
	s.Check(err)
	observation, tick := s.Of(e.Observe(glimpse, env.Scaling{})), clock.Assign(clock.Add(1))
	if err := s.Err(); err != nil {
		return 0, err
	}
	outputs := append([]*G.Node{step.Reward, step.Terminated, step.Truncated, observation.Node, tick.Node}, step.Writes...)
	return secondsPerRun(ctx, minTime, device, outputs)
}
