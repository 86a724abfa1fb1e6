package lumen

import (
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// Route returns the minimal path between two voxels that the mask joins, by the mask alone.
func (l *Lumen) Route(from, to volume.Voxel) (line curve.Curve) {
	for i := range l.Routes(l.Index(to), l.depth, l.spacing).From(l.Index(from)) {
		line = append(line, l.at(i))
	}
	return line
}

// Between walls a voxel costs exp(wallGain·wall) / (depth^depthPower · clearance^clearancePower). Depth keeps the way
// central. The wall's own factor makes crossing one dearer than going round a whole loop. Clearance is the distance to the
// mask's boundary or a wall: it finds the middle where loops are fused, and closes small gaps in a wall.
const (
	wallGain       = 20
	depthPower     = 8
	clearancePower = 4

	// A voxel's clearance is at most onWallVox where the wall map reaches wallLevel, and clearVox more where that is 0.
	// The ramp between them keeps noise from acting as a wall.
	onWallVox = 0.3
	clearVox  = 4
)

func (l *Lumen) costsBetweenWalls(numbers mask.Numbering) []float64 {
	wall := func(i int) float64 { return float64(min(max(l.c.Wall[l.c.Shape.Index(l.Voxel(i))], 0), 1)) }
	clearance := l.Clearance(func(i int) float64 { return onWallVox + clearVox*max(1-wall(i)/wallLevel, 0) }, l.spacing)
	costs := make([]float64, numbers.Len)
	for i, set := range l.Inside {
		if set {
			costs[numbers.Of(i)] = math.Exp(wallGain*wall(i)) * math.Pow(float64(l.depth[i]), -depthPower) * math.Pow(float64(clearance[i]), -clearancePower)
		}
	}
	return costs
}

// RouteBetweenWalls is [Lumen.Route] that also keeps off what the wall map marks.
func (l *Lumen) RouteBetweenWalls(ctx context.Context, from, to volume.Voxel) (curve.Curve, error) {
	numbers := l.Numbering()
	costs := l.costsBetweenWalls(numbers)
	return l.cheapest(ctx, numbers, func(_, number int) float64 { return costs[number] }, from, to)
}

// cheapest is Dijkstra's search over the 26 neighbours of each voxel. The cost of one goes by its index in the box, or its number.
func (l *Lumen) cheapest(ctx context.Context, numbers mask.Numbering, cost func(i, number int) float64, from, to volume.Voxel) (curve.Curve, error) {
	steps, total := l.Neighbours(l.spacing), slices.Repeat([]sum{{high: math.Inf(1)}}, numbers.Len)
	arrivedBy := make([]uint8, len(l.Inside))
	// Searching from the far end leaves the way in the order of travel.
	source, target := l.Index(to), l.Index(from)
	total[numbers.Of(source)] = sum{}
	front := frontier{{at: source}}
	for visits := 0; len(front) > 0 && front[0].at != target; visits++ {
		if visits%(1<<14) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		here := heap.Pop(&front).(reached)
		from := numbers.Of(here.at)
		if total[from].less(here.total) {
			continue
		}
		costHere := cost(here.at, from)
		for k, s := range steps {
			next := here.at + s.Offset
			if !l.Inside[next] {
				continue
			}
			to := numbers.Of(next)
			if !here.total.less(total[to]) {
				continue
			}
			if through := here.total.plus(s.Distance * (costHere + cost(next, to)) / 2); through.less(total[to]) {
				total[to], arrivedBy[next] = through, uint8(k)
				heap.Push(&front, reached{through, next})
			}
		}
	}
	if len(front) == 0 {
		return nil, fmt.Errorf("the mask does not join %.1f to %.1f", l.c.Affine.ToWorld(from.Point()), l.c.Affine.ToWorld(to.Point()))
	}
	way := curve.Curve{l.at(target)}
	for at := target; at != source; {
		at -= steps[arrivedBy[at]].Offset
		way = append(way, l.at(at))
	}
	return way, nil
}

// A sum holds twice the digits of a float64. Costs span over 20 orders of magnitude: in one float64, all ways beyond
// a wall that has to be crossed would cost the same.
type sum struct{ high, low float64 }

// plus is Knuth's exact addition.
func (s sum) plus(x float64) sum {
	rounded := s.high + x
	taken := rounded - s.high
	lost := (s.high - (rounded - taken)) + (x - taken) + s.low
	high := rounded + lost
	return sum{high, lost - (high - rounded)}
}

func (s sum) less(t sum) bool { return s.high < t.high || s.high == t.high && s.low < t.low }

// reached is a voxel of the mask, and the cost of a way to it.
type reached struct {
	total sum
	at    int
}

// A frontier is a heap with the cheapest first.
type frontier []reached

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].total.less(f[j].total) }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(x any)        { *f = append(*f, x.(reached)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
