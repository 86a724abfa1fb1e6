package fodf

import (
	_ "embed"
	"math"
	"math/bits"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/track"
)

//go:embed ptx/step.ptx
var stepPTX string

// A stepKernel takes points (L, 3), headings (L, 3), active (L), turning (L) and, if it draws, randoms (L). It
// gives the next points, the next headings and the stops. A lane with no direction keeps its point and heading.
type stepKernel struct {
	tableSizes
	draws             bool
	minCos, threshold float32
	turnScale         [3]float32
}

func (k stepKernel) CPU(args graph.Args) []graph.Task {
	t, in := k.bind(args.In)
	vectors := graph.Data[[3]float32]
	points, headings, active, turning := vectors(in[0]), vectors(in[1]), graph.Data[bool](in[2]), graph.Data[bool](in[3])
	nextPoints, nextHeadings, stops := vectors(args.Out[0]), vectors(args.Out[1]), graph.Data[env.Cause](args.Out[2])
	var randoms []float32
	if k.draws {
		randoms = graph.Data[float32](in[4])
	}

	stay := func(lane int) {
		nextPoints[lane], nextHeadings[lane], stops[lane] = points[lane], headings[lane], env.NoDirection
	}
	return t.eachAmplitudes(points, active, 150, func(lane int, amplitudes []float32, room workspace) {
		heading := headings[lane]
		if turning[lane] {
			heading = scaledUnit(heading, k.turnScale)
		}
		simd.InCone(room.set, amplitudes, t.axes, &heading, k.minCos, floorShare)
		var v int
		if k.draws {
			v = draw(room.set, amplitudes, room.list, randoms[lane])
		} else {
			v = strongest(room.set, amplitudes)
		}
		if v < 0 {
			stay(lane)
			return
		}

		axis, move, from, to := t.axis(v), &t.moves[v], &points[lane], &nextPoints[lane]
		sign := math.Float32frombits(math.Float32bits(dot32(axis, heading))&(1<<31) | math.Float32bits(1)) // a branch would be a coin toss
		for i := range 3 {
			nextHeadings[lane][i], to[i] = sign*axis[i], from[i]+sign*move[i]
		}
		switch {
		case !t.inside(to):
			stops[lane] = env.LeftImage
		case t.stopMapAt(to) <= k.threshold:
			stops[lane] = env.LeftMask
		default:
			stops[lane] = track.Going
		}
	}, stay)
}

func scaledUnit(v, scale [3]float32) [3]float32 {
	v = [3]float32{v[0] * scale[0], v[1] * scale[1], v[2] * scale[2]}
	length := float32(math.Sqrt(float64(dot32(v, v))))
	return [3]float32{v[0] / length, v[1] / length, v[2] / length}
}

// strongest returns the first vertex with the largest amplitude among those whose bit is set, or -1.
func strongest(set []uint64, amplitudes []float32) int {
	best, largest := -1, float32(0)
	for w, word := range set {
		for ; word != 0; word &= word - 1 {
			if v := 64*w + bits.TrailingZeros64(word); amplitudes[v] > largest {
				best, largest = v, amplitudes[v]
			}
		}
	}
	return best
}

// draw returns a vertex whose bit is set, in proportion to its amplitude, or -1. It overwrites amplitudes and list.
func draw(set []uint64, amplitudes []float32, list []int32, uniform float32) int {
	n, total := 0, float32(0)
	for w, word := range set {
		for ; word != 0; word &= word - 1 {
			v := 64*w + bits.TrailingZeros64(word)
			total += amplitudes[v]
			amplitudes[n], list[n] = total, int32(v)
			n++
		}
	}
	if n == 0 {
		return -1
	}
	// This bisects the running sums by the sign of a difference, since no branch on them could be predicted.
	first, target := 0, float32(uniform*total)
	for ; n > 1; n -= n / 2 {
		over := int(int32(math.Float32bits(target-amplitudes[first+n/2-1])) >> 31)
		first += n / 2 &^ over
	}
	return int(list[first])
}

func (k stepKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	return k.launch(args, stepPTX, "fodf_step", args.Out[2].Bytes/4, func(in []graph.CUDABuffer) []any {
		var randoms graph.CUDABuffer
		if k.draws {
			randoms = in[4]
		}
		return []any{
			args.Out[0], args.Out[1], args.Out[2], in[0], in[1], in[2], in[3], randoms,
			k.minCos, k.threshold, k.turnScale[0], k.turnScale[1], k.turnScale[2],
		}
	})
}
