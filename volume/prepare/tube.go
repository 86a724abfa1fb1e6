package prepare

import (
	"context"
	"slices"

	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/volume"
)

// A tube is one connected piece of a mask, on the mask's own grid, with the way through it.
type tube struct {
	structure
	routes   mask.Routes    // from anywhere to the tip at one end
	axis     []volume.World // from the start to the end
	radiusMM float64
	lengthMM float64 // of the geodesic from tip to tip
	// thinnestMM is the least radius along the axis, and closestMM the narrowest gap between two loops.
	thinnestMM, closestMM float64
}

// A station is a point of a route.
type station struct {
	at      volume.World
	depthMM float64
}

// traceTube finds the axis between two ends, which must be inside the piece or nil.
func traceTube(ctx context.Context, piece structure, depthMM []float32, start, end *volume.World) (*tube, error) {
	t, affine := &tube{structure: piece}, piece.affine
	first, last, err := t.tips(ctx, depthMM, start, end)
	if err != nil {
		return nil, err
	}

	var geodesicMM []float32
	parallel.Do(
		func() { geodesicMM = t.Geodesic(first, affine.SpacingMM()) },
		func() { t.routes = t.Routes(last, depthMM, affine.SpacingMM()) },
	)
	var route []station
	var depths []float64
	for at := range t.routes.From(first) {
		route, depths = append(route, station{t.world(at), float64(depthMM[at])}), append(depths, float64(depthMM[at]))
	}
	t.radiusMM, t.lengthMM = quantile(depths, 0.5), float64(geodesicMM[last])
	t.thinnestMM, t.closestMM = t.thinnest(route), t.closest(geodesicMM)

	for _, given := range []*volume.World{start, end} {
		if given == nil {
			route = t.centreEnd(route, depthMM)
		} else {
			route = slices.Insert(route, 0, station{at: *given})
		}
		slices.Reverse(route)
	}
	if start == nil && end == nil && route[0].at[2] < route[len(route)-1].at[2] {
		slices.Reverse(route)
	}
	for _, s := range route {
		t.axis = append(t.axis, s.at)
	}
	return t, nil
}

// tips returns the voxels of the given ends, and in place of those missing, the farthest that the tube offers.
func (t *tube) tips(ctx context.Context, depthMM []float32, start, end *volume.World) (first, last int, err error) {
	spacing := t.affine.SpacingMM()
	switch {
	case start != nil && end != nil:
		return t.index(*start), t.index(*end), nil
	case start != nil:
		return t.index(*start), mask.Greatest(t.Geodesic(t.index(*start), spacing)), nil
	case end != nil:
		return mask.Greatest(t.Geodesic(t.index(*end), spacing)), t.index(*end), nil
	}
	return t.Extremities(ctx, mask.Greatest(depthMM), spacing)
}

// inBox converts a position on the mask's grid to one in its box.
func (t *tube) inBox(p volume.Point) volume.Point {
	origin := t.Origin.Point()
	return volume.Point{p[0] - origin[0], p[1] - origin[1], p[2] - origin[2]}
}
