package route

import (
	"context"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/imaging/unitscale"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
)

// Walks returns a walker's attempts from the start, and those from the end. Each has been compared with the other end's.
func (t *Tube) Walks(ctx context.Context, w *walker.Walker, device graph.Device) (walks [2][]*Candidate, err error) {
	attempts, err := w.Attempts(ctx, device, t.Start, t.End)
	if err != nil {
		return walks, err
	}
	all := make([]*Candidate, len(attempts))
	parallel.Ranges(len(all), func(lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			k := &Candidate{Walked: true, Steps: attempts[i].Steps, Stop: attempts[i].Stop, Backward: i >= len(all)/2, SphereVox: w.Geometry().PathRadiusVox}
			all[i] = k.Examine(t.Case, t.Lumen)
		}
	})
	if err := ctx.Err(); err != nil {
		return walks, err
	}
	walks = [2][]*Candidate{all[:len(all)/2], all[len(all)/2:]}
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
func (k *Candidate) compare(others []*Candidate) {
	var lines []curve.Curve
	for _, other := range others {
		lines = append(lines, other.Line)
	}
	k.Partings = k.Lumen.Partings(k.Line, lines)
}

// BestOf returns the best of the walks from each end.
func (t *Tube) BestOf(walks [2][]*Candidate) [2]*Candidate {
	return [2]*Candidate{best(walks[0]...).straightened(t), best(walks[1]...).straightened(t)}
}

// Explore returns the best of a walker's attempts from a voxel, with no goal. The case needs no mask.
func Explore(ctx context.Context, c *volume.Case, w *walker.Walker, device graph.Device, from volume.Voxel) (*Candidate, error) {
	if err := checkRoom(c); err != nil {
		return nil, err
	}
	attempts, err := w.Attempts(ctx, device, from)
	if err != nil {
		return nil, err
	}
	a := w.Farthest(attempts)
	k := &Candidate{Walked: true, Steps: a.Steps, Stop: a.Stop, Open: true, SphereVox: w.Geometry().PathRadiusVox}
	if c.Seg == nil {
		return k.Examine(c, lumen.Along(unitscale.Of(c), k.Steps)), nil
	}
	t, err := NewTube(ctx, c)
	if err != nil {
		return nil, err
	}
	return k.Examine(c, t.Lumen), nil
}
