// Package mustpass is a baseline with nothing learnt, after the idea of Shin and Summers: the shortest round of nodes that
// the path must pass, along ways that keep off the walls. Its settings are among the best of 23 that were tried on
// synthetic bowel.
package mustpass

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

const (
	// Nodes lie apartVox apart on the crest of the distance from the mask's outline and from walls above wallLevel.
	apartVox, wallLevel = 6, 0.4
	// Ways are searched within reachVox of a node. Beyond that it jumps.
	reachVox, perJumpVox = 22, 1
)

// Path returns the way from a case's start to its end.
func Path(c *volume.Case) (path []volume.World) {
	m, walls := mask.Crop(c.Shape, c.Seg), wallsOf(c)
	clear := &mask.Mask{Origin: m.Origin, Shape: m.Shape, Inside: make([]bool, len(m.Inside))}
	costs := make([]float64, len(m.Inside))
	for i, set := range m.Inside {
		if set {
			costs[i] = float64(walls[c.Shape.Index(m.Voxel(i))])
			clear.Inside[i] = costs[i] < wallLevel
		}
	}
	depth := clear.Depth(mask.Cubes)
	for i, wall := range costs {
		costs[i] = math.Exp(3*wall) / math.Pow(1+float64(depth[i]), 2)
	}
	var peaks []volume.Voxel
	crest := slices.DeleteFunc(clear.Medial(depth), func(i int) bool { return depth[i] < 2 })
	slices.SortStableFunc(crest, func(a, b int) int { return cmp.Compare(depth[b], depth[a]) })
	for _, i := range crest {
		if v := m.Voxel(i); !slices.ContainsFunc(peaks, func(taken volume.Voxel) bool { return apart(v, taken) < apartVox }) {
			peaks = append(peaks, v)
		}
	}
	nodes := slices.Concat([]volume.Voxel{c.Start}, peaks, []volume.Voxel{c.End})

	between, ways := make([][]float64, len(nodes)), make([][][]int, len(nodes))
	for i, from := range nodes {
		reached := spread(m, costs, from)
		between[i], ways[i] = make([]float64, len(nodes)), make([][]int, len(nodes))
		for j, to := range nodes {
			between[i][j], ways[i][j] = perJumpVox*apart(from, to), []int{m.Index(to)}
			if r, ok := reached[m.Index(to)]; ok {
				for between[i][j] = r.cost; r.from >= 0; r = reached[r.from] {
					ways[i][j] = append(ways[i][j], r.from)
				}
			}
		}
	}
	order := shortestRound(between)
	for k := range order[1:] {
		for _, at := range slices.Backward(ways[order[k]][order[k+1]]) {
			path = append(path, c.Affine.ToWorld(m.Voxel(at).Point()))
		}
	}
	return path
}

// wallsOf returns the case's dark ridges if those are its walls, and else bright ones. Its map of edges would mark gas too.
func wallsOf(c *volume.Case) []float32 {
	if c.Preparation.WallFilter == volume.WallDark {
		return c.Wall
	}
	walls := filter.Meijering(c.Image, c.Shape, 1, filter.Bright, filter.Nearest)
	for i, ridge := range walls {
		walls[i] = min(10*ridge, 1)
	}
	return walls
}

func apart(a, b volume.Voxel) float64 {
	return curve.Distance(curve.Vec(a.Point()), curve.Vec(b.Point()))
}

type arrival struct {
	at, from int
	cost     float64
}

type frontier []arrival

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].cost < f[j].cost }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(x any)        { *f = append(*f, x.(arrival)) }
func (f *frontier) Pop() (last any) {
	last, *f = (*f)[len(*f)-1], (*f)[:len(*f)-1]
	return last
}

// spread is Dijkstra's search.
func spread(m *mask.Mask, costs []float64, source volume.Voxel) map[int]arrival {
	first, steps := arrival{m.Index(source), -1, 0}, m.Neighbours(mask.Cubes)
	best := map[int]arrival{first.at: first}
	for front := (frontier{first}); len(front) > 0; {
		here := heap.Pop(&front).(arrival)
		if here != best[here.at] || apart(m.Voxel(here.at), source) > reachVox {
			continue
		}
		for _, s := range steps {
			next := arrival{here.at + s.Offset, here.at, here.cost + s.Distance*(costs[here.at]+costs[here.at+s.Offset])/2}
			if known, ok := best[next.at]; m.Inside[next.at] && (!ok || next.cost < known.cost) {
				best[next.at] = next
				heap.Push(&front, next)
			}
		}
	}
	return best
}
