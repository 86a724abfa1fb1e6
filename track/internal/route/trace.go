package route

import (
	"cmp"
	"context"
	"fmt"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/unitscale"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/track/internal/tracer"
	"github.com/clew/clew/volume"
)

// leastStepsBehind is a few radii, by which a start may miss the tube's end.
const leastStepsBehind = 6

// Trace returns the tube that the image of a case with no mask shows from a voxel on. What leads the other way is its stretch.
func Trace(ctx context.Context, c *volume.Case, from volume.Voxel) (*Candidate, error) {
	if err := cmp.Or(c.ValidateScan(), checkRoom(c)); err != nil {
		return nil, err
	}
	if !c.Shape.Contains(from) {
		return nil, fmt.Errorf("the start %v is outside case %s, of shape %v", from, c.Name, c.Shape)
	}
	scaled := unitscale.Of(c)
	tube, behind, err := tracer.Trace(ctx, scaled, from)
	if err != nil {
		return nil, err
	}
	k := &Candidate{Steps: tube.Axis, Stop: env.DeadEnd, Open: true}
	if tube.LeavesImage {
		k.Stop = env.LeftVolume
	}
	k.Examine(c, lumen.Around(scaled, tube.Axis, tube.RadiiMM))
	k.Crossings = nil // the wall map was not chosen for this tube
	if len(behind.Axis) > leastStepsBehind {
		k.Stretches = []curve.Curve{k.Lumen.Curve(behind.Axis...)}
	}
	return k, nil
}
