package fodf

import (
	_ "embed"
	"math"

	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

//go:embed ptx/arc.ptx
var arcPTX string

const (
	// A step weighs so many arcs at so many places along each, which is one for each thread of a warp.
	arcs, probePlaces = 16, 2
	// The compass holds the harmonics on a square of directions, with about 2° between them.
	compassSide = 64
	// goldenCos and goldenSin turn by the golden angle.
	goldenCos, goldenSin = -0.73736888, 0.67549029
)

// makeCompass returns the harmonics at each cell of an octahedral map of the hemisphere, as (compassSide, compassSide, channels).
func makeCompass(f *Field) *tensor.Dense {
	channels := channelsFor(f.order)
	table := memory.Zeros[float32](compassSide * compassSide * channels)
	for cell := range compassSide * compassSide {
		a, b := float64(2*(cell/compassSide)+1)/compassSide-1, float64(2*(cell%compassSide)+1)/compassSide-1
		x, y := (a+b)/2, (a-b)/2
		z := 1 - math.Abs(x) - math.Abs(y)
		length := math.Sqrt(float64(x*x) + float64(y*y) + float64(z*z))
		for k, value := range f.basis.At(f.order, [3]float64{x / length, y / length, z / length}) {
			table[cell*channels+k] = float32(value)
		}
	}
	return vector(table)
}

// compassCell returns that of a finite direction, or its opposite.
func compassCell(v [3]float32) int {
	scale := compassSide / 2 / (abs32(v[0]) + abs32(v[1]) + abs32(v[2]))
	if v[2] < 0 {
		scale = -scale
	}
	along := func(x float32) int { return min(max(int(float32(x*scale)+compassSide/2), 0), compassSide-1) }
	return along(v[0]+v[1])*compassSide + along(v[0]-v[1])
}

func abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func (g *Getter) stepOnArc(lanes track.Lanes) (track.Advance, error) {
	const draws = 4 // two for the spiral's angle, one for its radii, and one for the choice
	randoms, err := lanes.Random(draws)
	if err != nil {
		return track.Advance{}, err
	}
	o := g.options
	k := arcKernel{tableSizes: g.sizes, stepMM: float32(o.StepMM), probeMM: float32(o.ProbeMM / probePlaces)}
	k.mostCurvature = float32(2 * math.Tan(o.MaxAngleDeg*math.Pi/360) / o.StepMM)
	for from := range 3 {
		var unit volume.World
		unit[from] = 1
		for axis, x := range g.field.voxelsPerMM(unit) {
			k.toVoxels[axis][from] = float32(x)
		}
	}
	return g.advance("Arc", k, g.compass, lanes, randoms)
}

// An arcKernel is a stepKernel that takes randoms (L, 4) and the compass after active. Its headings are the curve's tangents.
//
// The prior is uniform over a disc of curvatures across the tangent. It is the same in any frame, so the frame that parallel transport
// would carry along need not be kept.
type arcKernel struct {
	tableSizes
	stepMM, probeMM float32 // the second is between two places of a probe
	mostCurvature   float32
	toVoxels        [3][3]float32 // from millimetres in the field's frame
}

// An arc is a place on a circle, with the tangent and the curvature vector there.
type arc struct{ at, tangent, curvature [3]float32 }

func combined(a float32, u [3]float32, b float32, v [3]float32) [3]float32 {
	return [3]float32{float32(a*u[0]) + float32(b*v[0]), float32(a*u[1]) + float32(b*v[1]), float32(a*u[2]) + float32(b*v[2])}
}

// move goes along the chord of a circle. It turns by twice the arctangent of half the curvature times the length, which takes no
// function that two devices would round differently.
func (k *arcKernel) move(c *arc, mm float32) {
	squared := dot32(c.curvature, c.curvature)
	q := float32(squared * float32(mm*mm) * 0.25)
	chord := combined(mm, c.tangent, float32(mm*mm)*0.5, c.curvature)
	cos, sin, shrink := (1-q)/(1+q), mm/(1+q), 1/float32(math.Sqrt(float64(1+q)))
	for axis := range c.at {
		c.at[axis] += float32(shrink * dot32(k.toVoxels[axis], chord))
	}
	c.tangent, c.curvature = combined(cos, c.tangent, sin, c.curvature), combined(cos, c.curvature, -sin*squared, c.tangent)
}

// across returns two unit vectors at right angles to a third and to each other.
func across(t [3]float32) (u, v [3]float32) {
	sign := float32(math.Copysign(1, float64(t[2])))
	a := -1 / (sign + t[2])
	b := float32(t[0] * t[1] * a)
	return [3]float32{1 + float32(sign*t[0]*t[0]*a), sign * b, -sign * t[0]}, [3]float32{b, sign + float32(t[1]*t[1]*a), -t[1]}
}

// amplitude returns the fODF along an arc's tangent, or 0 if that is under the cutoff or outside the image.
func (t *tables) amplitude(c *arc, compass, blended []float32) float32 {
	if !t.inside(&c.at) {
		return 0
	}
	var around corners
	t.surround(&around, &c.at, t.channels)
	simd.Blend(blended, t.coefficients, &around.starts, &around.weights)
	simd.Mul(blended, blended, compass[compassCell(c.tangent)*t.channels:])
	var a, b, d, e float32
	for ; len(blended) >= 4; blended = blended[4:] {
		a, b, d, e = a+blended[0], b+blended[1], d+blended[2], e+blended[3]
	}
	if sum := (a + b) + (d + e); sum > 0 && sum >= t.cutoff {
		return sum
	}
	return 0
}

// choose returns an arc in proportion to the sum of the amplitudes along its probe, beyond the point that all share.
// The candidates lie on a sunflower's spiral, turned and stretched at random, which
// samples the disc more evenly than independent draws would.
func (k *arcKernel) choose(t *tables, from arc, randoms *[4]float32, compass, blended []float32) (chosen arc, found bool) {
	u, v := across(from.tangent)
	first := scaledUnit([3]float32{randoms[0] - 0.49999997, randoms[1] - 0.49999997}, [3]float32{1, 1, 1})
	cos, sin := first[0], first[1]
	var candidates [arcs][3]float32
	var sums [arcs]float32
	total := float32(0)
	for i := range arcs {
		radius := k.mostCurvature * float32(math.Sqrt(float64((float32(i)+randoms[2])/arcs)))
		candidates[i] = combined(radius*cos, u, radius*sin, v)
		cos, sin = float32(cos*goldenCos)-float32(sin*goldenSin), float32(sin*goldenCos)+float32(cos*goldenSin)
		probe, support := arc{from.at, from.tangent, candidates[i]}, float32(0)
		for place := 0; place < probePlaces && (place == 0 || support > 0); place++ { // no arc leaps a gap
			k.move(&probe, k.probeMM)
			support += t.amplitude(&probe, compass, blended)
		}
		total += support
		sums[i] = total
	}
	passed := 0
	for passed < arcs-1 && sums[passed] <= float32(randoms[3]*total) {
		passed++
	}
	return arc{from.at, from.tangent, candidates[passed]}, total > 0
}

func (k arcKernel) CPU(args graph.Args) []graph.Task {
	t, in := k.bind(args.In)
	vectors := graph.Data[[3]float32]
	points, headings, active := vectors(in[0]), vectors(in[1]), graph.Data[bool](in[2])
	randoms, compass := graph.Data[[4]float32](in[3]), graph.Data[float32](in[4])
	nextPoints, nextHeadings, stops := vectors(args.Out[0]), vectors(args.Out[1]), graph.Data[env.Cause](args.Out[2])
	return []graph.Task{{Items: len(points), Cost: arcs * probePlaces * t.channels, Scratch: t.channels, Run: func(scratch []float32, lo, hi int) {
		for lane := lo; lane < hi; lane++ {
			nextPoints[lane], nextHeadings[lane], stops[lane] = points[lane], headings[lane], env.NoDirection
			if !active[lane] || !t.inside(&points[lane]) {
				continue
			}
			if c, found := k.choose(t, arc{at: points[lane], tangent: headings[lane]}, &randoms[lane], compass, scratch[:t.channels]); found {
				k.move(&c, k.stepMM)
				nextPoints[lane], nextHeadings[lane], stops[lane] = c.at, scaledUnit(c.tangent, [3]float32{1, 1, 1}), t.stopAt(&c.at)
			}
		}
	}}}
}

func (k arcKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	m := k.toVoxels
	rules := args.Table(memory.As[uint64]([]float32{k.stepMM, k.probeMM, k.mostCurvature, m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2]}))
	return k.launch(args, arcPTX, "fodf_arc", args.Out[2].Bytes/4, 0, func(in []graph.CUDABuffer) []any {
		return []any{args.Out[0], args.Out[1], args.Out[2], in[0], in[1], in[2], in[3], in[4], rules}
	})
}
