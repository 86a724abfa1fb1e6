package track

import (
	"context"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/volume"
)

// A tube is a valid case with what its mask alone tells.
type tube struct {
	*volume.Case
	// minimal is the centred minimal path through the mask. If it leaves out more than side branches, the mask is fused.
	minimal *candidate
	lumen   *lumen.Lumen // which knows whether it is
}

func newTube(ctx context.Context, c *volume.Case) (*tube, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := checkRoom(c); err != nil {
		return nil, err
	}
	t := &tube{Case: c, lumen: lumen.New(onUnitScale(c))}
	if t.minimal = t.along(t.lumen.Route(t.searchEnds())); t.minimal.leftOut() > 0 {
		t.lumen = t.lumen.AsFused()
	}
	return t, ctx.Err()
}

// onUnitScale returns a case from another program with its image and wall map in 0..1, as a policy would take it.
func onUnitScale(c *volume.Case) *volume.Case {
	trained := agent.Policy{Geometry: env.Default().Geometry, Preparation: volume.Preparation{Window: [2]float64{-150, 250}}}
	return trained.Rescaled(c)
}

// searchEnds returns the ends in an order that does not depend on which is the start, so that a path does not either.
func (t *tube) searchEnds() (from, to volume.Voxel) {
	if t.searchesBackward() {
		return t.End, t.Start
	}
	return t.Start, t.End
}

func (t *tube) searchesBackward() bool { return t.Shape.Index(t.End) < t.Shape.Index(t.Start) }

// along returns the candidate of a route between the searchEnds.
func (t *tube) along(route curve.Curve) *candidate {
	k := &candidate{method: ByGeodesic, backward: t.searchesBackward(), stop: env.Goal, sphereVox: env.Default().PathRadiusVox}
	for _, at := range route {
		k.steps = append(k.steps, t.lumen.Point(at).Voxel().Point())
	}
	return k.examine(t.Case, t.lumen)
}

// geodesic returns the minimal path. The wall map marks gas and folds too, so it has a say only in a fused mask, and only if
// going round its walls explains more of that.
func (t *tube) geodesic(ctx context.Context) (*candidate, error) {
	if !t.lumen.Fused {
		return t.minimal, nil
	}
	from, to := t.searchEnds()
	route, err := t.lumen.RouteBetweenWalls(ctx, from, to)
	if err != nil {
		return nil, err
	}
	if walled := t.along(route); walled.explainsMoreThan(t.minimal) {
		return walled, nil
	}
	return t.minimal, nil
}
