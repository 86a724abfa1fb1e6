package prepare

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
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
	outward, reach := r3.Unit(outward), 1.3*radius
	if flat, isFlat := t.fromMiddle(route, depthMM); isFlat {
		route, radius, reach = flat, flat[1].depthMM, flatRadii*t.radiusMM
		outward = r3.Unit(r3.Sub(curve.Vec(route[0].at), curve.Vec(route[1].at)))
	}

	// The axis stops a radius short of the face, so walk on from it, keeping to the middle of the cross-section.
	const stepsPerRadius = 8
	end := route[0]
	for range 2 * stepsPerRadius {
		at := t.sectionCentre(r3.Add(curve.Vec(end.at), r3.Scale(radius/stepsPerRadius, outward)), outward, reach)
		depth := t.depthAt(at, depthMM)
		if depth < endDepth*radius {
			break
		}
		end = station{at, depth}
	}
	return slices.Insert(route, 0, end)
}

// flatRadii is the greatest half-width of a flat tube whose ends are centred.
const flatRadii = 4

// fromMiddle reports whether a route begins near the edge of a flat tube, across which the depth rises too gently for reachAxis.
// If so, it returns the route with its start replaced by two stations in the middle.
func (t *tube) fromMiddle(route []station, depthMM []float32) ([]station, bool) {
	radius := t.radiusMM
	near, far := len(stretch(route, 3*radius)), len(stretch(route, 5*radius))
	if near >= far || far > len(route)/2 {
		return nil, false
	}
	middle := []station{route[0], route[near]}
	along := r3.Sub(curve.Vec(route[far].at), curve.Vec(route[near].at))
	for range 6 { // better centres give a better direction
		for i, s := range middle {
			at := t.sectionCentre(curve.Vec(s.at), r3.Unit(along), flatRadii*radius)
			middle[i] = station{at, t.depthAt(at, depthMM)}
		}
		along = r3.Sub(curve.Vec(t.sectionCentre(curve.Vec(route[far].at), r3.Unit(along), flatRadii*radius)), curve.Vec(middle[1].at))
	}
	// Between two loops the depth is less than in either, and among many a wider disc has another centre.
	wider := t.sectionCentre(curve.Vec(middle[0].at), r3.Unit(along), 1.5*flatRadii*radius)
	halfway := curve.World(curve.Between(curve.Vec(middle[0].at), curve.Vec(middle[1].at), 0.5))
	isOneLumen := middle[0].depthMM > radius/4 && min(t.depthAt(halfway, depthMM), middle[1].depthMM) >= onAxis*route[near].depthMM &&
		distance(wider, middle[0].at) < radius/2
	aside := r3.Norm(r3.Cross(r3.Sub(curve.Vec(middle[0].at), curve.Vec(route[0].at)), r3.Unit(along)))
	return append(middle, route[far:]...), isOneLumen && aside > max(radius/2, t.voxelMM())
}

func (t *tube) depthAt(at volume.World, depthMM []float32) float64 {
	return filter.Interpolate(depthMM, t.Shape, t.inBox(t.affine.ToVoxel(at)))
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
