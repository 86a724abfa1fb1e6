package track

import (
	"cmp"
	"context"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
)

// walk returns the policy's attempts from the start, and those from the end.
func (t Tracker) walk(ctx context.Context, tube *tube) (walks [2][]*candidate, err error) {
	w, err := walker.Between(t.Policy, tube.Case, t.rollouts())
	if err != nil {
		return walks, err
	}
	return tube.walks(ctx, w, ByPolicy, t.Device)
}

func (t Tracker) rollouts() int { return cmp.Or(t.Rollouts, DefaultRollouts) }

// walks returns a walker's attempts from the start, and those from the end. Each has been compared with the other end's.
func (tube *tube) walks(ctx context.Context, w *walker.Walker, method Method, device graph.Device) (walks [2][]*candidate, err error) {
	attempts, err := w.Attempts(ctx, device, tube.Start, tube.End)
	if err != nil {
		return walks, err
	}
	all := make([]*candidate, len(attempts))
	parallel.Ranges(len(all), func(lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			k := &candidate{method: method, steps: attempts[i].Steps, stop: attempts[i].Stop, backward: i >= len(all)/2, sphereVox: w.Geometry().PathRadiusVox}
			all[i] = k.examine(tube.Case, tube.lumen)
		}
	})
	if err := ctx.Err(); err != nil {
		return walks, err
	}
	walks = [2][]*candidate{all[:len(all)/2], all[len(all)/2:]}
	parallel.Ranges(2, func(lo, hi int) {
		for end := lo; end < hi; end++ {
			for _, k := range walks[end] {
				k.compare(walks[1-end])
			}
		}
	})
	return walks, nil
}

// compare finds where the attempts from the other end differ.
func (k *candidate) compare(others []*candidate) {
	var lines []curve.Curve
	for _, other := range others {
		lines = append(lines, other.line)
	}
	k.partings = k.lumen.Partings(k.line, lines)
}

// explore returns the best of the policy's attempts from a voxel, with no goal.
func (t Tracker) explore(ctx context.Context, c *volume.Case, from volume.Voxel) (*candidate, error) {
	w, err := walker.Exploring(t.Policy, c, t.rollouts())
	if err != nil {
		return nil, err
	}
	if err := checkRoom(c); err != nil {
		return nil, err
	}
	attempts, err := w.Attempts(ctx, t.Device, from)
	if err != nil {
		return nil, err
	}
	a := w.Farthest(attempts)
	k := &candidate{method: ByPolicy, steps: a.Steps, stop: a.Stop, open: true, sphereVox: w.Geometry().PathRadiusVox}
	if c.Seg == nil {
		return k.examine(c, lumen.Along(onUnitScale(c), k.steps)), nil
	}
	tube, err := newTube(ctx, c)
	if err != nil {
		return nil, err
	}
	return k.examine(c, tube.lumen), nil
}
