package lumen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// NearestVoxel returns the voxel of the mask that is nearest to p, and its distance. That is +Inf if none is within reach.
func (l *Lumen) NearestVoxel(p r3.Vec, reach float64) (nearest volume.Voxel, least float64) {
	least = math.Inf(1)
	l.within(p, reach, func(i int, distance float64) {
		if distance < least {
			nearest, least = l.Voxel(i), distance
		}
	})
	return nearest, least
}

// Inward returns a voxel nearer to the middle of a tube of the given radius, by as much as this one lacks of that depth.
func (l *Lumen) Inward(v volume.Voxel, radius float64) volume.Voxel {
	from := l.Index(v)
	best, most := from, float64(l.depth[from])
	l.within(l.at(from), radius-most, func(i int, distance float64) {
		const perStep = 0.3 // so that it does not wander along the tube
		if worth := float64(l.depth[i]) - perStep*distance; worth > most {
			best, most = i, worth
		}
	})
	return l.Voxel(best)
}

// within visits the voxels of the mask that are within a distance of p.
func (l *Lumen) within(p r3.Vec, reach float64, visit func(i int, distance float64)) {
	var lo, hi volume.Voxel
	for axis, x := range l.Point(p) {
		first, last := float64(l.Origin[axis]), float64(l.Origin[axis]+l.Shape[axis]-1)
		lo[axis], hi[axis] = int(min(max(x-reach, first), last)), int(min(max(x+reach+1, first), last))
	}
	for z := lo[0]; z <= hi[0]; z++ {
		for y := lo[1]; y <= hi[1]; y++ {
			for x := lo[2]; x <= hi[2]; x++ {
				at := r3.Vec{X: float64(z) * l.spacing[0], Y: float64(y) * l.spacing[1], Z: float64(x) * l.spacing[2]}
				if i, distance := l.Index(volume.Voxel{z, y, x}), curve.Distance(p, at); l.Inside[i] && distance <= reach {
					visit(i, distance)
				}
			}
		}
	}
}

// Legs returns the minimal path from each stop to the next, in a tube of about the given radius. Each keeps off the other stops and
// the legs before it, where it can. That is what takes the long way round a ring.
func (l *Lumen) Legs(ctx context.Context, stops []volume.Voxel, radius float64, betweenWalls bool) (legs []curve.Curve, err error) {
	const retracing = 1e4 // times the cost
	numbers, girth := l.Numbering(), 1.6
	if l.Fused {
		girth = 1.1
	}
	costs := make([]float64, numbers.Len)
	for i, set := range l.Inside {
		if set {
			costs[numbers.Of(i)] = math.Pow(float64(l.depth[i]), -4)
		}
	}
	if betweenWalls {
		costs = l.costsBetweenWalls(numbers)
	}
	taken := slices.Repeat([]float64{math.Inf(1)}, numbers.Len) // the distance to a stop or a leg, if it is in their part of the tube
	take := func(p r3.Vec, reach float64) {
		l.within(p, reach, func(i int, distance float64) { taken[numbers.Of(i)] = min(taken[numbers.Of(i)], distance) })
	}
	for _, stop := range stops {
		depth := float64(l.depth[l.Index(stop)])
		take(l.at(l.Index(stop)), girth*max(radius, depth)+max(radius-depth, 0))
	}
	for k := range len(stops) - 1 {
		ends := l.Curve(stops[k].Point(), stops[k+1].Point())
		leg, err := l.cheapest(ctx, numbers, func(i, number int) float64 {
			if apart := taken[number]; !math.IsInf(apart, 1) {
				if _, own := ends.Nearest(l.at(i)); apart < own-1e-6 {
					return retracing * costs[number]
				}
			}
			return costs[number]
		}, stops[k], stops[k+1])
		if err != nil {
			return nil, err
		}
		radii, _ := l.radii(leg)
		for i, p := range leg {
			take(p, girth*radii[i])
		}
		legs = append(legs, leg)
	}
	return legs, nil
}

// Joined centres each leg, and returns them as one line with the corners between them rounded.
func (l *Lumen) Joined(legs []curve.Curve) (line, cuts curve.Curve) {
	for _, leg := range legs {
		centred, places := l.Centre(leg)
		line, cuts = append(line, centred...), append(cuts, places...)
	}
	return l.resample(l.smooth(l.resample(l.smooth(l.resample(line))))), cuts
}

// Through bends a line that passes near some points, in their order, until they are among its own. It returns their numbers.
func (l *Lumen) Through(line, via curve.Curve) (bent curve.Curve, numbers []int) {
	const gentleness = 4 // a bend is this many times as long each way as it is high, and a radius more
	last, radius := len(line)-1, l.Radius(line)
	stops, at := slices.Concat(line[:1], via, line[last:]), slices.Concat([]int{0}, inOrder(line, via), []int{last})
	bent = curve.Curve{line[0]}
	for k := range len(stops) - 1 {
		pull := func(stop, i int) r3.Vec {
			offset := r3.Sub(stops[stop], line[at[stop]])
			reach := min(gentleness*r3.Norm(offset)+radius, float64(at[k+1]-at[k]))
			return r3.Scale((1+math.Cos(math.Pi*min(math.Abs(float64(i-at[stop]))/reach, 1)))/2, offset)
		}
		piece := curve.Curve{stops[k]}
		for i := at[k] + 1; i < at[k+1]; i++ {
			piece = append(piece, r3.Add(line[i], r3.Add(pull(k, i), pull(k+1, i))))
		}
		bent = append(bent, append(piece, stops[k+1]).Resampled(1)[1:]...)
		numbers = append(numbers, len(bent)-1)
	}
	return bent, numbers[:len(via)]
}

// inOrder returns a point of the line for each of some others, never going back, with the least sum of distances.
func inOrder(line, others curve.Curve) []int {
	sums, choices := make([]float64, len(line)), make([][]int32, len(others))
	for k, p := range others {
		choices[k] = make([]int32, len(line))
		for i := range line {
			if sums[i], choices[k][i] = sums[i]+curve.Distance(p, line[i]), int32(i); i > 0 && sums[i-1] <= sums[i] {
				sums[i], choices[k][i] = sums[i-1], choices[k][i-1]
			}
		}
	}
	points, i := make([]int, len(others)), len(line)-1
	for k := range slices.Backward(others) {
		i = int(choices[k][i])
		points[k] = i
	}
	return points
}

// TurnsBack reports whether a line leaves a point by the way that it came.
func (l *Lumen) TurnsBack(line curve.Curve, i int, radius float64) bool {
	reach := min(int(3*radius)+1, i, len(line)-1-i)
	return float64(reach) > radius && curve.Distance(line[i-reach], line[i+reach]) < sameRadii*radius
}
