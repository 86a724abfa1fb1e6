package route

import (
	"context"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/unitscale"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/volume"
)

// A Tube is a valid case with what its mask alone tells.
type Tube struct {
	*volume.Case
	// minimal is the centred minimal path through the mask. If it leaves out more than side branches, the mask is fused.
	minimal *Candidate
	Lumen   *lumen.Lumen // which knows whether it is
	image   []float32    // in 0..1
	via     *vias        // or nil
}

// NewTube measures the mask of a case, and finds the minimal path through it.
func NewTube(ctx context.Context, c *volume.Case) (*Tube, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := checkRoom(c); err != nil {
		return nil, err
	}
	scaled := unitscale.Of(c)
	t := &Tube{Case: c, Lumen: lumen.New(scaled), image: scaled.Image}
	if t.minimal = t.along(t.Lumen.Route(t.searchEnds())); t.minimal.leftOut() > 0 {
		t.Lumen = t.Lumen.AsFused()
	}
	return t, ctx.Err()
}

// searchEnds returns the ends in an order that does not depend on which is the start, so that a path does not either.
// Via points have their own order.
func (t *Tube) searchEnds() (from, to volume.Voxel) {
	if t.searchesBackward() {
		return t.End, t.Start
	}
	return t.Start, t.End
}

func (t *Tube) searchesBackward() bool {
	return t.via == nil && t.Shape.Index(t.End) < t.Shape.Index(t.Start)
}

// along returns the candidate of a route between the searchEnds.
func (t *Tube) along(route curve.Curve) *Candidate {
	k := &Candidate{Backward: t.searchesBackward(), Stop: env.Goal, SphereVox: env.Default().PathRadiusVox}
	for _, at := range route {
		k.Steps = append(k.Steps, t.Lumen.Point(at).Voxel().Point())
	}
	return k.Examine(t.Case, t.Lumen)
}

// Geodesic returns the minimal path. The wall map marks gas and folds too, so it has a say only in a fused mask, and only if
// going round its walls explains more of that.
func (t *Tube) Geodesic(ctx context.Context) (*Candidate, error) {
	if !t.Lumen.Fused {
		return t.plain(), nil
	}
	walled, err := t.betweenWalls(ctx)
	if err != nil {
		return nil, err
	}
	if walled.explainsMoreThan(t.plain()) {
		return walled, nil
	}
	return t.plain(), nil
}

// plain returns the minimal path by the mask alone, through any via points.
func (t *Tube) plain() *Candidate {
	if t.via != nil {
		return t.via.plain
	}
	return t.minimal
}

func (t *Tube) betweenWalls(ctx context.Context) (*Candidate, error) {
	if t.via != nil {
		legs, err := t.Lumen.Legs(ctx, t.via.stops, t.via.radius, true)
		if err != nil {
			return nil, err
		}
		return t.alongLegs(t.Lumen, legs), nil
	}
	from, to := t.searchEnds()
	route, err := t.Lumen.RouteBetweenWalls(ctx, from, to)
	if err != nil {
		return nil, err
	}
	return t.along(route), nil
}
