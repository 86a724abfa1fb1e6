package walker

import (
	"context"
	"errors"
	"fmt"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/track/internal/lanes"
	"github.com/clew/clew/volume"
)

// An Attempt is one walk, one way from its start.
type Attempt struct {
	Steps []volume.Point // the start, and the voxel after each move
	Stop  env.Cause
}

const (
	// Burst is the number of steps between two fetches. Half as many are wasted after the last lane has ended.
	Burst = 16
	// poolPoints holds 24 attempts of 10,000 steps. Longer ones are walked again, in parts.
	poolPoints = 1 << 18
)

// Attempts returns all the attempts from the first start, and then those from the next. A nil device means the CPU.
func (w *Walker) Attempts(ctx context.Context, device graph.Device, starts ...volume.Voxel) (_ []Attempt, err error) {
	if device == nil {
		device = graph.NewCPU(0)
		defer func() { err = errors.Join(err, device.Close()) }()
	}
	sizes := engine.Sizes{Chunk: len(starts), Lanes: len(starts) * w.attempts, Pool: poolPoints, Burst: Burst}
	worker, err := engine.NewWorker(device, w, lanes.OneWay(w.c.Shape), lanes.Regions{}, sizes, w.seed)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, worker.Close()) }()

	var chunk engine.Chunk
	for i, v := range starts {
		if !w.c.Shape.Contains(v) || w.c.Seg != nil && !w.c.Seg[w.c.Shape.Index(v)] {
			return nil, fmt.Errorf("case %s: the start %v is outside the tube", w.c.Name, v)
		}
		chunk.Starts, chunk.Indices = append(chunk.Starts, [3]float32{float32(v[0]), float32(v[1]), float32(v[2])}), append(chunk.Indices, int64(i))
	}
	chunk.Keys = chunk.Indices
	if err := worker.Track(ctx, &chunk); err != nil {
		return nil, err
	}
	attempts := make([]Attempt, len(chunk.Stops))
	for i := range attempts {
		attempts[i].Stop = chunk.Stops[i][1]
		for _, p := range chunk.Points[chunk.Offsets[i]:chunk.Offsets[i+1]] {
			attempts[i].Steps = append(attempts[i].Steps, volume.Point{float64(p[2]), float64(p[1]), float64(p[0])})
		}
	}
	return attempts, nil
}
