package env

import (
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/volume"
)

// startEvery is the number of centreline points from one start to the next.
const startEvery = 3

// followCenterline gives each voxel of the tube the arc length of the nearest point of the centreline. The tube
// is the case's true lumen if it has one, so that a move into a wall that the mask includes is a failure.
func (k *tube) followCenterline() error {
	var arcs []float64
	for i, p := range k.Centerline {
		if !k.Shape.Contains(p.Voxel()) {
			return fmt.Errorf("case %s: centerline row %d, %v, is outside the volume", k.Name, i, p)
		}
	}
	k.line, arcs = evenLine(k.Centerline, k.Start.Point(), k.End.Point())
	nearest := k.nearestPoints()
	if !slices.ContainsFunc(nearest, func(n int32) bool { return n >= 0 }) {
		return fmt.Errorf("case %s: its centerline lies outside its mask; the rows must be (z,y,x) voxels", k.Name)
	}
	for _, end := range []volume.Voxel{k.Start, k.End} {
		nearest[k.Shape.Index(end)] = int32(k.nearestPoint(end))
	}

	outside := []float32{float32(math.Inf(-1))}
	k.fromStart, k.fromEnd = slices.Repeat(outside, len(nearest)), slices.Repeat(outside, len(nearest))
	for i, n := range nearest {
		if n >= 0 {
			k.fromStart[i], k.fromEnd[i] = float32(k.spacingMM*arcs[n]), float32(k.spacingMM*(arcs[len(arcs)-1]-arcs[n]))
		}
	}
	return nil
}

// evenLine returns a curve with points at most a voxel apart, and their arc lengths. It runs from start towards end,
// by the rule of volume.ReadCase: either may lie part of the way along.
func evenLine(points []volume.Point, start, end volume.Point) (line []volume.Point, arcsVox []float64) {
	misfit := func(first, last volume.Point) float64 { return math.Hypot(distance(first, start), distance(last, end)) }
	first, last := points[0], points[len(points)-1]
	if points = slices.Clone(points); misfit(last, first) < misfit(first, last) {
		slices.Reverse(points)
	}
	line, arcsVox = []volume.Point{points[0]}, []float64{0}
	for i, to := range points[1:] {
		from, arc := points[i], arcsVox[len(arcsVox)-1]
		length := distance(from, to)
		parts := math.Ceil(length - 1e-6)
		for part := 1.0; part <= parts; part++ {
			line, arcsVox = append(line, moved(from, moved(to, from, -1), part/parts)), append(arcsVox, arc+length*part/parts)
		}
	}
	return line, arcsVox
}

// nearestPoints returns the index of the nearest point of the line for each voxel of the tube, and -1 elsewhere.
// Each voxel offers its point to those that share a face with it, so the cost follows the tube and not the volume.
func (k *tube) nearestPoints() []int32 {
	nearest := slices.Repeat([]int32{-1}, k.Shape.Len())
	var queue []volume.Voxel
	offer := func(v volume.Voxel, n int) {
		i := k.Shape.Index(v)
		if !k.Shape.Contains(v) || !k.Seg[i] || k.Lumen != nil && !k.Lumen[i] || int(nearest[i]) == n {
			return
		}
		to := func(n int) float64 { return distance(k.line[n], v.Point()) }
		for _, way := range []int{-1, 1} {
			for n+way >= 0 && n+way < len(k.line) && to(n+way) < to(n) {
				n += way
			}
		}
		if nearest[i] < 0 || to(n) < to(int(nearest[i])) {
			nearest[i], queue = int32(n), append(queue, v)
		}
	}
	for n, p := range k.line {
		offer(p.Voxel(), n)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for face := range 6 {
			next := queue[0]
			next[face/2] += 2*(face%2) - 1
			offer(next, int(nearest[k.Shape.Index(queue[0])]))
		}
	}
	return nearest
}

func (k *tube) nearestPoint(v volume.Voxel) (nearest int) {
	least := math.Inf(1)
	for n, p := range k.line {
		if d := distance(p, v.Point()); d < least {
			nearest, least = n, d
		}
	}
	return nearest
}

func (k *tube) alongCenterline() (voxels []volume.Voxel) {
	for n := 0; n < len(k.line); n += startEvery {
		voxels = append(voxels, k.line[n].Voxel())
	}
	return voxels
}

func (k *tube) centerlineTail(s Start, length int) []volume.Voxel {
	tail, n, back := make([]volume.Voxel, length), k.nearestPoint(s.Voxel), -1
	if s.Reversed {
		back = 1
	}
	for i := range tail {
		tail[i] = k.line[min(max(n+back*(i+1), 0), len(k.line)-1)].Voxel()
	}
	return tail
}
