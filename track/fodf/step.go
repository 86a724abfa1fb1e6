package fodf

import (
	_ "embed"
	"math"
	"math/bits"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track"
)

//go:embed ptx/step.ptx
var stepPTX string

// A choice is how a step picks a vertex. The numbers are those of step.cu.
type choice int

const (
	strongestInCone choice = iota
	drawnInCone            // by the randoms (L, 1)
	nearestPeak            // of the given coefficients (L, channels)
)

func (g *Getter) stepOnSphere(lanes track.Lanes) (track.Advance, error) {
	if !g.options.Algorithm.Draws() {
		return g.step(lanes, strongestInCone, nil)
	}
	randoms, err := lanes.Random(1)
	if err != nil {
		return track.Advance{}, err
	}
	return g.step(lanes, drawnInCone, randoms)
}

func (g *Getter) step(lanes track.Lanes, by choice, with *G.Node) (track.Advance, error) {
	s := expr.In(lanes.Points.Graph())
	turning := s.Wrap(lanes.Backward).And(s.Wrap(lanes.Steps).Equal(0)).And(s.Wrap(lanes.Kept).Greater(0))
	if err := s.Err(); err != nil {
		return track.Advance{}, err
	}
	inputs := []*G.Node{turning.Node}
	if with != nil {
		inputs = append(inputs, with)
	}
	a, err := g.advance("Step", stepKernel{g.sizes, by}, nil, lanes, inputs...)
	a.Retracts = g.sizes.cutoff > 0 // a point's amplitudes are known only in the step from it
	return a, err
}

// A stepKernel takes points (L, 3), headings (L, 3), active (L), turning (L) and what its choice needs. It
// gives the next points, the next headings and the stops. A lane with no direction keeps its point and heading.
type stepKernel struct {
	tableSizes
	by choice
}

func (k stepKernel) CPU(args graph.Args) []graph.Task {
	t, in := k.bind(args.In)
	vectors := graph.Data[[3]float32]
	points, headings, active, turning := vectors(in[0]), vectors(in[1]), graph.Data[bool](in[2]), graph.Data[bool](in[3])
	nextPoints, nextHeadings, stops := vectors(args.Out[0]), vectors(args.Out[1]), graph.Data[env.Cause](args.Out[2])
	var randoms, given []float32
	switch k.by {
	case drawnInCone:
		randoms = graph.Data[float32](in[4])
	case nearestPeak:
		given = graph.Data[float32](in[4])
	}

	stay := func(lane int) {
		nextPoints[lane], nextHeadings[lane], stops[lane] = points[lane], headings[lane], env.NoDirection
	}
	return t.eachAmplitudes(points, active, given, 150, func(lane int, amplitudes []float32, room workspace) {
		heading := headings[lane]
		if turning[lane] {
			heading = scaledUnit(heading, t.turnScale)
		}
		var v int
		switch k.by {
		case strongestInCone:
			v = simd.StrongestInCone(amplitudes, t.axes, &heading, t.minCos, floorShare, t.cutoff)
		case drawnInCone:
			simd.InCone(room.set, amplitudes, t.axes, &heading, t.minCos, floorShare, t.cutoff)
			v = draw(room.set, amplitudes, room.list, randoms[lane])
		case nearestPeak:
			v = t.nearestPeak(room.set, amplitudes, heading)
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
		stops[lane] = t.stopAt(to)
	}, stay)
}

// nearestPeak returns the vertex of the peak that is nearest to a heading, or -1 if none is within the maximum angle.
func (t *tables) nearestPeak(set []uint64, amplitudes []float32, heading [3]float32) int {
	nearest, most := -1, t.minCos
	t.markMaxima(set, amplitudes)
	for v := t.takePeak(set, amplitudes); v >= 0; v = t.takePeak(set, amplitudes) {
		if cos := dot32(t.axis(v), heading); max(cos, -cos) > most {
			nearest, most = v, max(cos, -cos)
		}
	}
	return nearest
}

func scaledUnit(v, scale [3]float32) [3]float32 {
	v = [3]float32{v[0] * scale[0], v[1] * scale[1], v[2] * scale[2]}
	length := float32(math.Sqrt(float64(dot32(v, v))))
	return [3]float32{v[0] / length, v[1] / length, v[2] / length}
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
	// This bisects the running sums by the sign of a difference of bits, since no branch on them could be predicted.
	first, target := 0, int(math.Float32bits(uniform*total))
	for ; n > 1; n -= n / 2 {
		over := (target - int(math.Float32bits(amplitudes[first+n/2-1]))) >> 31
		first += n / 2 &^ over
	}
	return int(list[first])
}

func (k stepKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	return k.launch(args, stepPTX, "fodf_step", args.Out[2].Bytes/4, k.amplitudesBytes(), func(in []graph.CUDABuffer) []any {
		var with graph.CUDABuffer
		if k.by != strongestInCone {
			with = in[4]
		}
		return []any{args.Out[0], args.Out[1], args.Out[2], in[0], in[1], in[2], in[3], with, int(k.by)}
	})
}
