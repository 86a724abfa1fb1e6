package tracer

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/volume"
)

// A Tube is a trace from the start on. It is only the start if nothing like a tube leads from there.
type Tube struct {
	Axis    []volume.Point
	RadiiMM []float64 // about a quarter too small, since a thinner seed takes more steps and so gains more
	// LeavesImage says that it ends at a face of the image.
	LeavesImage bool
}

// Trace follows the tube through a voxel of a case whose image is in 0..1. It runs farther ahead than behind.
func Trace(ctx context.Context, c *volume.Case, from volume.Voxel) (ahead, behind Tube, err error) {
	im := &image{Case: c, spacing: c.Affine.SpacingMM()}
	im.voxelMM = slices.Min(im.spacing[:])
	start := r3.Vec{X: float64(from[0]) * im.spacing[0], Y: float64(from[1]) * im.spacing[1], Z: float64(from[2]) * im.spacing[2]}
	seeds := im.seeds(start)
	ends := make([]*step, 2*len(seeds))
	parallel.Ranges(len(ends), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			s := seeds[i/2]
			s.heading = r3.Scale(float64(1-i%2*2), s.heading)
			ends[i] = im.follow(ctx, s)
		}
	})
	nowhere := &step{cylinder: cylinder{centre: start, radius: im.voxelMM}}
	best := [2]*step{nowhere, nowhere}
	for i, end := range ends {
		if end.gain > best[0].gain {
			best = [2]*step{end, ends[i^1]}
		}
	}
	return im.tube(from, best[0]), im.tube(from, best[1]), ctx.Err()
}

func (im *image) tube(from volume.Voxel, end *step) Tube {
	t := Tube{LeavesImage: !im.contains(r3.Add(end.centre, r3.Scale(end.radius, end.heading)))}
	for s := end; s != nil; s = s.before {
		t.Axis, t.RadiiMM = append(t.Axis, im.point(s.centre)), append(t.RadiiMM, s.radius)
	}
	slices.Reverse(t.Axis)
	slices.Reverse(t.RadiiMM)
	t.Axis[0] = from.Point()
	return t
}
