package benchmark

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// Env returns environment steps per second under the reference rules, with random actions, resets included and
// the float32 observation written, on a cubic case of the given size.
func Env(ctx context.Context, size, lanes int, minTime time.Duration, device graph.Device) (float64, error) {
	const (
		voxelBytes       = 4*floatBytes + 3 // the case's volumes and masks
		observationBytes = floatBytes * env.Channels * 32 * 32 * 32
		maxMaskBytes     = 3 << 20
	)
	voxels := size * size * size
	if err := memory.CheckFits(voxels*voxelBytes + lanes*(observationBytes+min(voxels/4, maxMaskBytes))); err != nil {
		return 0, fmt.Errorf("--size %d with --batch %d: %w", size, lanes, err)
	}
	e, err := env.New([]*volume.Case{ball(size)}, env.Reference(), env.Options{Lanes: lanes, Device: device})
	if err != nil {
		return 0, err
	}
	defer e.Close()

	s := expr.In(G.NewGraph())
	batch, err := e.Nodes(s.Graph)
	if err != nil {
		return 0, err
	}
	clock := s.State("action clock", new(G.I64))
	step, err := batch.Step(s.Of(ops.Uniform(ops.Stream{ID: 1}, clock.Node, lanes, 3)).Node)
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
	seconds, err := secondsPerRun(ctx, minTime, device, outputs)
	return float64(lanes) / seconds, err
}

// ball returns the case that the JAX peer uses: a ball of lumen with random texture, and both ends and 256
// peaks near its centre.
func ball(size int) *volume.Case {
	shape, mid, random := volume.Shape{size, size, size}, size/2, rand.New(rand.NewPCG(0, 1))
	c := &volume.Case{
		Name: "ball", Shape: shape, Affine: volume.Identity(), Seg: make([]bool, shape.Len()),
		Start: volume.Voxel{mid - 8, mid - 8, mid - 8}, End: volume.Voxel{mid + 8, mid + 8, mid + 8},
	}
	for _, array := range []*[]float32{&c.Image, &c.Wall, &c.GeodesicStart, &c.GeodesicEnd} {
		*array = make([]float32, shape.Len())
	}
	distance := func(a, b volume.Voxel) float32 {
		z, y, x := a[0]-b[0], a[1]-b[1], a[2]-b[2]
		return float32(math.Sqrt(float64(z*z + y*y + x*x)))
	}
	for i := range c.Seg {
		v := shape.Voxel(i)
		c.Image[i], c.Wall[i] = random.Float32(), 0.03*random.Float32()
		c.Seg[i] = distance(v, volume.Voxel{mid, mid, mid}) < 0.42*float32(size) || v == c.Start || v == c.End
		c.GeodesicStart[i], c.GeodesicEnd[i] = float32(math.Inf(-1)), float32(math.Inf(-1))
		if c.Seg[i] {
			c.GeodesicStart[i], c.GeodesicEnd[i] = distance(v, c.Start), distance(v, c.End)
		}
	}
	for range 256 {
		c.Peaks = append(c.Peaks, volume.Voxel{mid - 12 + random.IntN(24), mid - 12 + random.IntN(24), mid - 12 + random.IntN(24)})
	}
	return c
}
