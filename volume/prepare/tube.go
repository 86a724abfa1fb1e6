package prepare

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/volume"
)

const (
	// onAxis is the share of the depth just ahead that a route from a tip must reach to count as on the axis.
	onAxis = 0.85
	// steepSlope is the least rise in depth, for each unit of length, of a climb toward the axis. A tube tapers more gently.
	steepSlope = 0.25
	// endDepth is how deep an automatic end stays, as a share of the tube's radius there.
	endDepth = 0.6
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

// centreEnd replaces the start of a route, which is at a tip of the mask and so usually on the rim of its end
// face, by a point on the axis a little way in from that face.
func (t *tube) centreEnd(route []station, depthMM []float32) []station {
	route = route[t.reachAxis(route):]
	radius := route[0].depthMM
	inner := stretch(route, 2*radius)
	outward := r3.Sub(curve.Vec(route[0].at), curve.Vec(inner[len(inner)-1].at))
	if r3.Norm(outward) == 0 {
		return route
	}
	outward = r3.Unit(outward)

	// The axis stops a radius short of the face, so walk on from it, keeping to the middle of the cross-section.
	const stepsPerRadius = 8
	end := route[0]
	for range 2 * stepsPerRadius {
		at := t.sectionCentre(r3.Add(curve.Vec(end.at), r3.Scale(radius/stepsPerRadius, outward)), outward, 1.3*radius)
		depth := filter.Interpolate(depthMM, t.Shape, t.inBox(t.affine.ToVoxel(at)))
		if depth < endDepth*radius {
			break
		}
		end = station{at, depth}
	}
	return slices.Insert(route, 0, end)
}

// reachAxis returns the first station at which a route from a tip has stopped climbing steeply, as it does from the rim of an end
// face and not along a taper. Within three radii of the tip it also passes over thin stations that end in such a climb, since
// those belong to a spike on the mask and not to a thin tube.
func (t *tube) reachAxis(route []station) int {
	nearTip := len(stretch(route, 3*t.radiusMM))
	first := -1
	for i, s := range route[:(len(route)+1)/2] {
		if first >= 0 && i >= nearTip {
			break
		}
		if slices.ContainsFunc(stretch(route[i:], 2*s.depthMM+2*t.voxelMM()), func(ahead station) bool {
			return s.depthMM < onAxis*ahead.depthMM && ahead.depthMM-s.depthMM > steepSlope*distance(s.at, ahead.at)
		}) {
			continue
		}
		if first < 0 {
			first = i
		}
		if s.depthMM < t.radiusMM/2 {
			continue
		}
		if slices.ContainsFunc(route[first:i], func(thin station) bool {
			return thin.depthMM < s.depthMM/2 && s.depthMM-thin.depthMM > steepSlope*distance(s.at, thin.at)
		}) {
			return i
		}
		break
	}
	return max(first, 0)
}

// stretch returns the stations in the first lengthMM of a route.
func stretch(route []station, lengthMM float64) []station {
	n := 1
	for ; n < len(route); n++ {
		if lengthMM -= distance(route[n-1].at, route[n].at); lengthMM < 0 {
			break
		}
	}
	return route[:n]
}

// sectionCentre returns the centroid of the mask on the disc of the given centre, normal and radius.
func (t *tube) sectionCentre(centre, normal r3.Vec, radiusMM float64) volume.World {
	u, v := curve.Across(normal)
	const n = 12 // samples along a radius
	sum, count := centre, 1.0
	for i := -n; i <= n; i++ {
		for j := -n; j <= n; j++ {
			p := r3.Add(centre, r3.Scale(radiusMM/n, r3.Add(r3.Scale(float64(i), u), r3.Scale(float64(j), v))))
			if i*i+j*j <= n*n && t.Has(t.affine.ToVoxel(volume.World{p.X, p.Y, p.Z}).Voxel()) {
				sum, count = r3.Add(sum, p), count+1
			}
		}
	}
	return volume.World{sum.X / count, sum.Y / count, sum.Z / count}
}
